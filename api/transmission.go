package api

import (
	"math"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio/band"
)

// Transmission is one key-up on one channel, as users see it.
type Transmission struct {
	ID          uint64    `json:"id" doc:"The same in a transmission's start and end; counts from 1 in each run"`
	Channel     string    `json:"channel" doc:"ICAO name in the airband, MHz elsewhere"`
	Label       string    `json:"label,omitempty" doc:"From the channel list"`
	FrequencyHz float64   `json:"frequency_hz" doc:"Centre of the channel"`
	StartS      float64   `json:"start_s" doc:"Seconds from the first sample"`
	Start       time.Time `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS   float64   `json:"duration_s"`
	CN0DBHz     float64   `json:"cn0_dbhz" doc:"Signal power over noise power per hertz"`
	PowerDBFS   *float64  `json:"power_dbfs" doc:"Null for a call that a hub found from hints alone"`
	OffsetHz    float64   `json:"offset_hz" doc:"Distance above the channel's centre"`
	BandwidthHz *float64  `json:"bandwidth_hz" doc:"The width that holds 99% of its power; null where unknown"`
	Depth       *float64  `json:"depth" doc:"Peak depth of AM, from 0 to 1; null where unknown"`
	Kind        string    `json:"kind" doc:"voice, acars, vdl2, elt, carrier or unknown"`
	Blocked     bool      `json:"blocked" doc:"Two transmitters were keyed at once"`
	Confidence  float64   `json:"confidence" doc:"From 0 to 1"`
	Evidence    Evidence  `json:"evidence" doc:"The features on which it was declared"`
	Verified    bool      `json:"verified" doc:"The frequency calibration was verified when the channel was named"`
	Clear       bool      `json:"clear" doc:"Noise alone gives such evidence less than once a year"`
	Partial     bool      `json:"partial" doc:"The radio was tuned elsewhere for some of it, or just before or after"`
	Cut         bool      `json:"cut" doc:"Listening stopped while the signal was on air"`
	Simulated   bool      `json:"simulated"`
	HeardBy     []string  `json:"heard_by,omitempty" doc:"On a hub, the stations that heard it"`
	Provisional bool      `json:"provisional,omitempty" doc:"Only while on air: it may yet be withdrawn"`
	Withdrawn   bool      `json:"withdrawn,omitempty" doc:"Only in the stream's end message: it proved to be no call"`
}

// NewTransmission rounds a transmission's figures for users. The caller fills in
// what depends on the run: ID, StartS, Start, Simulated and HeardBy.
func NewTransmission(t event.Transmission) Transmission {
	out := Transmission{
		Channel: t.Channel.Name, Label: t.Channel.Label, FrequencyHz: t.Channel.FrequencyHz,
		DurationS: Round(max(0, t.DurationS), 1e4), PowerDBFS: Level(t.PowerDBFS), OffsetHz: Round(t.OffsetHz, 1),
		Kind: string(t.Kind), Blocked: t.Blocked, Confidence: Round(t.Confidence, 1e4), Evidence: Evidence(t.Evidence),
		Verified: t.Verified, Clear: t.Clear, Partial: t.Partial, Cut: t.Cut, Provisional: t.Provisional, Withdrawn: t.Withdrawn,
		CN0DBHz: LevelOrZero(t.CN0DBHz),
	}
	if t.BandwidthHz > 0 {
		out.BandwidthHz = new(Round(t.BandwidthHz, 1))
	}
	if t.HasDepth {
		out.Depth = new(Round(t.Depth, 100))
	}
	return out
}

// Event is the start or the end of a transmission. A start that is Provisional
// is followed either by the same start without that flag, or by an end that is Withdrawn.
type Event struct {
	Transmission
	Ended bool
}

// Begins reports whether a call counts from this event on. Every call has one such, and what is withdrawn has none.
func (e *Event) Begins() bool { return !e.Ended && !e.Provisional }

// Completes reports whether this is the end of a call that counts.
func (e *Event) Completes() bool { return e.Ended && !e.Withdrawn }

// Call returns the event as a station reports it for fusion.
func (e Event) Call() fusion.Call {
	t := event.Transmission{
		ID: e.ID, Channel: band.Channel{FrequencyHz: e.FrequencyHz}, StartS: e.StartS, DurationS: e.DurationS,
		CN0DBHz: e.CN0DBHz, PowerDBFS: math.Inf(-1), OffsetHz: e.OffsetHz, Kind: event.Kind(e.Kind), Blocked: e.Blocked,
		Confidence: e.Confidence, Evidence: event.Evidence(e.Evidence), Verified: e.Verified, Clear: e.Clear, Partial: e.Partial, Cut: e.Cut,
		Provisional: e.Provisional, Withdrawn: e.Withdrawn,
	}
	if e.PowerDBFS != nil {
		t.PowerDBFS = *e.PowerDBFS
	}
	if e.BandwidthHz != nil {
		t.BandwidthHz = *e.BandwidthHz
	}
	if e.Depth != nil {
		t.Depth, t.HasDepth = *e.Depth, true
	}
	return fusion.Call{Ended: e.Ended, Transmission: t}
}
