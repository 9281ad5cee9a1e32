package eval

import (
	"math"
	"testing"
)

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

// Each bound is a share from which the count lies 1.96 deviations away.
func TestWilsonBoundsSolveTheScoreTest(t *testing.T) {
	for _, s := range []Share{{1, 10}, {81, 263}, {999, 1000}} {
		e := s.Wilson()
		score := func(p float64) float64 { return (e.Value - p) / math.Sqrt(p*(1-p)/float64(s.Trials)) }
		near(t, "the score at the lower bound", score(e.Low), 1.959964, 1e-5)
		near(t, "the score at the upper bound", score(e.High), -1.959964, 1e-5)
	}
	near(t, "the upper bound of 0 in 20", Share{0, 20}.Wilson().High, 3.841459/23.841459, 1e-6)
}

func TestRateBoundsLeaveExactPoissonTails(t *testing.T) {
	const hours = 5
	atMost := func(n int, mean float64) (sum float64) {
		for k, term := 0, math.Exp(-mean); k <= n; k++ {
			sum, term = sum+term, term*mean/float64(k+1)
		}
		return sum
	}
	for _, n := range []int{0, 1, 7, 300} {
		e := Rate(n, hours)
		near(t, "the rate", e.Value, float64(n)/hours, 0)
		near(t, "the tail at the upper bound", atMost(n, e.High*hours), 0.025, 1e-6)
		if n > 0 {
			near(t, "the tail at the lower bound", 1-atMost(n-1, e.Low*hours), 0.025, 1e-6)
		}
	}
}

func TestCrossing(t *testing.T) {
	cross := func(hits ...int) Estimate {
		var shares []Share
		for _, n := range hits {
			shares = append(shares, Share{n, 100})
		}
		return Crossing([]float64{20, 22, 24, 26}, shares, 0.9)
	}
	e := cross(10, 80, 100, 100)
	near(t, "the crossing", e.Value, 23, 1e-9)
	if !(e.Low < 23 && e.High > 23) {
		t.Errorf("the interval is %+v", e)
	}
	near(t, "the crossing after a lucky level", cross(10, 92, 68, 100).Value, 25, 1e-9)
	if never, always := cross(0, 10, 50, 80), cross(95, 100, 100, 100); !math.IsNaN(never.Value) || !math.IsNaN(always.Value) {
		t.Errorf("crossings outside the levels are %v and %v", never, always)
	}
}

func TestClosedForms(t *testing.T) {
	d := IdealEnergy{Samples: 1000}
	threshold := d.Threshold(0.1, 0)
	near(t, "the threshold", threshold, 1.04053, 1e-5)
	near(t, "Pf", d.Exceeds(threshold, 0), 0.1, 1e-9)
	near(t, "Pd", d.Exceeds(threshold, 0.1), 0.956, 1e-3)
	near(t, "Pd at its own threshold", d.Exceeds(d.Threshold(0.9, 0.1), 0.1), 0.9, 1e-9)
	near(t, "the throughput", Link{IdleShare: 0.8, FrameS: 10, SNR: 100}.Throughput(1, 0.1), 4.3145, 1e-4)
}
