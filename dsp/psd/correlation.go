package psd

import (
	"math/cmplx"

	"sensed/dsp"
)

// segmentLags is a segment's least length over the highest lag. Shorter segments are cheaper to transform, but have
// more joins to mend.
const segmentLags = 8

// correlator finds the first correlations of a block by Fourier transform. The summed power spectra of its segments
// give their circular correlations. The few products that wrap round a segment are then replaced by those that reach
// into the next.
type correlator struct {
	// padded is the block, and then zeros to fill its last segment and one more.
	padded          []complex128
	points          circle
	spectrum, power []complex128
}

func newCorrelator(samples, highest int) correlator {
	n := 4
	for n < min(segmentLags*highest, samples) {
		n *= 4
	}
	return correlator{
		padded: make([]complex128, ((samples+n-1)/n+1)*n), points: newCircle(n),
		spectrum: make([]complex128, n), power: make([]complex128, n),
	}
}

// correlate writes Σ conj(x[i])·x[i+k] to lags[k], for the block x in padded.
func (c *correlator) correlate(lags []complex128) {
	n := len(c.points)
	clear(lags)
	clear(c.power)
	for x := c.padded; len(x) > n; x = x[n:] {
		c.points.evaluate(c.spectrum, x[:n], 1)
		for i, v := range c.spectrum {
			c.power[i] += complex(dsp.Power(v), 0)
		}
		change := c.spectrum[:len(lags)]
		for i := range change {
			change[i] = x[n+i] - x[i]
		}
		for k := range lags {
			lags[k] += dot(x[n-k:n], change)
		}
	}
	// The inverse transform of real values is the conjugate of the forward one.
	c.points.evaluate(c.spectrum, c.power, 1)
	for k := range lags {
		lags[k] += scale(cmplx.Conj(c.spectrum[k]), 1/float64(n))
	}
}

// dot returns Σ conj(x)·y.
func dot(x, y []complex128) (sum complex128) {
	y = y[:len(x)]
	for i, v := range x {
		sum += cmplx.Conj(v) * y[i]
	}
	return sum
}
