package rtltcp

import (
	"math/rand/v2"
	"testing"

	"sensed/dsp/iq"
	"sensed/radio/sim"
)

// firstSlip plays a scene in blocks of 16 ms, less one byte at slipS, and returns when a slip is first reported, or -1.
func firstSlip(t *testing.T, scene sim.Scene, slipS float64) (foundS float64) {
	source, err := sim.New(scene)
	if err != nil {
		t.Fatal(err)
	}
	var d slipDetector
	for buf := make([]byte, 2*int(0.016*scene.RateHz)); ; {
		block, err := source.Read(t.Context(), buf)
		if err != nil {
			return -1
		}
		nowS, data := float64(block.End())/scene.RateHz, block.Data
		if nowS > slipS {
			data = data[1 : len(data)-1]
		}
		if d.slipped(data, scene.RateHz) {
			return nowS
		}
	}
}

func TestASlipShowsWithTheFirstCall(t *testing.T) {
	for _, c := range []struct{ offsetHz, cn0DBHz, withinS float64 }{{300e3, 60, 0.04}, {-600e3, 55, 0.04}, {900e3, 50, 0.1}, {-450e3, 46, 0.5}, {100e3, 65, 0.04}, {-120e3, 54, 0.1}} {
		scene := sim.Scene{Seed: 1, CenterHz: 127e6, RateHz: 2.4e6, DurationS: 1, Signals: []sim.Signal{{FrequencyHz: 127e6 + c.offsetHz, StartS: 0.3, CN0DBHz: c.cn0DBHz}}}
		if foundS := firstSlip(t, scene, 0.1); foundS < 0.3 || foundS > 0.3+c.withinS {
			t.Errorf("%+v: found at %.3f s", c, foundS)
		}
	}
}

func TestNoFaultOfTheReceiverPassesForASlip(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(60) {
		scene := sim.Site(500+seed, sim.SiteOptions{RateHz: 250e3, DurationS: 3, LeastCN0DBHz: 50, CallsPerS: 2, Clutter: 1})
		// Near DC, a delay of one sample and a phase error look most alike.
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: scene.CenterHz + 8e3*random.NormFloat64(), StartS: 1, CN0DBHz: 68})
		scene.Format = iq.CU8
		if foundS := firstSlip(t, scene, 9); foundS >= 0 {
			t.Errorf("site %d: a slip was found at %.3f s", seed, foundS)
		}
	}
}
