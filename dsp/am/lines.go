package am

import (
	"cmp"
	"math"
	"slices"

	"sensed/dsp"
	"sensed/dsp/fft"
)

const (
	// A frame of about 55 ms has bins of 18 Hz, in which any whistle that can be heard stands well over the noise.
	frameSamples = 512
	// voiceHz is the reach of speech to each side of the carrier.
	voiceHz = 3200
)

var window = func() (w [frameSamples]float32) {
	for i, v := range dsp.Hann(frameSamples) {
		w[i] = float32(v)
	}
	return w
}()

// lineFinder finds the carrier, the whistles and the noise in a frame's spectrum.
type lineFinder struct {
	binHz float64
	plan  *fft.Plan
	power [frameSamples]float32
	// floor is the mean power of a bin of noise, and noise its power in both sidebands, smoothed over frames.
	floor, noise float32
	found        []float64
}

func newLineFinder(rateHz float64) *lineFinder {
	return &lineFinder{binHz: rateHz / frameSamples, plan: fft.New(frameSamples)}
}

// at returns the power of a bin, which is negative below zero frequency.
func (f *lineFinder) at(bin int) float32 { return f.power[bin&(frameSamples-1)] }

func (f *lineFinder) bin(hz float64) int { return int(math.Round(hz / f.binHz)) }

func (f *lineFinder) peakHz(bin int) float64 {
	return (float64(bin) + dsp.HannPeak(float64(f.at(bin-1)), float64(f.at(bin)), float64(f.at(bin+1)))) * f.binHz
}

// measure takes a frame, or the start of one.
func (f *lineFinder) measure(frame []complex64) {
	in := (*[frameSamples]complex64)(f.plan.In)
	for i, x := range frame {
		in[i] = dsp.Scaled(x, window[i])
	}
	clear(in[len(frame):])
	f.plan.Forward()
	for k, x := range (*[frameSamples]complex64)(f.plan.Out) {
		f.power[k] = dsp.Power32(x)
	}
	// Speech leaves the lowest quarter of the bins to the noise, whose power in a bin is exponential.
	const share, quantileOverMean = 0.25, 0.288
	var some [48]float32
	for i := range some {
		some[i] = f.at(int(voiceHz / f.binHz * (float64(2*i+1)/float64(len(some)) - 1)))
	}
	f.floor = dsp.Quantile(some[:], share) / quantileOverMean
	noise := f.floor / (frameSamples * frameSamples * 3 / 8) * float32(2*voiceHz/f.binHz)
	// The estimate from one frame is rough, and would make the level flutter.
	const following = 0.15
	if f.noise == 0 {
		f.noise = noise
	}
	f.noise += following * (min(noise, 4*f.noise) - f.noise)
}

// overFloor is the power over the floor that a line must have. With the floor's own error, noise has it once in minutes.
const overFloor = 20

// carrierHz returns the frequency of the line near expectedHz, or expectedHz if there is none.
func (f *lineFinder) carrierHz(expectedHz float64) float64 {
	// A transmitter settles by up to reachHz after key-up. A line doubtHz away must be twice as strong as one that is
	// where it was expected, so that a spur nearby is not taken for the carrier.
	const reachHz, doubtHz = 400, 100
	best, most := 0, float32(0)
	for k := f.bin(expectedHz - reachHz); k <= f.bin(expectedHz+reachHz); k++ {
		doubt := float32((float64(k)*f.binHz - expectedHz) / doubtHz)
		if p := f.at(k); p > overFloor*f.floor && p >= max(f.at(k-1), f.at(k+1)) && p/(1+doubt*doubt) > most {
			best, most = k, p/(1+doubt*doubt)
		}
	}
	if most == 0 {
		return expectedHz
	}
	return f.peakHz(best)
}

// whistlesHz lists the lines that have no mirror image about the carrier, strongest first. The list is borrowed.
func (f *lineFinder) whistlesHz(carrierHz float64) []float64 {
	// A notch nearer than nearestHz would cut into the carrier, and the voice filter takes out most of what lies there
	// or beyond furthestHz. A line's mirror has 1/overMirror of its power at most, unless the two are sidebands.
	const nearestHz, furthestHz, overMirror = 150, 3700, 6
	// Under faintest of the carrier's power lies the window's own leakage, and nothing that speech would not drown.
	const faintest = 1e-5
	f.found = f.found[:0]
	least := max(overFloor*f.floor, faintest*f.at(f.bin(carrierHz)))
	for k, last := f.bin(carrierHz-furthestHz), f.bin(carrierHz+furthestHz); k <= last; k++ {
		p := f.at(k)
		if p <= least || p < f.at(k-1) || p <= f.at(k+1) {
			continue
		}
		mirror := f.bin(2*carrierHz) - k
		if p > least+overMirror*max(f.at(mirror-1), f.at(mirror), f.at(mirror+1)) && math.Abs(float64(k)*f.binHz-carrierHz) > nearestHz {
			f.found = append(f.found, f.peakHz(k))
		}
	}
	slices.SortFunc(f.found, func(a, b float64) int { return cmp.Compare(f.at(f.bin(b)), f.at(f.bin(a))) })
	return f.found
}
