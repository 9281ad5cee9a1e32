package search

import (
	"math"

	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// SettleSlices is the age from which a signal's shape is clear of its key click.
const SettleSlices = 3

// Arrival says whether a finding's bins have been seen without it.
type Arrival struct {
	// Keyed says that they have, and Doubtful that it is too soon to tell.
	Keyed, Doubtful bool
	// Before is the excess that they held earlier, as a share of the finding's own.
	Before float64
	// RiseSigmas is the evidence that the level has risen.
	RiseSigmas float64
}

func (s *Search) arrival(f *Finding) (a Arrival) {
	// Where a faint line was there before, it takes more to show that this is not the same.
	const arrivalSigmas, overLineSigmas, lineSigmas = 4.8, 6.2, 2.5
	// A step of 20 dB raises a line that was hidden to uncoveredDensity at the most.
	const uncoveredDensity = 20
	b, level, independent := s.background, s.view.Over(f.Bins), spectrogram.Independent(f.Bins)
	before := slices{Lo: f.Since, Hi: f.Slices.Lo - 1}
	weight := spectrogram.Average(b.weight, f.Bins)
	if b.stepAt > 0 && (f.Slices.Lo < b.stepAt+SettleSlices || weight == 0 && before.Len() < SettleSlices) {
		before.Hi = min(before.Hi, b.stepAt-SettleSlices)
		return s.arrivalAtStep(f, before)
	}
	if rise := s.gram.Floor.Rise(); max(rise, 1/rise) > spectrogram.StepRatio && f.Density < uncoveredDensity {
		// The noise is in the middle of a step, which may have uncovered it.
		return Arrival{Doubtful: true}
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
		a.Doubtful = !a.Keyed && weight >= SettleSlices
	}
	return a
}

// arrivalAtStep handles a finding that came with a step of noise or gain. It
// was keyed only if it is stronger than a spur that the step uncovered can be.
func (s *Search) arrivalAtStep(f *Finding, before slices) Arrival {
	const hiddenSigmas, margin = 3, 3
	// The background shows a line from hiddenLevel, about 20 dB-Hz, once it has had a history to learn from.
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
