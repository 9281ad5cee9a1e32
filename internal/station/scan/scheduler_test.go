package scan

import (
	"math/rand/v2"
	"strings"
	"testing"

	"sensed/radio"
	"sensed/radio/band"
)

// hop runs a scheduler for ten minutes, with calls heard where heard says. It
// returns each hop's visits and its longest revisit.
func hop(t *testing.T, hops []Hop, s *Scheduler, settleS float64, heard func(hop int) bool) (visits []int, longestS []float64) {
	visits, longestS = make([]int, len(hops)), make([]float64, len(hops))
	lastS, at := make([]float64, len(hops)), -1
	for nowS := 0.0; nowS < 600; {
		v := s.Next(nowS, settleS)
		if !v.Stay {
			nowS += settleS + overheadS
		}
		if v.Stay != (v.Hop == at) {
			t.Fatalf("%+v follows hop %d", v, at)
		}
		visits[v.Hop]++
		longestS[v.Hop], lastS[v.Hop], at = max(longestS[v.Hop], nowS-lastS[v.Hop]), nowS, v.Hop
		if nowS += v.DwellS; heard(v.Hop) {
			s.Heard(hops[v.Hop].LowHz)
		}
	}
	for i := range hops {
		longestS[i] = max(longestS[i], 600-lastS[i])
	}
	return visits, longestS
}

func TestRevisitIsGuaranteed(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		hops := Plan(Range{118e6, 121e6 + 16e6*r.Float64()}, []radio.Info{{RateHz: 2.4e6}}, nil)[0]
		schedule := Schedule{Scheduler: Schedulers()[r.IntN(2)], PriorityHz: []float64{}}
		for range r.IntN(4) {
			schedule.PriorityHz = append(schedule.PriorityHz, 118e6+19e6*r.Float64())
		}
		settleS := 0.35 * r.Float64()
		s, _ := NewScheduler(hops, schedule, settleS)
		schedule.RevisitS = s.passS(settleS) * (1 + float64(r.IntN(2))*r.Float64())
		s, err := NewScheduler(hops, schedule, settleS)
		if err != nil {
			t.Fatal(err)
		}
		hot := r.IntN(len(hops))
		_, longestS := hop(t, hops, s, settleS, func(i int) bool { return i == hot || i%3 == 0 && r.IntN(4) == 0 })
		for i, waitS := range longestS {
			if waitS > schedule.RevisitS+1e-6 {
				t.Fatalf("hop %d of %d waited %v s under %+v", i, len(hops), waitS, schedule)
			}
		}
	}
}

func TestBanditFollowsCallsAndKeepsThePriority(t *testing.T) {
	hops := Plan(Airband, []radio.Info{{RateHz: 2.4e6}}, nil)[0]
	s, _ := NewScheduler(hops, Schedule{}, 0.05)
	visits, longestS := hop(t, hops, s, 0.05, func(i int) bool { return i >= 7 })
	if visits[8] < 4*visits[4] || !hops[1].Contains(band.GuardHz) || longestS[1] > 1.7 {
		t.Errorf("visits %v, longest revisits %v", visits, longestS)
	}
}

func TestImpossibleRevisitNamesOneThatWorks(t *testing.T) {
	hops := Plan(Airband, []radio.Info{{RateHz: 2.4e6}}, nil)[0]
	if _, err := NewScheduler(hops, Schedule{RevisitS: 2}, safeSettleS); err == nil || !strings.Contains(err.Error(), "--revisit to 6.3s") {
		t.Errorf("got %v", err)
	}
	if _, err := NewScheduler(hops, Schedule{RevisitS: 6.3}, safeSettleS); err != nil {
		t.Error(err)
	}
}
