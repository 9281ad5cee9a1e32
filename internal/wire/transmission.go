package wire

import (
	"time"

	"sensed/detect/event"
)

// Transmission is one key-up on one channel, as users see it.
type Transmission struct {
	ID          uint64    `json:"id" doc:"The same in a transmission's start and end; counts from 1 in each run"`
	UID         string    `json:"uid" doc:"Unique across runs and stations, and the same in the stream and the history"`
	Channel     string    `json:"channel" doc:"ICAO name in the airband, MHz elsewhere"`
	Label       string    `json:"label,omitempty" doc:"From the channel list"`
	FrequencyHz float64   `json:"frequency_hz" doc:"Centre of the channel"`
	StartS      float64   `json:"start_s" doc:"Seconds from the first sample"`
	Start       time.Time `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS   float64   `json:"duration_s"`
	CN0DBHz     float64   `json:"cn0_dbhz" doc:"Signal power over noise power per hertz"`
	PowerDBFS   *float64  `json:"power_dbfs" doc:"At the radio's reference gain. Null for a call that a hub found from hints alone"`
	OffsetHz    float64   `json:"offset_hz" doc:"Distance above the channel's centre"`
	BandwidthHz *float64  `json:"bandwidth_hz" doc:"The width that holds 99% of its power; null where unknown"`
	Depth       *float64  `json:"depth" doc:"Peak depth of AM, from 0 to 1; null where unknown"`
	GainDB      *float64  `json:"gain_db" doc:"The radio's gain at its end; null where unknown"`
	PowerDBm    *float64  `json:"power_dbm" doc:"At the antenna; null without a calibration"`
	FieldDBuVM  *float64  `json:"field_dbuv_m" doc:"Null without a calibration and an antenna factor"`
	Kind        string    `json:"kind" doc:"voice, acars, vdl2, elt, carrier, fm, digital or unknown"`
	Sender      *string   `json:"sender" doc:"ground or aircraft; null where unknown, while on air, and on a hub"`
	Blocked     bool      `json:"blocked" doc:"Two transmitters were keyed at once"`
	Confidence  float64   `json:"confidence" doc:"From 0 to 1"`
	Evidence    Evidence  `json:"evidence" doc:"The features on which it was declared"`
	Verified    bool      `json:"verified" doc:"The frequency calibration was verified when the channel was named"`
	Significant bool      `json:"clear" doc:"Noise alone gives such evidence less than once a year"`
	Partial     bool      `json:"partial" doc:"The radio was tuned elsewhere for some of it, or just before or after"`
	Cut         bool      `json:"cut" doc:"Listening stopped while the signal was on air"`
	Simulated   bool      `json:"simulated"`
	HeardBy     []string  `json:"heard_by,omitempty" doc:"On a hub, the stations that heard it"`
	Hearers     []Hearer  `json:"hearers,omitempty" doc:"The same stations, with their levels"`
	Provisional bool      `json:"provisional,omitempty" doc:"Only while on air: it may yet be withdrawn"`
	Withdrawn   bool      `json:"withdrawn,omitempty" doc:"Only in the stream: it proved to be no call, or a part of another"`
}

// Hearer is a station that heard a fused transmission.
type Hearer struct {
	Station string   `json:"station"`
	CN0DBHz *float64 `json:"cn0_dbhz" doc:"Null where it was not kept"`
}

func NewTransmission(t event.Transmission) Transmission {
	out := Transmission{
		ID: t.ID, UID: t.UID, Channel: t.Name, Label: t.Label, FrequencyHz: t.FrequencyHz, StartS: t.StartS, Start: t.Start, DurationS: t.DurationS,
		CN0DBHz: t.CN0DBHz, PowerDBFS: Level(t.PowerDBFS), OffsetHz: t.OffsetHz, Kind: string(t.Kind), Blocked: t.Blocked,
		Confidence: t.Confidence, Evidence: Evidence(t.Evidence), Verified: t.Verified, Significant: t.Significant, Partial: t.Partial, Cut: t.Cut,
		Simulated: t.Simulated, HeardBy: t.HeardBy(), Provisional: t.Provisional, Withdrawn: t.Withdrawn,
		GainDB: t.GainDB.Pointer(), PowerDBm: t.PowerDBm.Pointer(), FieldDBuVM: t.FieldDBuVM.Pointer(),
	}
	for _, h := range t.Hearers {
		out.Hearers = append(out.Hearers, Hearer{h.Station, event.Decibels(h.CN0DBHz, h.CN0DBHz != 0).Pointer()})
	}
	if t.BandwidthHz > 0 {
		out.BandwidthHz = &t.BandwidthHz
	}
	if t.Sender != "" {
		out.Sender = new(string(t.Sender))
	}
	if t.HasDepth {
		out.Depth = &t.Depth
	}
	return out
}
