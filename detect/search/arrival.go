package search

import (
	"math"

	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// SettleSlices is how long a signal must have lasted before its key click no longer distorts its spectrum.
const SettleSlices = 3

// Arrival says whether a finding was seen to start, or may have been there all along.
type Arrival struct {
	// Keyed says that its bins were seen to rise. Undecided says that they seem to have, but more slices are needed to
	// be sure.
	Keyed, Undecided bool
	// Before is the excess that its bins held earlier, as a share of the finding's own.
	Before float64
	// RiseSigmas is the evidence that the level has risen.
	RiseSigmas float64
}

func (s *Search) arrival(f *Finding) (a Arrival) {
	// A rise must reach arrivalSigmas. Where the bins already held a faint line (lineSigmas), it must reach
	// overLineSigmas, to show that this is not the same line.
	const arrivalSigmas, overLineSigmas, lineSigmas = 4.8, 6.2, 2.5
	// A drop of 20 dB in the noise raises a line that was hidden in it to at most uncoveredDensity.
	const uncoveredDensity = 20
	b, level, independent := s.background, s.view.Over(f.Bins), spectrogram.Independent(f.Bins)
	before := sliceSpan{Lo: f.Since, Hi: f.Slices.Lo - 1}
	weight := spectrogram.Average(b.weight, f.Bins)
	if b.stepAt > 0 && (f.Slices.Lo < b.stepAt+SettleSlices || weight == 0 && before.Len() < SettleSlices) {
		before.Hi = min(before.Hi, b.stepAt-SettleSlices)
		return s.arrivalAtStep(f, before)
	}
	if rise := s.gram.Floor.Rise(); max(rise, 1/rise) > spectrogram.StepRatio && f.Density < uncoveredDensity {
		// A step in the noise is not yet confirmed, and may have uncovered an old line.
		return Arrival{Undecided: true}
	}
	before.Lo = max(before.Lo, b.stepAt)
	sum := weight * spectrogram.Average(b.mean, f.Bins)
	if before.Len() > 0 {
		sum += s.gram.Mean(before, f.Bins) * float64(before.Len())
		weight += float64(before.Len())
	}
	if weight == 0 || f.Slices.Lo == 0 {
		return a
	}
	prior := sum / weight
	a.Before, a.RiseSigmas = (prior-1)/max(level-1, 1e-3), dsp.Sigmas(level/prior, independent/(1/s.view.Looks+1/(weight*b.looks)))
	needed := min(arrivalSigmas, 0.8*f.Sigmas)
	if dsp.Sigmas(prior, weight*b.looks*independent) > lineSigmas {
		needed = overLineSigmas
	}
	if a.Before < 0.5 {
		a.Keyed = a.RiseSigmas >= needed
		a.Undecided = !a.Keyed && weight >= SettleSlices
	}
	return a
}

// arrivalAtStep handles a finding that appeared with a step of noise or gain. It counts as keyed only if it is stronger
// than any spur that the step could have uncovered.
func (s *Search) arrivalAtStep(f *Finding, before sliceSpan) Arrival {
	const hiddenSigmas, margin = 3, 3
	// Once it has learned, the background shows any line above hiddenLevel, about 20 dB-Hz.
	const hiddenLevel = 0.12
	b := s.background
	most := spectrogram.Average(b.line, f.Bins) + hiddenLevel
	if before.Len() > 0 {
		most = max(s.gram.Mean(before, f.Bins)-1, 0) + hiddenSigmas/math.Sqrt(s.gram.Looks(before)*spectrogram.Independent(f.Bins))
	} else if b.stepAt < s.gram.Kept() {
		return Arrival{}
	}
	if f.Density > margin*most*b.stepFactor {
		return Arrival{Keyed: true, RiseSigmas: f.Sigmas}
	}
	return Arrival{}
}
