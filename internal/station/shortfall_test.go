package station

import (
	"math/rand/v2"
	"sensed/detect/event"
	"testing"
	"time"
)

func TestShortfallCountsLossAndNotDelay(t *testing.T) {
	for name, c := range map[string]struct {
		// streamS is how far the stream has got by the clock's time.
		streamS          func(nowS float64) float64
		lostS, regainedS float64
	}{
		"a slow crystal":          {func(s float64) float64 { return s * (1 - 150e-6) }, 0, 0},
		"a fast crystal":          {func(s float64) float64 { return s * (1 + 150e-6) }, 0, 0},
		"half is lost":            {func(s float64) float64 { return s / 2 }, 299, 0},
		"one in 200 is lost":      {func(s float64) float64 { return s * 0.995 }, 2.8, 0},
		"a stall that is made up": {func(s float64) float64 { return s - map[bool]float64{true: s - 100}[s > 100 && s < 101.2] }, 0, 0},
		"a loss reported late":    {func(s float64) float64 { return s - map[bool]float64{true: 3}[s > 100 && s < 200] }, 3, 3},
	} {
		var s shortfall
		var lost, regained time.Duration
		random := rand.New(rand.NewPCG(1, 1))
		for nowS := 0.0; nowS < 600; nowS += 0.016 {
			l, r := s.arrived(event.Duration(nowS+0.02*random.ExpFloat64()), c.streamS(nowS))
			lost, regained = lost+l, regained+r
		}
		near(t, name+": the loss", lost.Seconds(), c.lostS, 0.05*c.lostS)
		near(t, name+": the time regained", regained.Seconds(), c.regainedS, 0.1)
	}
}
