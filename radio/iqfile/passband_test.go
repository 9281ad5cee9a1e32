package iqfile

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"sensed/dsp/iq"
	"sensed/radio"
)

func TestStrongLinesDoNotMakeAWideRecordingFiltered(t *testing.T) {
	const rateHz, noise = 1e6, 1e-4
	for name, lines := range map[string]map[float64]float64{
		"a DC offset":            {0: 0.1},
		"carriers in the mirror": {-100e3: 0.1, 100e3: 0.1, 50e3: 0.1, -175e3: 0.1, 225e3: 0.1},
	} {
		rng, samples := rand.New(rand.NewPCG(1, 2)), make([]complex64, 1<<17)
		for i := range samples {
			v := complex(noise*rng.NormFloat64(), noise*rng.NormFloat64())
			for hz, amplitude := range lines {
				v += cmplx.Rect(amplitude, hz*(1+2*math.Pi*float64(i)/rateHz)+hz*hz)
			}
			samples[i] = complex64(v)
		}
		data := make([]byte, len(samples)*iq.CF32.Size())
		iq.CF32.Encode(data, samples)
		if info := mustOpen(t, save(t, entry{"x.cf32", data}), radio.Settings{CenterHz: 127e6, RateHz: rateHz}).Info(); info.PassbandHz != 0 || info.NoiseDensity != 0 {
			t.Errorf("%s leaves a passband of %g Hz", name, info.PassbandHz)
		}
	}
}
