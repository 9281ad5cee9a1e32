package sim

import (
	"cmp"
	"math"
	"math/rand/v2"
)

// Beacon is the audio of an ELT. A field left 0 is drawn from the seed.
type Beacon struct {
	LowHz      float64 `toml:"low_hz"`
	HighHz     float64 `toml:"high_hz"`
	SweepsPerS float64 `toml:"sweeps_per_s"`
	Upward     bool    `toml:"upward"`
	// Curved sweeps as a capacitor discharges, fast at first, and not in a line.
	Curved bool `toml:"curved"`
	// Duty, if set, makes the tone rectangular and high for this share of each
	// cycle. Otherwise it is a sine.
	Duty float64 `toml:"duty"`
}

// sweep is a beacon's tone: by default down by at least 700 Hz within 1,600 to
// 300 Hz, two to four times a second.
type sweep struct {
	Beacon
	stepS, within, turns float64
	edges                biquad
}

func newSweep(r *rand.Rand, b Beacon, stepS float64) *sweep {
	b.SweepsPerS = cmp.Or(b.SweepsPerS, uniform(r, 2, 4))
	b.HighHz = cmp.Or(b.HighHz, uniform(r, 1300, 1600))
	b.LowHz = cmp.Or(b.LowHz, uniform(r, 300, 600))
	s := &sweep{Beacon: b, stepS: stepS}
	// The modulator rounds the edges, which keeps the harmonics within the channel.
	s.edges.tune(min(4000*stepS, 0.4), 0.58, 1, 0, 0)
	return s
}

func (s *sweep) next() float64 {
	_, s.within = math.Modf(s.within + s.SweepsPerS*s.stepS)
	fallen := s.within
	if s.Curved {
		fallen *= 1.7 - 0.7*fallen
	}
	if s.Upward {
		fallen = 1 - fallen
	}
	step := (s.HighHz + (s.LowHz-s.HighHz)*fallen) * s.stepS
	_, s.turns = math.Modf(s.turns + step)
	if s.Duty == 0 {
		return math.Sin(2 * math.Pi * s.turns)
	}
	// Each edge takes one sample, so that it falls between samples without jitter.
	high := min(max((s.Duty/2-math.Abs(s.turns-0.5))/step+0.5, 0), 1)
	// The mean is taken out to leave the carrier its level, and the trough is -1.
	return s.edges.filter(high/s.Duty - 1)
}
