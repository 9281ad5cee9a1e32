package psd

import (
	"math"

	"sensed/dsp"
)

// Trace is a spectrum with its frequencies: Density[k] is centred on FirstHz + k·StepHz.
type Trace struct {
	FirstHz, StepHz float64
	Density         []float64
}

// NewTrace places an Estimator's bins around centerHz.
func NewTrace(density []float64, centerHz, rateHz float64) Trace {
	stepHz := rateHz / float64(len(density))
	return Trace{centerHz - float64(len(density)/2)*stepHz, stepHz, density}
}

// Hz returns the centre of bin k.
func (t Trace) Hz(k int) float64 { return t.FirstHz + float64(k)*t.StepHz }

// Within returns the bins that overlap lowHz to highHz, sharing their memory.
func (t Trace) Within(lowHz, highHz float64) Trace {
	n := float64(len(t.Density))
	from := min(max(math.Round((lowHz-t.FirstHz)/t.StepHz), 0), n)
	to := min(max(math.Round((highHz-t.FirstHz)/t.StepHz)+1, from), n)
	return Trace{t.Hz(int(from)), t.StepHz, t.Density[int(from):int(to)]}
}

// Reduce returns the same range in at most the given number of bins. Each is
// the mean over its width, which conserves power, or else the peak.
func (t Trace) Reduce(bins int, peak bool) Trace {
	n := len(t.Density)
	if n <= bins {
		return t
	}
	stepHz := t.StepHz * float64(n) / float64(bins)
	reduced := make([]float64, bins)
	for k := range reduced {
		// In these units an old bin is bins wide, and a new one n.
		from, to := int64(k)*int64(n), int64(k+1)*int64(n)
		for i, width := from/int64(bins), int64(bins); i*width < to; i++ {
			if peak {
				reduced[k] = max(reduced[k], t.Density[i])
			} else {
				reduced[k] += t.Density[i] * float64(min(to, (i+1)*width)-max(from, i*width)) / float64(n)
			}
		}
	}
	return Trace{t.FirstHz + (stepHz-t.StepHz)/2, stepHz, reduced}
}

// DB returns the densities in decibels.
func (t Trace) DB() []float64 {
	levels := make([]float64, len(t.Density))
	for k, density := range t.Density {
		levels[k] = dsp.DB(density)
	}
	return levels
}
