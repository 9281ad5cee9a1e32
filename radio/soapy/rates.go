//go:build cgo

package soapy

import (
	"fmt"
	"math"
	"slices"

	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/internal/profile"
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

// trialRatesHz are tried against the offers of a radio whose profile lists no rates.
var trialRatesHz = []float64{2.4e6, 4e6, 6e6, 8e6, 10e6, 12.5e6, 16e6, 20e6, 24e6, 25e6}

// goodRates lists, ascending, the rates that a radio works well at and that its link carries.
func goodRates(p profile.Profile, offers []valueRange) (ratesHz []float64) {
	wanted := p.RatesHz
	if wanted == nil {
		wanted = trialRatesHz
	}
	for _, rateHz := range wanted {
		if !p.AnyRate && len(offers) > 0 {
			rateHz = nearestOffer(offers, rateHz)
		}
		if rateHz > 0 && rateHz <= p.LinkHz {
			ratesHz = append(ratesHz, rateHz)
		}
	}
	if len(ratesHz) == 0 {
		// Everything that it offers is faster than its link is thought to be.
		return []float64{nearestOffer(offers, 0)}
	}
	slices.Sort(ratesHz)
	return ratesHz
}

func nearestOffer(offers []valueRange, rateHz float64) float64 {
	below, above := around(offers, rateHz)
	if below == 0 || above-rateHz < rateHz-below {
		return above
	}
	return below
}

// chooseRate returns the lowest good rate that watches the whole range, or else the highest. A radio that is parked in the
// airband takes that for its range. Parked elsewhere, it gets the lowest.
func chooseRate(p profile.Profile, offers []valueRange, s radio.Settings) float64 {
	ratesHz := goodRates(p, offers)
	if s.CenterHz != 0 || s.HighHz == 0 {
		if !band.InAirband(s.CenterHz) {
			return ratesHz[0]
		}
		s.LowHz, s.HighHz = band.LowHz, band.HighHz
	}
	for _, rateHz := range ratesHz {
		if (radio.Info{RateHz: rateHz, PassbandHz: p.PassbandHz(rateHz)}).Covers(s.FirstCenterHz(), s.LowHz, s.HighHz) {
			return rateHz
		}
	}
	return ratesHz[len(ratesHz)-1]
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
