package event

import "sensed/radio/band"

// Kind says what a transmission carries.
type Kind string

// The kinds. KindUnknown is a signal too weak, short or strange to tell.
const (
	KindVoice   Kind = "voice"
	KindACARS   Kind = "acars"
	KindVDL2    Kind = "vdl2"
	KindELT     Kind = "elt"
	KindCarrier Kind = "carrier"
	KindUnknown Kind = "unknown"
)

// Transmission is one key-up on one channel.
type Transmission struct {
	// ID is the same in a transmission's start and end, and unique in its sensor.
	ID uint64
	// Index is the place of Channel in the plan.
	Index     int
	Channel   band.Channel
	StartS    float64
	DurationS float64
	CN0DBHz   float64
	PowerDBFS float64
	// OffsetHz is the signal's distance above the channel's centre.
	OffsetHz float64
	// BandwidthHz holds 99% of its power. It is 0 where it could not be measured.
	BandwidthHz float64
	// Depth is the peak depth of AM, from 0 to 1, if HasDepth.
	Depth    float64
	HasDepth bool
	Kind     Kind
	// Blocked says that a second transmitter was keyed on top of it.
	Blocked bool
	// Confidence is the chance that it is not noise, and Evidence what that rested on.
	Confidence float64
	Evidence   Evidence
	// Verified says that the receiver's frequency error was known when the channel was named.
	Verified bool
	// Clear says that noise alone gives such evidence less than once a year.
	Clear bool
	// Partial says that the radio was tuned elsewhere for some of it, or just before or after.
	Partial bool
	// Cut says that listening stopped while the signal was on air.
	Cut bool
	// Provisional says that it may yet be withdrawn. No Tally holds its time so far.
	Provisional bool
	// Withdrawn, at its end, says that it proved to be no call.
	Withdrawn bool
}

// The places in Evidence.
const (
	BestSigmas = iota
	ShortSigmas
	MediumSigmas
	LongSigmas
	PairSigmas
	ChannelSigmas
	LengthS
	WidthHz
	OffsetHz
	Symmetry
	FlankDB
	NeighbourDB
	MirrorDB
	RiseDB
	// EvidenceCount is the length of Evidence.
	EvidenceCount
)

// Evidence is what the spectrogram showed of a signal when it was told from noise. None of it depends on gain.
type Evidence [EvidenceCount]float32

// EvidenceNames names the values of Evidence, in order.
func EvidenceNames() []string {
	return []string{
		BestSigmas: "best_sigmas", ShortSigmas: "last_80ms_sigmas", MediumSigmas: "last_500ms_sigmas",
		LongSigmas: "last_2s_sigmas", PairSigmas: "two_bin_sigmas", ChannelSigmas: "channel_sigmas",
		LengthS: "length_s", WidthHz: "width_hz", OffsetHz: "offset_hz", Symmetry: "sideband_symmetry",
		FlankDB: "flank_db", NeighbourDB: "neighbour_db", MirrorDB: "mirror_db", RiseDB: "broadband_rise_db",
	}
}

const (
	// HintSigmas is the least evidence that makes a hint.
	HintSigmas = 3
	// HintStepS is the most time between looks for hints.
	HintStepS = 0.25
)

// Hint is a faint peak that was not declared. Most are noise; those that
// several stations share are calls.
type Hint struct {
	// FrequencyHz is corrected for the receiver's known error.
	FrequencyHz float64
	// The evidence was gathered over LengthS, up to EndS.
	EndS, LengthS float64
	Sigmas        float64
	CN0DBHz       float64
}

// False alarms are counted per hour and per ReferenceSpanHz of spectrum.
const (
	ReferenceSpanHz           = 2.4e6
	DefaultFalseAlarmsPerHour = 0.1
)
