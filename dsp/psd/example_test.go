package psd_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"

	"sensed/dsp/psd"
)

// Each method puts a tone of amplitude 0.5 at its frequency, with its power of 0.25.
func Example() {
	const rateHz, samples = 8000, 256
	x, density := make([]complex64, samples), make([]float64, samples)
	for i := range x {
		x[i] = complex64(cmplx.Rect(0.5, 2*math.Pi*1000/rateHz*float64(i)))
	}
	for _, method := range []string{psd.Periodogram, psd.Welch, psd.YuleWalker} {
		estimator, err := psd.New(method, psd.Options{Samples: samples, RateHz: rateHz})
		if err == nil {
			err = estimator.Estimate(density, x)
		}
		if err != nil {
			log.Fatal(err)
		}
		trace := psd.NewTrace(density, 0, rateHz)
		fmt.Printf("%s: peak at %.0f Hz, power %.2f\n", method, trace.Hz(floats.MaxIdx(density)), floats.Sum(density)*trace.StepHz)
	}
	// Output:
	// periodogram: peak at 1000 Hz, power 0.25
	// welch: peak at 1000 Hz, power 0.25
	// yule-walker: peak at 1000 Hz, power 0.25
}
