package advice

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"sensed/model"
)

func TestKnownAnswers(t *testing.T) {
	for _, c := range []struct {
		name                 string
		got, want, tolerance float64
	}{
		{"handoff delay", Load{PrimaryPerS: 0.2, CallS: 1, SecondaryPerS: 0.1, SessionS: 2}.HandoffDelayS(0.05), 0.22, 1e-12},
		{"reported idle", reportedIdle(0.2), 0.74, 1e-12},
		{"Rayleigh capacity at 15 dB", rayleighCapacity(linkSNR, 0).mean, 3.00, 0.005},
	} {
		if math.Abs(c.got-c.want) > c.tolerance {
			t.Errorf("%s is %v, want %v", c.name, c.got, c.want)
		}
	}
	want := []float64{26_204, 54_472, 110_858, 222_006}
	if samples, total := pacSchedule(16); !slices.Equal(samples, want) || total != 1_742_484 {
		t.Errorf("sixteen arms need %v, in all %v", samples, total)
	}
	if got := schedule(16, 2e6); !slices.Equal(got, want) {
		t.Errorf("a budget that affords the guarantee gives %v", got)
	}
	if got := schedule(16, 3200); !slices.Equal(got, []float64{50, 100, 200, 400}) {
		t.Errorf("a small budget gives %v", got)
	}
}

func TestClasses(t *testing.T) {
	labels := make([]int, 4)
	classify(labels, []model.Point{{0.02, 0}, {0.8, 0.1}, {0.2, 0.9}, {0.9, 0.8}})
	if want := []int{int(TrueIdle), int(FalseAlarm), int(Missed), int(TrueBusy)}; !slices.Equal(labels, want) {
		t.Errorf("got %v", labels)
	}
}

func TestEliminationFindsTheBestCoin(t *testing.T) {
	random, wins := rand.New(rand.NewPCG(1, 2)), 0
	for trial := range 100 {
		var e elimination
		for e.start([]int{0, 1, 2, 3, 4, 5, 6}, schedule(7, 3000)); !e.done(); {
			e.step(func(i int, _ float64) (float64, float64) {
				if r := random.Float64(); r < 0.4 || i == trial%7 && r < 0.6 {
					return 1, 1
				}
				return 0, 1
			})
		}
		if e.arms[0].index == trial%7 {
			wins++
		}
	}
	if wins < 95 {
		t.Errorf("the best won %d of 100", wins)
	}
}

func TestLargerBudgetsProbeMore(t *testing.T) {
	last := 0
	for _, budget := range []float64{300, 5000, 50_000} {
		best := Best(Search{slices.Repeat([]float64{0.2}, 100), budget, 4, 200}.Run(500, 1))
		if best.Probe <= last || best.Probe > best.Sense || best.Regret <= 0 {
			t.Errorf("a budget of %v gives %+v", budget, best)
		}
		last = best.Probe
	}
}
