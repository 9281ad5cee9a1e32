package strength

import (
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/psd"
)

const (
	// Bins are from one to two times finestHz wide, which is about what a carrier drifts in a call.
	finestHz = 10
	// The noise is taken from noiseCells on each side of a box's middle, between which a passband falls by up to mostSlope.
	noiseCells, mostSlope = 16, 1.5
	// A real floor has ripples of floorRipple, which no time averages out.
	floorRipple = 0.1
	// Noise alone puts the best of a box's few hundred lines at about 3 standard deviations.
	significantSigmas = 4.5
	// lobeBins hold a steady tone under a Hann window.
	lobeBins = 5
)

// spectrum is what lies between a box's edges. Nil stands for one that had too few samples.
type spectrum struct {
	// excess is each bin's density over that of the noise, less 1.
	excess []float64
	binHz  float64
	// looks is the number of independent noise powers in each bin.
	looks float64
}

// newSpectrum takes IQ that is centred between lowHz and highHz, and true between them.
func newSpectrum(x []complex64, rateHz, lowHz, highHz float64, b Box) *spectrum {
	x = x[:min(len(x), psd.MaxSamples)]
	most := min(int(rateHz/finestHz), len(x)/2)
	if most < 4*noiseCells {
		return nil
	}
	bins := 1 << (bits.Len(uint(most)) - 1)
	density := make([]float64, bins)
	welch, err := psd.New(psd.Welch, psd.Options{Samples: len(x), NFFT: bins, Segment: bins, RateHz: rateHz})
	if err != nil || welch.Estimate(density, x) != nil {
		return nil
	}
	s := &spectrum{binHz: rateHz / float64(bins), looks: float64(2*len(x)/bins-1) / dsp.HannFrameVariance}
	bin := func(hz float64) int {
		return min(max(bins/2+int(math.Round((min(max(hz, lowHz), highHz)-(lowHz+highHz)/2)/s.binHz)), 0), bins-1)
	}
	// The mean of the two halves follows a sloping passband, unless a signal fills one of them.
	below, above := s.noise(density[bin(lowHz):bins/2]), s.noise(density[bins/2:bin(highHz)+1])
	noise := min(below, above)
	if max(below, above) < mostSlope*noise {
		noise = (below + above) / 2
	}
	if !(noise > 0) {
		return nil
	}
	// A box that is drawn tightly round a carrier still has to hold its main lobe.
	for _, d := range density[max(bin(b.LowHz)-lobeBins/2, 0):min(bin(b.HighHz)+lobeBins/2+1, bins)] {
		s.excess = append(s.excess, d/noise-1)
	}
	return s
}

// spread is the standard deviation that noise gives the sum of so many bins of excess.
func (s *spectrum) spread(bins int) float64 {
	return math.Sqrt(float64(bins) * dsp.HannBinVariance / s.looks)
}

// noise is the mean of the cells that hold no signal. It starts from the lower quartile, so signals may fill most of them.
func (s *spectrum) noise(density []float64) float64 {
	const quartileSigmas, keptSigmas = 0.67, 3
	size := max(len(density)/noiseCells, 1)
	var cells []float64
	for cell := range slices.Chunk(density[:len(density)/size*size], size) {
		cells = append(cells, stat.Mean(cell, nil))
	}
	slices.Sort(cells)
	spread := s.spread(size) / float64(size)
	limit := cells[len(cells)/4] * (1 + quartileSigmas*spread) * (1 + keptSigmas*spread)
	return stat.Mean(slices.DeleteFunc(cells, func(c float64) bool { return c > limit }), nil)
}

// without blanks the lines that were there both before and after, such as a spur or the DC offset.
func (s *spectrum) without(before, after *spectrum) *spectrum {
	if s == nil || before == nil || after == nil {
		return s
	}
	var lines []int
	for k := range s.excess {
		if place := (float64(k) + 0.5) / float64(len(s.excess)); before.hasLine(place) && after.hasLine(place) {
			lines = append(lines, k)
		}
	}
	for _, k := range lines {
		clear(s.excess[max(k-lobeBins/2, 0):min(k+lobeBins/2+1, len(s.excess))])
	}
	return s
}

// hasLine takes a place from 0 at the box's lower edge to 1 at its upper.
func (s *spectrum) hasLine(place float64) bool {
	const lineSigmas = 3
	return dsp.Sigmas(1+s.excess[int(place*float64(len(s.excess)))], s.looks) > lineSigmas
}

// strongest returns the most excess in any run of so many bins.
func (s *spectrum) strongest(bins int) float64 {
	sum := floats.Sum(s.excess[:bins])
	most := sum
	for k := bins; k < len(s.excess); k++ {
		sum += s.excess[k] - s.excess[k-bins]
		most = max(most, sum)
	}
	return most
}

// carrier returns the excess of the strongest line, and the bins that it takes.
func (s *spectrum) carrier() (excess float64, bins int) {
	// A narrow run has the least noise, and a wider one is taken only if the carrier has clearly wandered into it.
	// The widest stops short of speech, which begins 300 Hz to each side.
	for _, widthHz := range []float64{0, 150, 400} {
		wider := min(max(int(widthHz/s.binHz), lobeBins), len(s.excess))
		if more := s.strongest(wider); bins == 0 || more-excess > significantSigmas*s.spread(wider-bins) {
			excess, bins = more, wider
		}
	}
	return excess, bins
}

func (s *spectrum) level() event.Optional {
	if s == nil {
		return event.Optional{}
	}
	stands := func(excess float64, bins int) bool {
		return dsp.Sigmas(max(1+excess/float64(bins), 0), s.looks*float64(bins)/dsp.HannBinVariance) > significantSigmas
	}
	whole := floats.Sum(s.excess)
	// At any depth of AM, the carrier has at least half of the power.
	if carrier, bins := s.carrier(); stands(carrier, bins) && 2*carrier > whole-significantSigmas*s.spread(len(s.excess)) {
		return event.Decibels(dsp.DB(carrier*s.binHz), true)
	}
	return event.Decibels(dsp.DB(whole*s.binHz), stands(whole, len(s.excess)) && whole > floorRipple*float64(len(s.excess)))
}
