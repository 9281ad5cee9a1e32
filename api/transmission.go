package api

import (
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
	PowerDBFS   float64   `json:"power_dbfs"`
	OffsetHz    float64   `json:"offset_hz" doc:"Distance above the channel's centre"`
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
}

// Event is the start or the end of a transmission.
type Event struct {
	Transmission
	Ended bool
}

// Call returns the event as a station reports it for fusion.
func (e Event) Call() fusion.Call {
	return fusion.Call{Ended: e.Ended, Transmission: event.Transmission{
		ID: e.ID, Channel: band.Channel{FrequencyHz: e.FrequencyHz}, StartS: e.StartS, DurationS: e.DurationS,
		CN0DBHz: e.CN0DBHz, PowerDBFS: e.PowerDBFS, OffsetHz: e.OffsetHz, Kind: event.Kind(e.Kind), Blocked: e.Blocked,
		Confidence: e.Confidence, Evidence: event.Evidence(e.Evidence), Verified: e.Verified, Clear: e.Clear, Partial: e.Partial, Cut: e.Cut,
	}}
}
