package event

import (
	"fmt"
	"math"
	"time"

	"sensed/radio/band"
)

// Reason says why something was not taken for a transmission.
type Reason string

// The reasons.
const (
	SteadyCarrier     Reason = "steady_carrier"
	SteadyNoise       Reason = "steady_noise"
	DC                Reason = "dc"
	Image             Reason = "image"
	Intermodulation   Reason = "intermodulation"
	Overload          Reason = "overload"
	Sideband          Reason = "sideband"
	Splatter          Reason = "splatter"
	Blip              Reason = "blip"
	Impulse           Reason = "impulse"
	Interference      Reason = "interference"
	Comb              Reason = "comb"
	DriftingCarrier   Reason = "drifting_carrier"
	ModulatedLine     Reason = "modulated_line"
	ForeignModulation Reason = "foreign_modulation"
	Alias             Reason = "alias"
	Sweep             Reason = "sweep"
	LongCarrier       Reason = "possible_stuck_microphone"
	Ignored           Reason = "ignored"
)

// Reasons lists every Reason.
func Reasons() []Reason {
	return []Reason{
		SteadyCarrier, SteadyNoise, DC, Image, Intermodulation, Overload, Sideband, Splatter, Blip, Impulse, Interference,
		Comb, DriftingCarrier, ModulatedLine, ForeignModulation, Alias, Sweep, LongCarrier, Ignored,
	}
}

// Artefact is something that was seen and rejected. Repeats in one place make one artefact.
type Artefact struct {
	// ID is unique among its sensor's or its station's artefacts. Run tells one run of a station from another.
	ID, Run uint64
	Reason  Reason
	// Impulses, sweeps and overload cover the whole span, and have no channel, frequency or level.
	Channel              band.Channel
	FrequencyHz, WidthHz float64
	CN0DBHz              float64
	Covered              Covered
	StartS, DurationS    float64
	// Start is in UTC, once a station has dated it.
	Start time.Time
	// Count is the number of repeats, or of a comb's lines.
	Count int
	// Surveyed says that the antenna-off survey found it too.
	Surveyed bool
	// Keyed says that it was seen to come up, and AtEdge that it lies in the outer tenth of the span.
	Keyed, AtEdge bool
	// Ongoing is set when it is first reported, and not with its final figures.
	Ongoing, Simulated bool
}

// IsBareLine reports whether it is one carrier with no modulation.
func (a *Artefact) IsBareLine() bool {
	return a.Reason == SteadyCarrier || a.Reason == DriftingCarrier || a.Reason == LongCarrier
}

// UID is unique across runs and stations.
func (a *Artefact) UID() string { return fmt.Sprintf("%012x-a%d", a.Run, a.ID) }

// IsInterference reports whether it came in through the antenna from something other than a call. The rest are the receiver's own
// faults, by-products of calls, and what the user has ruled out.
func (a *Artefact) IsInterference() bool {
	// A line that was always there may be a spur, unless it is strong enough to hide a call of 45 dB-Hz. In public captures from
	// dongles, humps in the floor stay under humpDB. At the edge, a change of gain can move the floor by the filter's loss, edgeDB.
	const spurDBHz, humpDB, edgeDB = 57, 4, 15
	riseDB := 10 * math.Log10(1+math.Pow(10, a.CN0DBHz/10)/a.WidthHz)
	if a.Surveyed {
		return false
	}
	switch a.Reason {
	case SteadyCarrier, SteadyNoise:
		return a.Keyed || a.CN0DBHz > spurDBHz && riseDB > humpDB
	case Interference:
		return riseDB > edgeDB || !a.AtEdge && (a.Keyed || riseDB > humpDB)
	case Comb, DriftingCarrier, ModulatedLine, ForeignModulation, LongCarrier, Impulse, Sweep:
		return true
	}
	return false
}

// Extent implements Record.
func (a Artefact) Extent() Extent {
	return Extent{a.ID, a.UID(), string(a.Reason), a.Start, a.Start.Add(Duration(a.DurationS)), a.Ongoing, a.Covered}
}
