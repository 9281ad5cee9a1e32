package sim

import (
	"math"
	"math/rand/v2"
)

// newWaveform returns the envelope of a modulated kind.
func (c *trajectory) newWaveform(r *rand.Rand, stepS float64) waveform {
	swing := c.DeviationHz * stepS
	switch c.Kind {
	case SwitchingSupply, MainsLines:
		return newRipple(r, c.ModulationHz*stepS, c.Depth, swing)
	case RCOscillator:
		return &fm{audio: newLowPassNoise(r, c.ModulationHz*stepS), swing: swing}
	case VideoLines:
		return newRaster(r, c.ModulationHz, c.Depth, stepS)
	case BroadcastFM:
		return &fm{audio: newMultiplex(r, c, stepS), swing: swing}
	case Pager, GFSK:
		return &fm{audio: newSymbols(r, c, stepS), swing: swing}
	case OOK:
		return newPulses(r, c.ModulationHz*stepS, c.Depth)
	case NarrowFM:
		return &fm{audio: newSpeech(r, randomTalker(r), uniform(r, 0, 6), stepS), swing: swing}
	case OutsideCall:
		return &am{newSpeech(r, randomTalker(r), 0, stepS), c.Depth}
	}
	return bare{}
}

// cycle is one period of a waveform, with its first value repeated at the end.
type cycle [257]float64

// at takes a phase from 0 to under 1.
func (c *cycle) at(turns float64) float64 {
	x := turns * float64(len(c)-1)
	i := int(x)
	return c[i] + (x-float64(i))*(c[i+1]-c[i])
}

// ripple is AM and FM by one periodic wave, from a sine to the sawtooth of a rectifier.
type ripple struct {
	shape              cycle
	step, depth, swing float64
	within, turns      float64
}

func newRipple(r *rand.Rand, step, depth, swing float64) *ripple {
	p := &ripple{step: step, depth: depth, swing: swing, within: r.Float64()}
	slope, peak := uniform(r, 0.7, 3), 0.0
	for harmonic := 1.0; harmonic <= 5; harmonic++ {
		size, phase := math.Pow(harmonic, -slope), r.Float64()
		for i := range p.shape {
			p.shape[i] += size * math.Sin(2*math.Pi*(harmonic*float64(i)/float64(len(p.shape)-1)+phase))
		}
	}
	for _, v := range p.shape {
		peak = max(peak, math.Abs(v))
	}
	for i := range p.shape {
		p.shape[i] /= peak
	}
	return p
}

//go:norace
func (p *ripple) next() complex128 {
	p.within = fraction(p.within + p.step)
	v := p.shape.at(p.within)
	if p.swing == 0 {
		return complex(1+p.depth*v, 0)
	}
	p.turns = fraction(p.turns + p.swing*v)
	return turn(p.turns) * complex(1+p.depth*v, 0)
}

// fraction returns the part of x above the whole number below it.
func fraction(x float64) float64 { return x - math.Floor(x) }

// lowPassNoise is Gaussian, with an rms of 1.
type lowPassNoise struct {
	rand   *rand.Rand
	filter biquad
	gain   float64
}

// newLowPassNoise takes the corner in turns per sample.
func newLowPassNoise(r *rand.Rand, corner float64) *lowPassNoise {
	corner = min(corner, 0.2)
	// The filter passes 2.22·corner of the power of white noise.
	n := &lowPassNoise{rand: r, gain: 1 / math.Sqrt(2.22*corner)}
	n.filter.tune(corner, math.Sqrt2/2, 1, 0, 0)
	return n
}

func (n *lowPassNoise) next() float64 { return n.gain * n.filter.filter(n.rand.NormFloat64()) }

// raster is a harmonic of a display's line rate. Its amplitude follows the
// picture from top to bottom, and drops while the beam returns.
type raster struct {
	rand *rand.Rand
	// rows holds the amplitude of each horizontal band of the picture.
	rows                  []float64
	step, depth, blanking float64
	// cut and motion are the chance in each frame of a new picture, and of a new band.
	cut, motion     float64
	within, smooth  float64
	amplitude, mean float64
}

func newRaster(r *rand.Rand, frameHz, depth, stepS float64) *raster {
	v := &raster{
		rand: r, rows: make([]float64, 2+r.IntN(14)), step: frameHz * stepS, depth: depth, within: r.Float64(),
		blanking: uniform(r, 0.03, 0.09), cut: logUniform(r, 0.05, 2) / frameHz, motion: logUniform(r, 0.005, 1),
		smooth: 1 - math.Exp(-2*math.Pi*30*frameHz*stepS),
	}
	v.repaint()
	return v
}

func (v *raster) repaint() {
	v.mean = 1 + 0.3*v.depth*uniform(v.rand, -1, 1)
	for i := range v.rows {
		v.rows[i] = 1 + v.depth*uniform(v.rand, -1, 1)
	}
}

//go:norace
func (v *raster) next() complex128 {
	if v.within += v.step; v.within >= 1 {
		v.within = fraction(v.within)
		if v.rand.Float64() < v.cut {
			v.repaint()
		} else if v.rand.Float64() < v.motion {
			v.rows[v.rand.IntN(len(v.rows))] = 1 + v.depth*uniform(v.rand, -1, 1)
		}
	}
	target := 0.0
	if v.within > v.blanking {
		target = v.mean * v.rows[int(v.within*float64(len(v.rows)))]
	}
	v.amplitude += v.smooth * (target - v.amplitude)
	return complex(v.amplitude, 0)
}
