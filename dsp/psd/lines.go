package psd

import (
	"gonum.org/v1/gonum/floats"

	"sensed/dsp"
)

// A peak is a line if its half-width is under lineRadians over the block's length.
const lineRadians = 4

// lines corrects the power of the spectral lines in a least-squares AR model. Such a fit finds a tone's frequency, but
// the power depends on the pole's distance from the unit circle, and can be wrong by tens of decibels. So each peak is
// adjusted until the power between its neighbouring minima matches a Hann periodogram's. Burg and Yule-Walker need no
// correction.
type lines struct {
	hann      *windowed
	reference []float64
	// rotated is the spectrum rotated to start at its minimum, so that no peak is cut in two.
	rotated  []float64
	sharpest float64
}

func newLines(o Options) *lines {
	sharpest := float64(o.Samples) / lineRadians
	return &lines{
		hann: newWindowed(o, dsp.Hann(o.Samples)), sharpest: sharpest * sharpest,
		reference: make([]float64, o.NFFT), rotated: make([]float64, o.NFFT),
	}
}

func (l *lines) correctPower(density, sharpness []float64, x []complex64) error {
	if floats.Max(sharpness) < l.sharpest {
		return nil
	}
	if err := l.hann.Estimate(l.reference, x); err != nil {
		return err
	}
	n, first := len(density), floats.MinIdx(density)
	copy(l.rotated[copy(l.rotated, density[first:]):], density)
	for start, end := 0, 0; start < n; start = end {
		var want float64
		isLine := false
		for fell := false; end < n; end++ {
			if end > start {
				if fell && l.rotated[end] > l.rotated[end-1] {
					break
				}
				fell = fell || l.rotated[end] < l.rotated[end-1]
			}
			bin := first + end
			if bin >= n {
				bin -= n
			}
			want, isLine = want+l.reference[bin], isLine || sharpness[bin] >= l.sharpest
		}
		if isLine {
			setSum(l.rotated[start:end], want)
		}
	}
	copy(density, l.rotated[copy(density[first:], l.rotated):])
	return nil
}

// setSum raises or cuts the top of a single peak, and leaves its skirts, which the fit has right.
func setSum(peak []float64, want float64) {
	top := floats.MaxIdx(peak)
	low, high := top, top+1
	for {
		level := (want - floats.Sum(peak[:low]) - floats.Sum(peak[high:])) / float64(high-low)
		if (low == 0 || peak[low-1] <= level) && (high == len(peak) || peak[high] <= level) {
			for i := low; i < high; i++ {
				peak[i] = level
			}
			return
		}
		// Widening by a share keeps the cost near linear in the bins.
		for range 1 + (high-low)/16 {
			if low > 0 && (high == len(peak) || peak[low-1] > peak[high]) {
				low--
			} else if high < len(peak) {
				high++
			}
		}
	}
}
