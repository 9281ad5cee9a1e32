package scan

import (
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/radio"
)

// held is what came of ten minutes with holds, by hop. A Sample counts as a visit.
type held struct {
	visits          []int
	longestS, heldS []float64
}

// hold runs a scheduler that expects holds. demand says what a hop has at a time.
func hold(hops []Hop, s *Scheduler, settleS float64, awaitedHz []float64, demand func(hop int, nowS float64) Demand) held {
	const blockS = 0.016
	h, lastS := held{make([]int, len(hops)), make([]float64, len(hops)), make([]float64, len(hops))}, make([]float64, len(hops))
	visit := func(hop int, nowS float64) {
		h.visits[hop]++
		h.longestS[hop], lastS[hop] = max(h.longestS[hop], nowS-lastS[hop]), nowS
	}
	for nowS := 0.0; nowS < 600; {
		s.Expect(nowS, true, awaitedHz)
		v := s.Next(nowS, settleS)
		if !v.Stay {
			nowS += settleS
		}
		visit(v.Hop, nowS)
		nowS += v.DwellS + blockS
		for before := Hold; ; nowS += blockS {
			course := s.Stay(nowS, settleS, demand(v.Hop, nowS))
			if course == Leave {
				break
			} else if course == Sample && before != Sample {
				visit(v.Hop, nowS)
			}
			h.heldS[v.Hop], before = h.heldS[v.Hop]+blockS, course
		}
		if v.Hop%3 == 0 {
			s.Heard(hops[v.Hop].LowHz)
		}
	}
	return h
}

func airband() []Hop { return Plan(Airband, []radio.Info{{RateHz: 2.4e6}}, nil)[0] }

func TestHoldsNeverBreakTheRevisit(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		hops := Plan(Range{118e6, 121e6 + 16e6*r.Float64()}, []radio.Info{{RateHz: 2.4e6}}, nil)[0]
		anywhere := func(count int) []float64 {
			hz := []float64{}
			for range count {
				hz = append(hz, 118e6+19e6*r.Float64())
			}
			return hz
		}
		schedule, settleS := Schedule{Scheduler: Schedulers()[r.IntN(2)], PriorityHz: anywhere(r.IntN(4))}, 0.35*r.Float64()
		s, _ := NewScheduler(hops, schedule, settleS)
		schedule.RevisitS = float64(r.IntN(2)) * (s.passS(settleS) + 8*r.Float64()*r.Float64())
		s, _ = NewScheduler(hops, schedule, settleS)
		endless, periodS := r.IntN(2*len(hops)), 1+5*r.Float64()
		h := hold(hops, s, settleS, anywhere(r.IntN(4)), func(hop int, nowS float64) Demand {
			if hop == endless {
				return Wanted
			}
			return []Demand{NoDemand, Wanted, NoDemand, Undecided, NoDemand}[(hop+int(nowS/periodS))%5]
		})
		if longestS := slices.Max(h.longestS); longestS > s.RevisitS(settleS)+1e-6 || schedule.RevisitS > 0 && s.RevisitS(settleS) != schedule.RevisitS {
			t.Fatalf("the hops waited %.2f s under %+v with a settle time of %.3f s", h.longestS, schedule, settleS)
		}
	}
}

func TestEveryFirstVisitCanHearACallOut(t *testing.T) {
	for _, name := range Schedulers() {
		for _, settleS := range []float64{0.08, safeSettleS} {
			// The guard's hop, one that the bandit likes, and one that it does not.
			for _, wanted := range []int{1, 3, 4} {
				s, _ := NewScheduler(airband(), Schedule{Scheduler: name}, settleS)
				// Each visit from the 30th second on finds a call that has just begun, the worst case.
				var fromS, lastS float64
				calls, short := 0, 0
				hold(airband(), s, settleS, nil, func(hop int, nowS float64) Demand {
					if hop != wanted || nowS < 30 {
						return NoDemand
					}
					if nowS > lastS+0.1 {
						if calls++; fromS > 0 && lastS-fromS < 4-DefaultDwellS {
							short++
						}
						fromS = nowS
					}
					if lastS = nowS; nowS < fromS+4-DefaultDwellS {
						return Wanted
					}
					return NoDemand
				})
				if calls < 50 || short > 0 {
					t.Errorf("%s left hop %d during %d of %d calls, at a settle time of %v s", name, wanted, short, calls, settleS)
				}
			}
		}
	}
}

func TestEndlessCallsShareTheSlack(t *testing.T) {
	s, _ := NewScheduler(airband(), Schedule{}, 0.08)
	h := hold(airband(), s, 0.08, nil, func(hop int, _ float64) Demand {
		if hop == 4 || hop == 7 {
			return Wanted
		}
		return NoDemand
	})
	if min(h.heldS[4], h.heldS[7]) < 120 || h.visits[1] < 3*h.visits[5]/2 {
		t.Errorf("got %+v", h)
	}
}

func TestTheRadioWaitsForAReplyAndForAVerdict(t *testing.T) {
	for _, c := range []struct {
		demand               Demand
		revisitS, forS, want float64
	}{
		{Wanted, 12, 2, 2 + replyS},
		// It could not hear the reply out.
		{Wanted, 8, 2, 2},
		{Undecided, 8, 2, verdictS},
	} {
		s, _ := NewScheduler(airband(), Schedule{RevisitS: c.revisitS}, 0.08)
		fromS := 0.0
		h := hold(airband(), s, 0.08, nil, func(hop int, nowS float64) Demand {
			if hop == 4 && fromS == 0 && nowS > 30 {
				fromS = nowS
			}
			if hop == 4 && fromS > 0 && nowS < fromS+c.forS {
				return c.demand
			}
			return NoDemand
		})
		if got := h.heldS[4]; got < c.want-0.05 || got > c.want+0.05 {
			t.Errorf("%+v: it stayed for %.2f s", c, got)
		}
	}
}

func TestAnAwaitedHopIsVisitedAsAPriorityHopIs(t *testing.T) {
	hops := airband()
	for count, wantS := range map[int]float64{1: 2.1, 2: 2.1, 6: 8} {
		var awaitedHz []float64
		for _, hop := range []int{4, 7, 2, 5, 8, 9}[:count] {
			awaitedHz = append(awaitedHz, hops[hop].CenterHz)
		}
		s, _ := NewScheduler(hops, Schedule{}, 0.05)
		h := hold(hops, s, 0.05, awaitedHz, func(int, float64) Demand { return NoDemand })
		if meanS := 600 / float64(h.visits[4]); meanS > wantS || s.holds.awaiting != (count < 6) {
			t.Errorf("with %d hops awaited, got %+v", count, h)
		}
	}
}
