package front

import (
	"math"
	"slices"

	"sensed/dsp"
)

// Margins stands in for the noise that a narrow or filtered span lacks. The later stages take the floor across
// frequency, so without it a stopband would pass for the floor, or a signal that fills the passband would. It measures
// the noise within the passband, and raises every bin outside to that level.
type Margins struct {
	// The passband is the bins from low up to high.
	low, high int
	// density is the noise's, or 0 until it is known.
	density float64
	// peakRatio is how far the strongest bin stood over it when it was last measured.
	peakRatio float64
	scratch   []float32
}

// NewMargins returns the Margins of a passband that reaches so many bins to each side of the middle of a span. The
// density of its noise may be 0 for unknown.
func NewMargins(bins, reachBins int, density float64) *Margins {
	return &Margins{low: bins/2 - reachBins, high: bins/2 + reachBins + 1, density: density}
}

// Fill raises the margins of a slice.
func (m *Margins) Fill(slice *dsp.Slice) {
	m.follow(slice)
	level := float32(m.density / slice.Scale)
	for _, margin := range [...][]float32{slice.Sum[:m.low], slice.Sum[m.high:]} {
		for k, v := range margin {
			margin[k] = max(v, level)
		}
	}
}

func (m *Margins) follow(slice *dsp.Slice) {
	const (
		// A slice shows the noise if flatShare of its bins are alike. A rise is only a signal's skirts if that signal has
		// risen skirtRatio times as much.
		flatShare, skirtRatio = 0.5, 30
		// One channel's signal can be flat across a passband of fewer than wideBins, about 25 kHz. There, only a drift of
		// the noise is followed: within driftRatio, and over driftSlices.
		wideBins, driftRatio, driftSlices = 40, 1.6, 100
		// The lower quartile of noise lies quartileSigmas under its mean. Bins within keptSigmas of that are noise.
		quartileSigmas, keptSigmas = 0.72, 3
	)
	passband, spread := slice.Sum[m.low:m.high], 1/math.Sqrt(slice.Looks)
	m.scratch = append(m.scratch[:0], passband...)
	center := float64(dsp.Quantile(m.scratch, 0.25)) / (1 - quartileSigmas*spread)
	sum, count := center, 1.0
	for _, v := range passband {
		if math.Abs(float64(v)/center-1) < keptSigmas*spread {
			sum, count = sum+float64(v), count+1
		}
	}
	density, peakRatio := sum/count*slice.Scale, float64(slices.Max(passband))*count/sum
	skirts := density > driftRatio*m.density && peakRatio > skirtRatio*max(m.peakRatio, 1)
	switch {
	case m.density == 0, len(passband) >= wideBins && count > flatShare*float64(len(passband)) && !skirts:
		m.density, m.peakRatio = density, peakRatio
	case max(density/m.density, m.density/density) < driftRatio:
		m.density += (density - m.density) / driftSlices
	}
}
