package event

import (
	"time"

	"sensed/radio/band"
)

// Broadband is the class of interference that raises the noise over a whole span. It is no artefact's reason.
const Broadband Reason = "broadband"

// Classes lists the classes of interference.
func Classes() []Reason {
	return []Reason{
		Interference, Broadband, ForeignModulation, SteadyNoise, SteadyCarrier, DriftingCarrier, ModulatedLine, Comb, LongCarrier, Impulse, Sweep,
	}
}

// InterferenceEvent is one spell of one emitter, made of its artefacts and the pauses between them. It is sent when it begins and
// when it ends. History stores it, and the API serves it, as this JSON.
type InterferenceEvent struct {
	ID          uint64    `json:"id" doc:"Counts from 1 in each run"`
	UID         string    `json:"uid" doc:"Unique across runs and stations"`
	Class       Reason    `json:"class" doc:"The reason of its main artefact, or broadband"`
	FrequencyHz float64   `json:"frequency_hz,omitempty" doc:"Its middle; absent for impulses and sweeps"`
	WidthHz     float64   `json:"width_hz" doc:"0 for a line"`
	CN0DBHz     float64   `json:"cn0_dbhz,omitempty" doc:"All its power over the noise per hertz; absent for impulses and sweeps"`
	Covered     Covered   `json:"covered_channels" doc:"The channels that it lay in"`
	StartS      float64   `json:"start_s" doc:"Seconds from the first sample"`
	Start       time.Time `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS   float64   `json:"duration_s" doc:"Until it was last heard"`
	OnS         float64   `json:"on_s" doc:"The same without its pauses"`
	LostS       float64   `json:"lost_s" doc:"Listening time in which it made a channel unknown"`
	Ongoing     bool      `json:"ongoing" doc:"It has been heard lately, and may go on"`
	Simulated   bool      `json:"simulated"`
	// Touches is the most important of the protected channels that it lay in when it was last heard, or zero.
	Touches band.Channel `json:"-"`
}

// Extent implements Record.
func (e InterferenceEvent) Extent() Extent {
	return Extent{e.ID, e.UID, string(e.Class), e.Start, e.Start.Add(Duration(e.DurationS)), e.Ongoing, e.Covered}
}

// OngoingInterference holds the latest figures of all the events that have begun and not ended.
type OngoingInterference []InterferenceEvent
