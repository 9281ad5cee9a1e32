package radiotest

import (
	"context"
	"math"
	"math/cmplx"
	"testing"

	"sensed/radio"
)

// StaleS retunes a source away from a strong station, and returns how long after
// the position that Tune gave the station still stood at its old place in the baseband.
func StaleS(t *testing.T, source radio.Source, stationHz, toHz float64) float64 {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), stepTimeout)
	defer cancel()
	info := source.Info()
	step := cmplx.Rect(1, -2*math.Pi*(stationHz-info.CenterHz)/info.RateHz)
	samples := make([]complex64, int(0.002*info.RateHz))
	buf := make([]byte, len(samples)*info.Format.Size())
	// measure returns the station's amplitude in the next block that is long enough to tell.
	measure := func() (level float64, first int64) {
		for {
			block, err := source.Read(ctx, buf)
			if err != nil {
				t.Fatalf("following the station: %v", err)
			}
			if n := block.Len(); 2*n > len(samples) {
				block.Format.Decode(samples[:n], block.Data)
				sum, phasor := 0i, 1+0i
				for _, v := range samples[:n] {
					sum, phasor = sum+complex128(v)*phasor, phasor*step
				}
				return cmplx.Abs(sum) / float64(n), block.First
			}
		}
	}
	before, _ := measure()
	fresh, err := source.(radio.Tuner).Tune(toHz)
	if err != nil {
		t.Fatal(err)
	}
	for {
		if level, first := measure(); level < before/4 {
			return float64(first-fresh) / info.RateHz
		}
	}
}
