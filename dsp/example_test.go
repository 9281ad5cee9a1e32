package dsp_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
)

// A tone of amplitude 0.1, 75 kHz above the centre, has a power of −20 dBFS.
func Example() {
	const rateHz = 2.4e6
	tone := make([]complex64, 60_000)
	for i := range tone {
		tone[i] = complex64(cmplx.Rect(0.1, 2*math.Pi*75e3/rateHz*float64(i)))
	}
	samples := make([]byte, len(tone)*iq.CS16.Size())
	iq.CS16.Encode(samples, tone)

	slicer := dsp.NewSlicer(rateHz, iq.CS16, 1)
	slice, _, err := slicer.Feed(samples)
	if err != nil {
		log.Fatal(err)
	}
	// The Hann window spreads the tone over three bins.
	k := slices.Index(slice.Sum, slices.Max(slice.Sum))
	power := float64(slice.Sum[k-1]+slice.Sum[k]+slice.Sum[k+1]) * slice.Scale * slicer.BinHz
	fmt.Printf("bin %d of %d: %+.0f Hz, %.1f dBFS\n", k, slicer.Bins, float64(k-slicer.Bins/2)*slicer.BinHz, dsp.DB(power))
	// Output: bin 2176 of 4096: +75000 Hz, -20.0 dBFS
}
