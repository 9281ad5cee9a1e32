package detect

import (
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestARegionLeavesOutTheCallThatEndedInIt(t *testing.T) {
	plan, err := band.NewPlan(126.7e6, 127.3e6, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	const carrier, lastSeen = 300, 99
	// The carrier takes every place in the region, so that no choice of bins to look at can be lucky.
	for lo := carrier - 30; lo <= carrier; lo++ {
		s, err := New(Config{CenterHz: 127e6, RateHz: 600e3, Plan: plan}, event.Discard{})
		if err != nil {
			t.Fatal(err)
		}
		for s.history.now < lastSeen+12 {
			s.history.now++
			r := s.history.at(s.history.now)
			r.looks = s.background.looks
			for k := range r.power {
				r.power[k] = 1
			}
			if s.history.now <= lastSeen {
				r.power[carrier] = 5000
			}
		}
		s.background.explain(around(carrier, marginBins), lastSeen+2)
		if f := s.measureRegion(span{lo, lo + 30}); f.sigmas > looseSigmas {
			t.Errorf("the bins from %d hold %.0f sigmas since slice %d", lo, f.sigmas, f.slices.lo)
		}
	}
}
