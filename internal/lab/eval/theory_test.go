package eval

import "testing"

func TestSoftFusionKnownAnswer(t *testing.T) {
	threshold, pd := IdealEnergy{Samples: 1000}.Fuse([]float64{0.02, 0.05, 0.1}, 0.1)
	near(t, "the threshold", threshold, 1.02708, 1e-5)
	near(t, "Pd", pd, 0.983, 1e-3)
}
