package dsp

import "math/cmplx"

// Center describes what lies at zero frequency in a stretch of samples.
type Center struct {
	Amplitude float64
	// Modulated says that the sound around it is mostly in phase with it, as in AM, or mostly across it, as in FM. Noise
	// and other signals favour neither.
	Modulated bool
}

// MeasureCenter takes some tens of milliseconds of samples.
func MeasureCenter(x []complex64, rateHz float64) Center {
	// Sums at soundHz, and their differences, leave the band of speech. Over 100 sums, noise does not favour one direction by leastRatio.
	const soundHz, leastRatio = 5000, 2.5
	mean := Mean(x)
	var along, across float64
	var last complex128
	for i, n := 0, int(rateHz/soundHz); i+n <= len(x); i += n {
		var sum complex128
		for _, v := range x[i : i+n] {
			sum += complex128(v)
		}
		if step := (sum - last) * cmplx.Conj(mean); i > 0 {
			along, across = along+real(step)*real(step), across+imag(step)*imag(step)
		}
		last = sum
	}
	return Center{cmplx.Abs(mean), max(along, across) > leastRatio*min(along, across)}
}

// Mean returns the mean of some samples.
func Mean(x []complex64) complex128 {
	var sum complex128
	for _, v := range x {
		sum += complex128(v)
	}
	return sum / complex(float64(len(x)), 0)
}
