package radio

import (
	"cmp"
	"math"

	"sensed/radio/band"
)

// Tuner is a Source whose centre can be changed between reads.
type Tuner interface {
	// Tune asks for a new centre. Positions keep counting. The next block has Gap set and Info gives the new centre at
	// once, but samples before position fresh are still from the old one. Unless MarksRetunes is true, so are the samples
	// for an unknown time after it, which the caller must discard.
	Tune(centerHz float64) (fresh int64, err error)
	// MarksRetunes says that every sample from Tune's position on is of the new centre.
	MarksRetunes() bool
	// TunableHz returns the lowest and the highest centre.
	TunableHz() (lowHz, highHz float64)
}

// Skipper is a Source that can pass over samples more cheaply than it reads them.
type Skipper interface {
	// SkipTo makes the next block start at position, with Gap set, if that lies ahead.
	SkipTo(position int64)
}

// Middle returns the centre for watching a range: next to its middle, and
// half-way between two 8.33 kHz channels, so that the DC spike lies on neither.
func Middle(lowHz, highHz float64) float64 {
	return math.Round((math.Floor((lowHz+highHz)/2/band.NarrowHz-1e-6) + 0.5) * band.NarrowHz)
}

// OffChannel returns the centre to tune to for one that was asked for. In the airband it lies
// between two channels, so that the DC spike is on neither.
func OffChannel(centerHz float64) float64 {
	if !band.InAirband(centerHz) {
		return centerHz
	}
	return Middle(centerHz, centerHz)
}

// Within returns a share of the rate, or the passband if that is narrower.
func (i Info) Within(share float64) float64 {
	return min(share*i.RateHz, cmp.Or(i.PassbandHz, i.RateHz))
}

// WatchedHz returns the bandwidth in which every channel of a range can be watched.
func (i Info) WatchedHz(lowHz, highHz float64) float64 {
	if highHz > band.LowHz && lowHz < band.HighHz {
		return i.Within(band.AirbandShare(i.RateHz))
	}
	return i.Within(band.WatchedShare)
}

// NeededHz returns the width that must be watched to hear a whole range from centerHz.
func NeededHz(centerHz, lowHz, highHz float64) float64 {
	// The margin holds the outermost channels' sidebands.
	return 2*max(centerHz-lowHz, highHz-centerHz) + band.WideHz
}

// Covers reports whether the radio would watch every channel of a range from centerHz.
func (i Info) Covers(centerHz, lowHz, highHz float64) bool {
	return NeededHz(centerHz, lowHz, highHz) <= i.WatchedHz(lowHz, highHz)
}
