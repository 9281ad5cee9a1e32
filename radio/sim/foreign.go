package sim

import (
	"math"
	"math/rand/v2"
)

const (
	pilotHz = 19e3
	// pagerPreambleBits is the length of POCSAG's run of reversals.
	pagerPreambleBits = 576
)

// fm swings a carrier by swing turns per sample at an audio value of 1.
type fm struct {
	audio        audio
	swing, turns float64
}

//go:norace
func (f *fm) next() complex128 {
	f.turns = fraction(f.turns + f.swing*f.audio.next())
	return turn(f.turns)
}

// multiplex is the baseband of a broadcast FM station.
type multiplex struct {
	sum, difference audio
	gain            float64
	seed            uint64
	pauseS, stepS   float64
	// The programme is made once in every hold samples, and interpolated.
	hold, tick int
	from, to   [2]float64
	// pilot is 0 for mono.
	pilot, pilotStep complex128
}

func newMultiplex(r *rand.Rand, c *trajectory, stepS float64) *multiplex {
	m := &multiplex{seed: r.Uint64(), pauseS: c.PauseS, stepS: stepS, hold: max(int(1/(minNarrowRateHz*stepS)), 1), gain: 1}
	audioStepS := stepS * float64(m.hold)
	if c.Music {
		m.sum, m.gain = newLowPassNoise(r, uniform(r, 1500, 6000)*audioStepS), 0.4
	} else {
		talker := randomTalker(r)
		talker.LowHz, talker.HighHz = 80, uniform(r, 4000, 9000)
		m.sum = newSpeech(r, talker, uniform(r, -2, 4), audioStepS)
	}
	m.difference = newLowPassNoise(r, 3000*audioStepS)
	if c.Stereo {
		m.pilot, m.pilotStep = 1, turn(pilotHz*stepS)
	}
	return m
}

// loudness falls to 0 in the pauses.
func (m *multiplex) loudness() float64 {
	if m.pauseS == 0 {
		return 1
	}
	periods := float64(m.tick) * m.stepS / (4 * m.pauseS)
	lengthS := m.pauseS * (0.5 + 0.5*hashUniform(m.seed, int(periods)))
	return raisedCosine((math.Abs(fraction(periods)-0.5)*4*m.pauseS - lengthS/2) / 0.02)
}

//go:norace
func (m *multiplex) next() float64 {
	phase := m.tick % m.hold
	if phase == 0 {
		sum := min(max(m.gain*m.sum.next(), -1), 1) * m.loudness()
		m.from, m.to = m.to, [2]float64{sum, 0.3 * math.Abs(sum) * m.difference.next()}
	}
	m.tick++
	part := float64(phase) / float64(m.hold)
	sum := m.from[0] + part*(m.to[0]-m.from[0])
	if m.pilot == 0 {
		return sum
	}
	// The pilot takes 9% of the deviation, and the difference rides on twice its frequency.
	m.pilot *= m.pilotStep
	return 0.8*sum + 0.09*imag(m.pilot) + (m.from[1]+part*(m.to[1]-m.from[1]))*imag(m.pilot*m.pilot)
}

// symbols is the baseband of FSK: a preamble of reversals, then random data.
type symbols struct {
	rand                *rand.Rand
	filter              biquad
	step, within, value float64
	levels, preamble    int
}

func newSymbols(r *rand.Rand, c *trajectory, stepS float64) *symbols {
	s := &symbols{rand: r, step: c.ModulationHz * stepS, value: 1, levels: 2, preamble: 16 + r.IntN(48)}
	bandwidth := uniform(r, 0.35, 0.6)
	if c.Kind == Pager {
		s.preamble, bandwidth = pagerPreambleBits, uniform(r, 1, 2.5)
	}
	if c.FourLevel {
		s.levels = 4
	}
	// A Q of 0.58 is a Bessel filter, which is nearly Gaussian.
	s.filter.tune(min(bandwidth*s.step, 0.4), 0.58, 1, 0, 0)
	return s
}

//go:norace
func (s *symbols) next() float64 {
	if s.within += s.step; s.within >= 1 {
		s.within = fraction(s.within)
		if s.preamble > 0 {
			s.preamble, s.value = s.preamble-1, -s.value
		} else {
			s.value = 2*float64(s.rand.IntN(s.levels))/float64(s.levels-1) - 1
		}
	}
	return s.filter.filter(s.value)
}

// pulses is a sensor's word, sent again and again: a long pulse for a one, a
// short pulse for a zero, and a gap between words.
type pulses struct {
	chips         []bool
	step, at, off float64
	filter        biquad
}

func newPulses(r *rand.Rand, step, depth float64) *pulses {
	p := &pulses{step: step, off: 1 - depth}
	for range 24 + r.IntN(60) {
		p.chips = append(p.chips, true, r.IntN(2) == 0, false)
	}
	p.chips = append(p.chips, make([]bool, 4+r.IntN(28))...)
	p.filter.tune(min(2*step, 0.4), 0.58, 1, 0, 0)
	return p
}

//go:norace
func (p *pulses) next() complex128 {
	level := p.off
	if p.chips[int(p.at)%len(p.chips)] {
		level = 1
	}
	p.at += p.step
	return complex(p.filter.filter(level), 0)
}
