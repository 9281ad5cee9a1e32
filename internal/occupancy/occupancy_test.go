package occupancy_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"sensed/detect/event"
	"sensed/internal/occupancy"
)

const dwellS, absenceS = 0.2, 8

func look(busy bool) *event.Tally {
	if busy {
		return &event.Tally{ObservedS: dwellS, BusyS: dwellS}
	}
	return &event.Tally{ObservedS: dwellS}
}

// A scheduler comes six times as often while the channel is busy, which it is for a quarter of the time.
func Example() {
	var visits occupancy.Visits
	var sum occupancy.Sum
	for nowS := 1.0; nowS < 1200; {
		busy := nowS < 300
		sum.Add(visits.Add(nowS, absenceS, look(busy), false))
		if nowS++; !busy {
			nowS += 5
		}
	}
	fmt.Printf("%.2f of the visits, and %.2f of the time\n", sum.BusyS/sum.ObservedS, sum.Estimate().Occupancy)
	// Output: 0.67 of the visits, and 0.25 of the time
}

func TestTheIntervalHoldsTheTruth(t *testing.T) {
	const trials, truth = 400, 0.15
	random, inside, width := rand.New(rand.NewPCG(1, 1)), 0, 0.0
	for range trials {
		var visits occupancy.Visits
		var sum occupancy.Sum
		for visit := range 200 {
			sum.Add(visits.Add(1+3*float64(visit), absenceS, look(random.Float64() < truth), false))
		}
		e := sum.Estimate()
		if width += (e.High - e.Low) / trials; e.Low <= truth && truth <= e.High {
			inside++
		}
	}
	if inside < 0.9*trials || width > 0.11 {
		t.Errorf("%d of %d intervals hold the truth, and they are %.3f wide", inside, trials, width)
	}
}

func TestHeldVisitsStandForTheTimeBetweenThem(t *testing.T) {
	var visits occupancy.Visits
	var sum occupancy.Sum
	for visit := 1.0; visit <= 20; visit++ {
		tally := look(false)
		if visit >= 5 && visit < 10 {
			tally = &event.Tally{State: event.Busy}
		} else if visit == 10 {
			tally = &event.Tally{ObservedS: 6 * dwellS, BusyS: 5 * dwellS}
		}
		sum.Add(visits.Add(3*visit, absenceS, tally, false))
	}
	// The first look has no time before it to stand for.
	if got := sum.Estimate().Occupancy; math.Abs(got-5.0/19) > 0.01 {
		t.Errorf("five busy visits of twenty give %.3f", got)
	}
}

func TestAnOutageIsNotFilledIn(t *testing.T) {
	var visits occupancy.Visits
	visits.Add(1, absenceS, look(true), false)
	if got := visits.Add(1000, absenceS, look(true), false); got.UnseenS != absenceS {
		t.Errorf("a look stands for %.0f s", got.UnseenS)
	}
}

// The channel is busy at random, and each busy visit is followed by a hold, which lengthens the next gap.
func TestAHoldAddsNothingToTheWeightOfItsVisit(t *testing.T) {
	const truth = 0.3
	random := rand.New(rand.NewPCG(2, 2))
	var visits occupancy.Visits
	var sum occupancy.Sum
	for nowS := 1.0; nowS < 200_000; nowS += 3 {
		busy := random.Float64() < truth
		if sum.Add(visits.Add(nowS, absenceS, look(busy), false)); busy {
			nowS += 3
		}
	}
	// Half of each gap would give 0.38.
	if got := sum.Estimate().Occupancy; math.Abs(got-truth) > 0.01 {
		t.Errorf("got %.3f", got)
	}
}
