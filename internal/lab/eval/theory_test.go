package eval

import "testing"

func TestSoftFusionKnownAnswer(t *testing.T) {
	threshold, pd := IdealEnergy{Samples: 1000}.Fuse([]float64{0.02, 0.05, 0.1}, 0.1)
	near(t, "the threshold", threshold, 1.02708, 1e-5)
	near(t, "Pd", pd, 0.983, 1e-3)
}

func TestNoiseUncertaintySetsAWall(t *testing.T) {
	near(t, "Pd with known noise", IdealEnergy{Samples: 1000}.Uncertain(0.1, 0.1, 0), 0.956, 1e-3)
	// 1 dB either way is 1.2589 and 0.7943 of the noise.
	near(t, "the wall", WallSNR(1), 0.4646, 1e-4)
	patient := IdealEnergy{Samples: 1e12}
	near(t, "Pd just under it", patient.Uncertain(0.1, 0.46, 1), 0, 1e-9)
	near(t, "Pd just over it", patient.Uncertain(0.1, 0.47, 1), 1, 1e-9)
}
