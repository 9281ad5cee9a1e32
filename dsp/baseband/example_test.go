package baseband_test

import (
	"fmt"
	"log"
	"math"
	"math/cmplx"

	"sensed/dsp/baseband"
)

// A carrier 300 Hz above a channel's centre keeps that offset and its amplitude.
// A stronger one, 25 kHz away, is filtered out.
func Example() {
	const rateHz, channelHz, widthHz = 240e3, 50e3, 8000
	x := make([]complex64, 24_000)
	for i := range x {
		radiansPerHz := 2 * math.Pi * float64(i) / rateHz
		x[i] = complex64(cmplx.Rect(0.1, (channelHz+300)*radiansPerHz) + cmplx.Rect(0.8, (channelHz+25e3)*radiansPerHz))
	}
	d, err := baseband.NewDownConverter(rateHz, channelHz, widthHz)
	if err != nil {
		log.Fatal(err)
	}
	y := d.Flush(d.Process(nil, x))
	offsetHz := cmplx.Phase(complex128(y[501]/y[500])) / (2 * math.Pi) * d.RateHz
	fmt.Printf("%.1f kS/s: amplitude %.2f at %+.0f Hz\n", d.RateHz/1e3, cmplx.Abs(complex128(y[500])), offsetHz)
	// Output: 10.3 kS/s: amplitude 0.10 at +300 Hz
}
