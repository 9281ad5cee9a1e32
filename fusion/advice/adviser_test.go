package advice

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// air feeds an adviser in steps of 0.1 s.
type air struct {
	*Adviser
	timeS        float64
	observations []Observation
}

func newAir(lowHz float64, count int) *air {
	plan := &band.Plan{}
	for i := range count {
		plan.Channels = append(plan.Channels, band.Channel{FrequencyHz: math.Round(lowHz + float64(i)*band.NarrowHz)})
	}
	return &air{Adviser: NewAdviser(plan), observations: make([]Observation, count)}
}

func heard(state event.State, level float64) Observation {
	switch state {
	case event.Idle:
		return Observation{State: state, ObservedS: 0.1, LevelS: 0.1 * level}
	case event.Busy:
		return Observation{State: state, ObservedS: 0.1, LocalBusyS: 0.1, BusyS: 0.1, LevelS: level}
	}
	return Observation{}
}

func quiet(int) Observation { return heard(event.Idle, 1) }

func (a *air) play(seconds float64, hear func(i int) Observation) (changes int) {
	for range int(math.Round(seconds * 10)) {
		for i := range a.observations {
			a.observations[i] = hear(i)
		}
		if a.timeS += 0.1; a.Observe(a.timeS, a.observations) {
			changes++
		}
	}
	return changes
}

func TestBarredChannelsAreNeverOffered(t *testing.T) {
	offers := 0
	rapid.Check(t, func(t *rapid.T) {
		const count = 60
		a := newAir(rapid.SampledFrom([]float64{121.3e6, 122.9e6}).Draw(t, "low"), count)
		channels, place := a.plan.Channels, rapid.IntRange(0, count-1)
		for _, i := range rapid.SliceOfN(place, 0, 5).Draw(t, "listed") {
			channels[i].Listed = true
		}
		a.Adviser = NewAdviser(a.plan)
		a.BudgetS = 2
		states, usedHz := slices.Repeat([]event.State{event.Idle}, count), []float64{}
		for range 40 {
			i := place.Draw(t, "channel")
			if len(a.offers) > 0 && rapid.Bool().Draw(t, "near an offer") {
				i = min(max(rapid.SampledFrom(a.offers).Draw(t, "offer")+rapid.IntRange(-1, 1).Draw(t, "beside"), 0), count-1)
			}
			if states[i] = event.State(rapid.IntRange(0, 2).Draw(t, "state")); states[i] == event.Busy {
				usedHz = append(usedHz, channels[i].FrequencyHz)
			}
			a.play(float64(rapid.IntRange(1, 8).Draw(t, "steps"))/10, func(i int) Observation { return heard(states[i], 1) })
			for _, c := range a.Advice().Candidates {
				offers++
				near := func(hz float64) bool { return math.Abs(hz-c.FrequencyHz) <= 12.5e3 }
				if c.Listed || states[a.plan.Nearest(c.FrequencyHz)] != event.Idle || slices.ContainsFunc(usedHz, near) ||
					c.FrequencyHz >= 121.4e6 && c.FrequencyHz <= 121.6e6 || near(123.1e6) {
					t.Fatalf("%+v is offered", c)
				}
			}
		}
	})
	if offers == 0 {
		t.Error("nothing was ever offered")
	}
}

func TestAdviceIsSteadyInNoiseAndLeavesAWorseChannel(t *testing.T) {
	a, random := newAir(127e6, 100), rand.New(rand.NewPCG(1, 1))
	noise := func(int) Observation { return heard(event.Idle, 1+0.15*random.NormFloat64()) }
	if changes := a.play(300, noise); changes != 1 || len(a.offers) != 1+Backups {
		t.Fatalf("%d changes ended in %v", changes, a.offers)
	}
	noisy := a.offers[0]
	changes := a.play(40, func(i int) Observation {
		if i == noisy {
			return heard(event.Idle, 3)
		}
		return noise(i)
	})
	if changes != 1 || slices.Contains(a.offers, noisy) {
		t.Errorf("%d changes ended in %v, with %d noisy", changes, a.offers, noisy)
	}
	crowded := a.offers[0]
	a.SetUsers(crowded, 1)
	if a.play(40, noise); a.offers[0] == crowded {
		t.Error("a channel with a user is preferred to empty ones")
	}
}

func TestTheFirstBackupTakesOverAtOnce(t *testing.T) {
	a := newAir(127e6, 100)
	a.play(3, quiet)
	was := slices.Clone(a.offers)
	a.play(0.1, func(i int) Observation {
		if i == was[0] {
			return heard(event.Busy, 1)
		}
		return quiet(i)
	})
	if by, disturbed := a.Disturbed(was[0]); !disturbed || by != was[0] || !slices.Equal(a.offers[:Backups], was[1:]) {
		t.Errorf("%v became %v", was, a.offers)
	}
}

func TestANewPlanKeepsOffersAndUsedChannels(t *testing.T) {
	a := newAir(127e6, 30)
	a.play(0.1, func(int) Observation { return heard(event.Busy, 1) })
	wider := newAir(127e6-25e3, 90)
	wider.Adviser, wider.timeS = a.Replan(wider.plan), a.timeS
	wider.play(3, quiet)
	if used := wider.Advice().Bars[Used]; used != 30 || len(wider.offers) == 0 {
		t.Fatalf("%d channels are used, and %v offered", used, wider.offers)
	}
	if wider.Adviser = wider.Replan(wider.plan); wider.play(0.1, quiet) != 0 {
		t.Error("the offers changed with the plan")
	}
	if a.Adviser, a.timeS = wider.Replan(a.plan), wider.timeS; a.play(0.1, quiet) != 1 || len(a.offers) > 0 {
		t.Errorf("losing the offers leaves %v, or is not reported", a.offers)
	}
}

func TestHoppingKeepsAdviceUntilVisitsStop(t *testing.T) {
	a := newAir(127e6, 90)
	a.RevisitS = 3
	hidden := -1
	hop := func(i int) Observation {
		if batch := int(math.Round(a.timeS*10)) % 30; batch/10 != i/30 || batch%10 > 1 || i == hidden {
			return Observation{}
		}
		return quiet(i)
	}
	if changes := a.play(60, hop); changes != 1 || len(a.offers) != 1+Backups {
		t.Fatalf("%d changes ended in %v", changes, a.offers)
	}
	hidden = a.offers[1]
	if a.play(3, hop); slices.Contains(a.offers, hidden) {
		t.Error("a channel that its visit found unknown is offered")
	}
	if a.play(4.6, func(int) Observation { return Observation{} }); len(a.offers) > 0 {
		t.Errorf("%v are offered with no visits", a.offers)
	}
}

func BenchmarkOneSecondOfTheAirband(b *testing.B) {
	a, random := newAir(band.LowHz, band.Count), rand.New(rand.NewPCG(1, 1))
	levels := make([]float64, band.Count)
	for i := range levels {
		levels[i] = 1 + 0.05*random.NormFloat64()
	}
	hear := func(i int) Observation { return heard(event.Idle, levels[i]) }
	a.play(10, hear)
	b.ReportAllocs()
	for b.Loop() {
		a.play(1, hear)
	}
}

func BenchmarkChoosingTheCounts(b *testing.B) {
	a := newAir(band.LowHz, band.Count)
	a.play(3, quiet)
	a.sensed = a.extend(a.sensed[:0], a.ranked, mostSensed)
	for b.Loop() {
		clear(a.probe.counts)
		a.cardinality()
	}
}
