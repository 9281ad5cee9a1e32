package classify

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/stat"

	"sensed/dsp"
	"sensed/dsp/psd"
)

// A Meter takes blocks of MeterSamples, and fits AR models of MeterOrder.
const MeterSamples, MeterOrder = 256, 8

// Meter tests a channel's power against noise with one spectrum estimator. The channel is the middle half of narrowband
// IQ, which is scaled so that noise has unit power.
type Meter struct {
	estimator psd.Estimator
	spectrum  [MeterSamples]float64
	noise     noiseFit
}

// noiseFit is the gamma distribution that one block's reading follows in noise.
type noiseFit struct{ mean, looks float64 }

// noiseFits fits each method once in a process, when it is first used.
var noiseFits = func() map[string]func() (noiseFit, error) {
	fits := map[string]func() (noiseFit, error){}
	for _, method := range psd.Methods() {
		fits[method] = sync.OnceValues(func() (noiseFit, error) { return fitNoise(method) })
	}
	return fits
}()

// NewMeter returns a calibrated Meter for one of psd.Methods.
func NewMeter(method string) (*Meter, error) {
	m, err := newRawMeter(method)
	if err != nil {
		return nil, err
	}
	m.noise, err = noiseFits[method]()
	return m, err
}

func newRawMeter(method string) (*Meter, error) {
	estimator, err := psd.New(method, psd.Options{Samples: MeterSamples, Order: MeterOrder, RateHz: 1})
	return &Meter{estimator: estimator}, err
}

// Sigmas returns the evidence for a signal in the last whole blocks of x, as the value that a standard Gaussian exceeds
// with the same probability. Blocks that the estimator refuses are left out.
func (m *Meter) Sigmas(x []complex64) float64 {
	sum, blocks := 0.0, 0.0
	for x = x[len(x)%MeterSamples:]; len(x) > 0; x = x[MeterSamples:] {
		if level, err := m.read(x[:MeterSamples]); err == nil {
			sum, blocks = sum+level, blocks+1
		}
	}
	if blocks == 0 {
		return 0
	}
	return dsp.Sigmas(sum/blocks/m.noise.mean, blocks*m.noise.looks)
}

// read returns one block's mean density in the channel.
func (m *Meter) read(block []complex64) (float64, error) {
	err := m.estimator.Estimate(m.spectrum[:], block)
	return stat.Mean(m.spectrum[MeterSamples/4:3*MeterSamples/4], nil), err
}

// fitNoise estimates the mean and variance of a method's readings of seeded noise. It uses the periodogram, whose mean
// and variance are known exactly, as a control variate, so few blocks are enough.
func fitNoise(method string) (noiseFit, error) {
	const blocks, seed, knownVariance = 3000, 0xca11b, 2.0 / MeterSamples
	var readings [2][blocks]float64
	for i, name := range [...]string{psd.Periodogram, method} {
		m, err := newRawMeter(name)
		if err != nil {
			return noiseFit{}, err
		}
		rng, block := rand.New(rand.NewPCG(seed, seed)), make([]complex64, MeterSamples)
		for b := range blocks {
			for n := range block {
				block[n] = complex64(complex(rng.NormFloat64()/math.Sqrt2, rng.NormFloat64()/math.Sqrt2))
			}
			if readings[i][b], err = m.read(block); err != nil {
				return noiseFit{}, err
			}
		}
	}
	known, own := readings[0][:], readings[1][:]
	intercept, slope := stat.LinearRegression(known, own, nil, false)
	mean := intercept + slope
	variance := stat.Variance(own, nil) + slope*slope*(knownVariance-stat.Variance(known, nil))
	return noiseFit{mean, mean * mean / variance}, nil
}
