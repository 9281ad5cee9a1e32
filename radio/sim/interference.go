package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

const (
	defaultHumpHz   = 200e3
	defaultImpulseS = 3e-3
)

// broadcast is wideband FM. Its programme is noise of steady loudness, as
// heavily compressed music nearly is.
type broadcast struct {
	rand      *rand.Rand
	programme biquad
	// The steps are in turns per sample.
	drive, pilotStep, pilotSwing float64
	pilot, turns                 float64
}

func newBroadcast(r *rand.Rand, widthHz, stepS float64) *broadcast {
	// Every frequency scales with the width, from those of a 200 kHz station.
	perHz := widthHz / defaultHumpHz * stepS
	b := &broadcast{rand: r, pilotStep: 19e3 * perHz, pilotSwing: 6.75e3 * perHz}
	corner := 5e3 * perHz
	b.programme.tune(corner, math.Sqrt2/2, 1, 0, 0)
	// The filter passes 2.22·corner of the power of white noise.
	b.drive = 37e3 * perHz / math.Sqrt(2.22*corner)
	return b
}

func (b *broadcast) next() complex128 {
	_, b.pilot = math.Modf(b.pilot + b.pilotStep)
	swing := b.drive*b.programme.filter(b.rand.NormFloat64()) + b.pilotSwing*math.Sin(2*math.Pi*b.pilot)
	_, b.turns = math.Modf(b.turns + swing)
	return turn(b.turns)
}

// impulseNoise makes Impulses, at the full rate.
type impulseNoise struct {
	Impulses
	rand         *rand.Rand
	noise        noise
	scale        []float32
	stepS        float64
	startS, endS float64
}

func newImpulseNoise(i Impulses, noiseDBFS float64, l *subrate, seed uint64) *impulseNoise {
	i.LengthS = cmp.Or(i.LengthS, defaultImpulseS)
	s := &impulseNoise{Impulses: i, rand: newRand(seed), noise: noise(subseed(seed, 0)), scale: make([]float32, len(l.window)), stepS: l.stepS}
	level := float32(amplitude(noiseDBFS + i.LevelDB))
	for j := range s.scale {
		s.scale[j] = level
	}
	s.schedule()
	return s
}

func (s *impulseNoise) schedule() {
	s.startS += s.rand.ExpFloat64() / s.PerS
	s.endS = s.startS + s.LengthS*uniform(s.rand, 0.1, 1)
}

func (s *impulseNoise) modulate(dst []complex64, timeS float64) (nonZero bool) {
	clear(dst)
	for {
		from, to := max(0, math.Ceil((s.startS-timeS)/s.stepS)), math.Ceil((s.endS-timeS)/s.stepS)
		if end := min(to, float64(len(dst))); from < end {
			s.noise.fill(dst[int(from):int(end)], s.scale)
			nonZero = true
		}
		if to > float64(len(dst)) {
			return nonZero
		}
		s.schedule()
	}
}
