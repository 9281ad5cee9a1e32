package front

import (
	"sensed/dsp"
	"sensed/dsp/iq"
)

// Dead reports whether I or Q is constant, as when a dongle's tuner or one of its converters has failed.
func Dead(samples []byte, format iq.Format) bool {
	size := format.Size()
	constant := func(part []byte) bool {
		for at := size; at < len(part); at += size {
			if string(part[at:at+size/2]) != string(part[:size/2]) {
				return false
			}
		}
		return true
	}
	return constant(samples) || constant(samples[size/2:])
}

// pileUp returns the share of values that equal the largest or the smallest.
// That shows clipping in samples that were scaled down afterwards.
func pileUp(samples []byte, format iq.Format) float64 {
	// A few runs, spread over the slice, are enough for a share of a hundredth.
	const runs, runSamples = 16, 128
	var store [runSamples]complex64
	apart := len(samples) / format.Size() / runs
	run := store[:min(runSamples, apart)]
	var highest, lowest float32
	atTop, atBottom := 0, 0
	for i := range runs {
		format.Decode(run, samples[i*apart*format.Size():])
		for _, x := range run {
			for _, v := range [...]float32{real(x), imag(x)} {
				if v > highest {
					highest, atTop = v, 0
				}
				if v < lowest {
					lowest, atBottom = v, 0
				}
				if v == highest {
					atTop++
				}
				if v == lowest {
					atBottom++
				}
			}
		}
	}
	return float64(atTop+atBottom) / float64(2*runs*len(run))
}

// Clipping returns the share of a slice's values that were clipped, and whether that makes spurious signals.
// signalRatio is the total power in the span divided by that of its noise.
//
// Occasional clipping of noise only adds a little noise. A signal clips periodically, which makes lines all over the
// span.
func Clipping(slice *dsp.Slice, format iq.Format, signalRatio float64) (share float64, overloaded bool) {
	const (
		// Clipping one value in 10,000 puts a signal's distortion products about 55 dB below it.
		bySignal = 1e-4
		// At this share, even clipped noise weakens the signals under it by a decibel.
		byNoise = 0.1
		// Samples that clipped before they were scaled down never reach full scale. They count as clipped if piledUp of
		// them lie at their extremes while the span's power is dominantRatio times its noise.
		piledUp, dominantRatio = 0.01, 20
	)
	share = slice.Clipped
	if share < bySignal && signalRatio > dominantRatio {
		if piled := pileUp(slice.Samples, format); piled > piledUp {
			share = piled
		}
	}
	return share, share >= byNoise || share >= bySignal && signalRatio > 2
}
