//go:build cgo

package soapy

import (
	"fmt"
	"math"

	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/internal/rtl"
)

// valueRange is a range of values that a radio offers. With a step of 0, it offers every value between the ends.
type valueRange struct{ low, high, step float64 }

// around returns the offers next to v on either side, within sensed's limits on
// rates. Where there is none, they are 0 and +Inf.
func around(ratesHz []valueRange, v float64) (below, above float64) {
	above = math.Inf(1)
	for _, s := range ratesHz {
		down, up := v, v
		if s.step > 0 {
			steps := (v - s.low) / s.step
			down, up = s.low+s.step*math.Floor(steps+1e-9), s.low+s.step*math.Ceil(steps-1e-9)
		}
		if down = min(down, s.high, radio.MaxRateHz); down >= max(s.low, radio.MinRateHz) {
			below = max(below, down)
		}
		if up = max(up, s.low, radio.MinRateHz); up <= min(s.high, radio.MaxRateHz) {
			above = min(above, up)
		}
	}
	return below, above
}

// defaultRate returns the lowest offer that watches the whole airband from
// centerHz, or does what coveringRate does where there is none.
func defaultRate(ratesHz []valueRange, centerHz float64) float64 {
	if band.InAirband(centerHz) {
		return coveringRate(ratesHz, centerHz, band.LowHz, band.HighHz)
	}
	return lowestRate(ratesHz, rtl.DefaultRateHz)
}

// coveringRate returns the lowest offer that watches a whole range from centerHz.
// Failing that it returns one whose span at least holds the range, and where
// there is none, the offer nearest above an RTL-SDR's rate.
func coveringRate(ratesHz []valueRange, centerHz, lowHz, highHz float64) float64 {
	// Radios divide a clock, so a round rate is the likeliest to be met. Adding offRasterHz moves aliases off the channel
	// raster, where they can be recognised, so that more of the span can be watched.
	const roundHz, offRasterHz = 100e3, 4e3
	offerFrom := func(rateHz float64) float64 {
		_, above := around(ratesHz, rateHz)
		return above
	}
	leastHz := roundHz * math.Ceil(radio.NeededHz(centerHz, lowHz, highHz)/band.WatchedShare/roundHz)
	if math.IsInf(offerFrom(leastHz), 1) {
		return lowestRate(ratesHz, rtl.DefaultRateHz)
	}
	for _, extraHz := range []float64{0, offRasterHz} {
		for rateHz := leastHz + extraHz; !math.IsInf(offerFrom(rateHz), 1); rateHz += roundHz {
			if offerHz := offerFrom(rateHz); radio.Covers(centerHz, offerHz, lowHz, highHz) {
				return offerHz
			}
		}
	}
	return offerFrom(leastHz)
}

// lowestRate returns the lowest offer of at least wantHz, or else the highest.
func lowestRate(ratesHz []valueRange, wantHz float64) float64 {
	below, above := around(ratesHz, wantHz)
	switch {
	case !math.IsInf(above, 1):
		return above
	case below > 0:
		return below
	}
	return wantHz
}

// sameRate allows for a rate typed to four digits, such as 8.333M.
func sameRate(aHz, bHz float64) bool { return math.Abs(aHz-bHz) <= 1e-3*bHz }

// refuseRate names the offers next to a rate that cannot be had.
func refuseRate(rateHz float64, offersHz ...float64) error {
	remedy, joint := "leave --rate out", ", or set it to "
	for _, offerHz := range offersHz {
		if offerHz > 0 && offerHz <= radio.MaxRateHz && !sameRate(offerHz, rateHz) {
			remedy, joint = remedy+joint+band.Hz(offerHz).String(), " or "
		}
	}
	return fmt.Errorf("cannot sample at rate %v: %s", band.Hz(rateHz), remedy)
}
