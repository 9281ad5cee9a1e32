package scan

import (
	"math"
	"math/rand/v2"
	"testing"

	"sensed/radio"
	"sensed/radio/band"
)

func TestOneDonglePassesTheBandInTime(t *testing.T) {
	hops := Plan(Airband, []radio.Info{{RateHz: 2.4e6}}, nil)[0]
	s, _ := NewScheduler(hops, Schedule{}, safeSettleS)
	if passS := s.passS(safeSettleS); len(hops) != 10 || passS > 7 {
		t.Errorf("%d hops take %v s", len(hops), passS)
	}
	// Aliases land on channels at 20 and 25 MS/s, and beside them at 20.48.
	for rateHz, want := range map[float64]int{20e6: 2, 20.48e6: 1, 25e6: 1} {
		if got := Plan(Airband, []radio.Info{{RateHz: rateHz}}, nil)[0]; len(got) != want {
			t.Errorf("a rate of %v gets %v", rateHz, got)
		}
	}
}

func TestEveryChannelHasOneOwnerAndAGoodPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		whole := Range{band.LowHz + 9e6*r.Float64(), band.HighHz - 9e6*r.Float64()}
		var ratesHz []float64
		for range 1 + r.IntN(3) {
			ratesHz = append(ratesHz, []float64{250e3, 1.024e6, 2.4e6, 10e6}[r.IntN(4)])
		}
		var parked []Range
		for i := range r.IntN(3) {
			lowHz := band.LowHz + 9e6*float64(i) + 6e6*r.Float64()
			parked = append(parked, Range{lowHz, lowHz + 2.3e6})
		}
		var radios []radio.Info
		for _, rateHz := range ratesHz {
			radios = append(radios, radio.Info{RateHz: rateHz})
		}
		plans := Plan(whole, radios, parked)
		for i := range band.Count {
			hz, owners := math.Round(band.LowHz+float64(i)*band.NarrowHz), 0
			if !whole.Contains(hz) {
				continue
			}
			for _, p := range parked {
				if p.Contains(hz) {
					owners++
				}
			}
			for k, hops := range plans {
				for _, hop := range hops {
					if !hop.Contains(hz) {
						continue
					}
					owners++
					if offHz := math.Abs(hz - hop.CenterHz); offHz < 4000 || offHz+band.NarrowHz/2 > band.AirbandShare(ratesHz[k])*ratesHz[k]/2 {
						t.Fatalf("%v lies %v from a centre at rate %v", hz, offHz, ratesHz[k])
					}
				}
			}
			if owners != 1 {
				t.Fatalf("%v has %d owners in %v beside %v", hz, owners, plans, parked)
			}
		}
	}
}
