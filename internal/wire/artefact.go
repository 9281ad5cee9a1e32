package wire

import (
	"time"

	"sensed/detect/event"
)

// Artefact is something that was heard and rejected.
type Artefact struct {
	ID           uint64        `json:"id" doc:"Unique among the artefacts of a run"`
	UID          string        `json:"uid" doc:"Unique across runs and stations"`
	Interference bool          `json:"interference" doc:"It came from outside, and is neither a fault of the receiver nor a by-product of a call"`
	Reason       string        `json:"reason" doc:"Why it is not a transmission"`
	Channel      string        `json:"channel,omitempty" doc:"The nearest channel; absent for what covers the whole span"`
	FrequencyHz  float64       `json:"frequency_hz,omitempty" doc:"Its own frequency, not the channel's"`
	WidthHz      float64       `json:"width_hz"`
	Covered      event.Covered `json:"covered_channels" doc:"The channels that it lay in"`
	StartS       float64       `json:"start_s" doc:"Seconds from the first sample"`
	Start        time.Time     `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS    float64       `json:"duration_s"`
	CN0DBHz      float64       `json:"cn0_dbhz,omitempty"`
	Count        int           `json:"count" doc:"How many repeats were merged into it"`
	Surveyed     bool          `json:"surveyed" doc:"The antenna-off survey marked it"`
	Ongoing      bool          `json:"ongoing"`
	Simulated    bool          `json:"simulated"`
}

func NewArtefact(a event.Artefact) Artefact {
	return Artefact{
		a.ID, a.UID(), a.IsInterference(), string(a.Reason), a.Channel.Name, a.FrequencyHz, a.WidthHz, a.Covered,
		a.StartS, a.Start, a.DurationS, a.CN0DBHz, a.Count, a.Surveyed, a.Ongoing, a.Simulated,
	}
}
