package am

import (
	"math"
	"slices"
)

const (
	// Speech is passed from lowHz to highHz, where it is down by 3 and 6 dB. Hum and a propeller's flutter lie below.
	lowHz, highHz = 250, 3300
	// The resampler has so many taps, at each of so many phases between two samples. Rounding to a phase adds an error
	// 45 dB under a tone at highHz.
	taps, phaseBits = 12, 7
	// Positions are fixed-point numbers with so many bits of fraction.
	fractionBits = 32
)

// voiceFilter passes the band of speech, and changes its rate to RateHz.
type voiceFilter struct {
	kernels [1 << phaseBits][taps]float32
	// input holds what has not been used up. The next output lies at position at in it, and the rest follow by step.
	input    []float32
	at, step uint64
	// low and band are the state of the high-pass filter.
	low, band float32
}

func newVoiceFilter(rateHz float64) *voiceFilter {
	f := &voiceFilter{step: uint64(math.Round(rateHz / RateHz * (1 << fractionBits)))}
	for p := range f.kernels {
		// Each kernel is a sinc under a Hann window, with a gain of 1.
		var sum float32
		for i := range taps {
			t := float64(i-taps/2+1) - (float64(p)+0.5)/float64(len(f.kernels))
			f.kernels[p][i] = float32(math.Sin(2*math.Pi*highHz/rateHz*t) / t * (1 + math.Cos(2*math.Pi*t/taps)))
			sum += f.kernels[p][i]
		}
		for i := range taps {
			f.kernels[p][i] /= sum
		}
	}
	return f
}

func (f *voiceFilter) reset() {
	f.input, f.at, f.low, f.band = append(f.input[:0], make([]float32, taps/2-1)...), 0, 0, 0
}

// extend returns the room for n more samples of input.
func (f *voiceFilter) extend(n int) []float32 {
	f.input = slices.Grow(f.input, n)[:len(f.input)+n]
	return f.input[len(f.input)-n:]
}

// drain appends to dst all the output that the input so far gives.
func (f *voiceFilter) drain(dst []float32) []float32 {
	// The high-pass filter is Chamberlin's state-variable one, with Butterworth's damping. Its gain is over 1, by
	// highGain. The offset, which it takes out, keeps its state from decaying into subnormal numbers, which are slow.
	const corner, damping, offset = 2 * math.Pi * lowHz / RateHz, math.Sqrt2, 1e-6
	const highGain = 1 / (1 - corner*damping/2 - corner*corner/4)
	input, at, low, band := f.input, f.at, f.low, f.band
	for ; int(at>>fractionBits)+taps <= len(input); at += f.step {
		x, k := (*[taps]float32)(input[at>>fractionBits:]), &f.kernels[uint32(at)>>(fractionBits-phaseBits)]
		y := (x[0]*k[0] + x[1]*k[1] + x[2]*k[2] + x[3]*k[3]) + (x[4]*k[4] + x[5]*k[5] + x[6]*k[6] + x[7]*k[7]) +
			(x[8]*k[8] + x[9]*k[9] + x[10]*k[10] + x[11]*k[11] + offset)
		low += corner * band
		high := y - damping*band - low
		band += corner * high
		dst = append(dst, high*(1/highGain))
	}
	used := min(int(at>>fractionBits), len(input))
	f.input, f.at, f.low, f.band = slices.Delete(input, 0, used), at-uint64(used)<<fractionBits, low, band
	return dst
}

// finish is drain at the end of a stream.
func (f *voiceFilter) finish(dst []float32) []float32 {
	clear(f.extend(taps / 2))
	return f.drain(dst)
}
