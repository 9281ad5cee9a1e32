package eval

import (
	"math"

	"sensed/dsp"

	"gonum.org/v1/gonum/mathext"
)

// tail is the chance left on each side of a 95% interval.
const tail = 0.025

// Estimate is a measured value with its 95% interval. NaN stands for unknown.
type Estimate struct{ Value, Low, High float64 }

// Share counts successes among trials.
type Share struct{ Hits, Trials int }

// Add counts one trial.
func (s *Share) Add(hit bool) {
	s.Trials++
	if hit {
		s.Hits++
	}
}

// Wilson returns the share with Wilson's score interval.
func (s Share) Wilson() Estimate {
	share := float64(s.Hits) / float64(s.Trials)
	low, high := dsp.Wilson(share, float64(s.Trials))
	return Estimate{share, low, high}
}

// Rate returns events per hour with the exact Poisson interval (Garwood's).
func Rate(events int, hours float64) Estimate {
	n := float64(events)
	rate := Estimate{Value: n / hours, High: mathext.GammaIncRegInv(n+1, 1-tail) / hours}
	if events > 0 {
		rate.Low = mathext.GammaIncRegInv(n, tail) / hours
	}
	return rate
}

// Crossing returns the level at which shares, measured at ascending levels,
// reach target. Its interval is where their Wilson bounds do. A crossing outside
// the levels is NaN.
func Crossing(levels []float64, shares []Share, target float64) Estimate {
	cross := func(pick func(Estimate) float64) float64 {
		var xs, ys, trials []float64
		for i, s := range shares {
			if s.Trials > 0 {
				xs, ys, trials = append(xs, levels[i]), append(ys, pick(s.Wilson())), append(trials, float64(s.Trials))
			}
		}
		for i, y := range isotonic(ys, trials) {
			if y >= target {
				if i == 0 {
					break
				}
				return xs[i-1] + (xs[i]-xs[i-1])*(target-ys[i-1])/(y-ys[i-1])
			}
		}
		return math.NaN()
	}
	return Estimate{
		Value: cross(func(e Estimate) float64 { return e.Value }),
		Low:   cross(func(e Estimate) float64 { return e.High }),
		High:  cross(func(e Estimate) float64 { return e.Low }),
	}
}

// isotonic replaces values by their weighted isotonic regression (pool adjacent violators), so that a share that is high
// by chance at one level does not decide a crossing.
func isotonic(values, weights []float64) []float64 {
	for end := range values {
		first, mean, weight := end, values[end], weights[end]
		for first > 0 && values[first-1] > mean {
			first--
			weight += weights[first]
			mean += (values[first] - mean) * weights[first] / weight
		}
		for i := first; i <= end; i++ {
			values[i] = mean
		}
	}
	return values
}
