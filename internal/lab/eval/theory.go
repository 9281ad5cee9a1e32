package eval

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"sensed/dsp"
)

// IdealEnergy is the textbook energy detector of Eappen, Shankar and Nilavalan
// (2021): the mean power of Samples complex Gaussian samples against a threshold,
// with the noise power known exactly. Thresholds are in units of that power.
type IdealEnergy struct{ Samples float64 }

// Exceeds returns the chance of passing threshold at a linear SNR: Pf at 0, otherwise Pd.
func (d IdealEnergy) Exceeds(threshold, snr float64) float64 {
	return math.Erfc((threshold/(1+snr)-1)*math.Sqrt(d.Samples/2)) / 2
}

// Threshold is the inverse of Exceeds.
func (d IdealEnergy) Threshold(chance, snr float64) float64 {
	return (1 + snr) * (1 + mathext.NormalQuantile(1-chance)/math.Sqrt(d.Samples))
}

// Uncertain returns Pd at the chance pf of a false alarm, if the noise is known only to within uncertaintyDB either way.
// The threshold has to allow for the most noise, and the signal may come with the least.
func (d IdealEnergy) Uncertain(pf, snr, uncertaintyDB float64) float64 {
	most := dsp.FromDB(uncertaintyDB)
	return d.Exceeds(most*d.Threshold(pf, 0), snr+1/most-1)
}

// WallSNR is the SNR under which no number of samples lets an energy detector with that uncertainty find a signal.
func WallSNR(uncertaintyDB float64) float64 {
	return dsp.FromDB(uncertaintyDB) - dsp.FromDB(-uncertaintyDB)
}

// Link is a secondary user that senses at the start of each frame and uses the
// rest of it if the channel seems idle.
type Link struct {
	// IdleShare is the chance that the channel is idle.
	IdleShare float64
	FrameS    float64
	// SNR is the link's own, as a plain ratio.
	SNR float64
}

// Throughput returns the link's opportunistic throughput in bit/s/Hz, given the chance pf of a false alarm.
func (l Link) Throughput(sensingS, pf float64) float64 {
	return l.IdleShare * (1 - sensingS/l.FrameS) * (1 - pf) * math.Log2(1+l.SNR)
}

// Fuse returns the threshold that gives pf, and Pd there, when the energies of
// several such detectors are added with weights in proportion to their known SNRs.
func (d IdealEnergy) Fuse(snrs []float64, pf float64) (threshold, pd float64) {
	var sum, idleVariance, mean, variance float64
	for _, snr := range snrs {
		sum += snr
	}
	for _, snr := range snrs {
		weight := snr / sum
		idleVariance += weight * weight / d.Samples
		mean += weight * (1 + snr)
		variance += weight * weight * (1 + snr) * (1 + snr) / d.Samples
	}
	threshold = 1 - mathext.NormalQuantile(pf)*math.Sqrt(idleVariance)
	return threshold, math.Erfc((threshold-mean)/math.Sqrt(2*variance)) / 2
}
