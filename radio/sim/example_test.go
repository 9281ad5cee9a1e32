package sim_test

import (
	"context"
	"fmt"
	"math"

	"sensed/dsp/iq"
	"sensed/radio/sim"
)

// A span of 100 kHz is 50 dB-Hz, so a carrier of 70 dB-Hz lies 20 dB above all the noise in it.
func Example() {
	source, err := sim.New(sim.Scene{
		Seed: 1, CenterHz: 127e6, RateHz: 100e3, Format: iq.CF32, NoiseDBFS: -40,
		Signals: []sim.Signal{{Kind: sim.Carrier, FrequencyHz: 127.025e6, StartS: 1, DurationS: 1, CN0DBHz: 70}},
	})
	if err != nil {
		panic(err)
	}
	defer source.Close()

	samples := make([]complex64, 100_000)
	buf := make([]byte, len(samples)*iq.CF32.Size())
	for second := range 3 {
		block, err := source.Read(context.Background(), buf)
		if err != nil {
			panic(err)
		}
		block.Format.Decode(samples, block.Data)
		energy := 0.0
		for _, v := range samples {
			energy += float64(real(v)*real(v) + imag(v)*imag(v))
		}
		fmt.Printf("second %d: %.0f dBFS\n", second, 10*math.Log10(energy/float64(len(samples))))
	}
	// Output:
	// second 0: -40 dBFS
	// second 1: -20 dBFS
	// second 2: -40 dBFS
}
