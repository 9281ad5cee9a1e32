package band

import "math"

// Range is the frequencies from LowHz to HighHz, both included.
type Range struct{ LowHz, HighHz float64 }

// Contains reports whether frequencyHz lies in the range.
func (r Range) Contains(frequencyHz float64) bool {
	return frequencyHz >= r.LowHz && frequencyHz <= r.HighHz
}

// overlapHz returns the width that two ranges share, which is negative if they lie apart.
func (r Range) overlapHz(other Range) float64 {
	return min(r.HighHz, other.HighHz) - max(r.LowHz, other.LowHz)
}

// GuardHz is the emergency channel.
const GuardHz = 121.5e6

// NearGuard reports whether a frequency counts as the emergency channel. Its
// 8.33 kHz neighbours do, since a beacon may be 6 kHz off and a crystal as much.
func NearGuard(frequencyHz float64) bool { return math.Abs(frequencyHz-GuardHz) < WideHz/2 }

// AliasFreeShare is the part of the span that a dongle's filter keeps free of aliases. rtl_power advises cropping at least
// the other fifth.
const AliasFreeShare = 0.8

// AliasesOnRaster reports whether, at a rate, an airband call from outside the
// span lands so near a channel's centre that nothing tells it from a call there.
func AliasesOnRaster(rateHz float64) bool {
	// Most carriers are within a few hundred hertz of their centre, on either side.
	const tellableHz = 1500
	return math.Abs(math.Remainder(rateHz, NarrowHz)) < tellableHz
}

// AirbandShare returns the part of a rate in which every airband channel is watched.
func AirbandShare(rateHz float64) float64 {
	if AliasesOnRaster(rateHz) {
		return AliasFreeShare
	}
	return WatchedShare
}
