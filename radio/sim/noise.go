package sim

import "math"

// splitMixGamma is the increment of the SplitMix64 generator.
const splitMixGamma = 0x9e3779b97f4a7c15

// mix is the output function of SplitMix64.
func mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// subseed derives the seed of part n of whatever seed belongs to.
func subseed(seed uint64, n int) uint64 {
	return mix(mix(seed+splitMixGamma) + uint64(n)*splitMixGamma)
}

// noise is a stream of complex Gaussian values with a period of 2^64.
type noise uint64

// Noise is drawn by the Box-Muller transform, from tables of so many radii and phases.
const radiusBits, phaseBits = 12, 10

// radii holds the rms radius in each of equally likely bands. The first, which is the tail, is not used.
var radii, phases = func() (radii [1 << radiusBits]float32, phases [1 << phaseBits]complex64) {
	// This is the integral of the power, which is −ln u for a uniform u.
	integral := func(u float64) float64 { return u - u*math.Log(u) }
	for i, n := 1.0, float64(len(radii)); i < n; i++ {
		radii[int(i)] = float32(math.Sqrt(n * (integral((i+1)/n) - integral(i/n))))
	}
	for i := range phases {
		phases[i] = complex64(turn((float64(i) + 0.5) / float64(len(phases))))
	}
	return radii, phases
}()

// fill gives dst[i] a mean power of scale[i]².
func (n *noise) fill(dst []complex64, scale []float32) {
	state := uint64(*n)
	for i, size := range scale[:len(dst)] {
		state += splitMixGamma
		z := mix(state)
		radius := radii[z>>(64-radiusBits)]
		if radius == 0 {
			// Forty bits carry the tail to a probability of 1e-12.
			radius = float32(math.Sqrt(-math.Log((float64(z>>24) + 0.5) / (1 << 40))))
		}
		dst[i] = scaled(phases[z%(1<<phaseBits)], radius*size)
	}
	*n = noise(state)
}
