package train

import (
	"math"
	"math/rand/v2"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	// firstSeed is the least seed of any scene made here. Tests and evaluation keep below it.
	firstSeed = 1_000_000
	// sceneSamples makes every scene cost about the same.
	sceneSamples = 50e6
)

// ratesHz are common rates, whose bins differ in width.
var ratesHz = []float64{2.4e6, 250e3, 1.024e6, 2.048e6, 600e3, 1.8e6, 1.4e6}

// author draws a scene.
type author struct {
	*rand.Rand
	scene sim.Scene
	// gridHz is the spacing of channels.
	gridHz float64
}

func (a *author) between(low, high float64) float64 { return low + (high-low)*a.Float64() }
func (a *author) chance(p float64) bool             { return a.Float64() < p }

// spread is uniform in the logarithm.
func (a *author) spread(low, high float64) float64 { return low * math.Pow(high/low, a.Float64()) }

// newAuthor starts on the ith scene of a stream, with a receiver that hears only noise.
func newAuthor(seed, stream uint64, i int) *author {
	a := &author{Rand: rand.New(rand.NewPCG(seed, stream<<32+uint64(i))), gridHz: band.NarrowHz}
	rateHz := ratesHz[i%len(ratesHz)]
	a.scene = sim.Scene{
		Seed: firstSeed + a.Uint64()>>1, CenterHz: math.Round(a.between(120e6, 135e6)/1e3) * 1e3,
		RateHz: rateHz, DurationS: sceneSamples / rateHz, Format: iq.CU8, NoiseDBFS: a.between(-36, -26),
	}
	if a.chance(0.3) {
		a.scene.Format = iq.CS16
	}
	if a.chance(0.7) {
		a.scene.Receiver = sim.Receiver{DroopDB: a.between(0, 4), RollOffDB: a.between(0, 12)}
	}
	return a
}

// noiseScene is for calibration, and shares nothing with the training scenes.
func noiseScene(seed uint64, i int) sim.Scene { return newAuthor(seed, 1, i).scene }

func trainingScene(seed uint64, i int) sim.Scene {
	a := newAuthor(seed, 0, i)
	if i%10 == 9 {
		a.scene.CenterHz, a.gridHz = math.Round(a.between(144e6, 450e6)/1e3)*1e3, band.WideHz
	}
	if i%2 == 1 {
		a.addFaults()
	}
	// Strong and weak calls are placed independently, and densely enough to meet. Were they
	// placed in pairs, a network would learn to favour whatever lies beside a strong call.
	for range 30 {
		a.place(a.strongCall())
	}
	for range 130 {
		a.place(a.weakCall())
	}
	return a.scene
}

func (a *author) addFaults() {
	s, r := &a.scene, &a.scene.Receiver
	r.DCDBFS, r.SkirtHz = a.between(-45, -20), a.between(0, 5e3)
	r.ImageDB, r.ImagePhaseDeg = a.between(28, 50), a.between(-180, 180)
	r.PPM = a.between(-2, 2)
	for range a.IntN(5) {
		r.Spurs = append(r.Spurs, sim.Spur{FrequencyHz: s.CenterHz + s.RateHz*a.between(-0.45, 0.45), CN0DBHz: a.between(35, 54)})
	}
	if a.chance(0.4) {
		r.Cubic = a.spread(0.02, 0.3)
	}
	if a.chance(0.4) {
		r.Impulses = sim.Impulses{PerS: a.spread(1, 20), LevelDB: a.between(3, 20)}
	}
	if a.chance(0.3) {
		r.NoiseSteps = []sim.Step{{AtS: s.DurationS * a.Float64(), DB: a.between(-6, 9)}}
	}
	if a.chance(0.3) {
		r.GainSteps = []sim.Step{{AtS: s.DurationS * a.Float64(), DB: a.between(-9, 4)}}
	}
	if s.RateHz > 1e6 && a.chance(0.4) {
		r.Humps = []sim.Hump{{
			CenterHz: s.CenterHz + s.RateHz*a.between(-0.3, 0.3), LevelDB: a.between(3, 15),
			StartS: a.between(1, s.DurationS/2), DurationS: a.between(2, 8),
		}}
	}
}

func (a *author) voice() sim.Signal {
	return sim.Signal{
		Kind: sim.Voice, FrequencyHz: a.onGrid(a.scene.CenterHz + a.scene.RateHz*a.between(-0.46, 0.46)),
		OffsetHz: 300 * a.NormFloat64(), DriftHzPerS: a.between(-8, 8), Depth: a.between(0.3, 0.95),
	}
}

// strongCall may be louder than all the noise in the span.
func (a *author) strongCall() sim.Signal {
	s := a.voice()
	s.DurationS, s.CN0DBHz = a.between(2, 8), a.between(40, dsp.DB(a.scene.RateHz)+8)
	return s
}

func (a *author) weakCall() sim.Signal {
	s := a.voice()
	s.DurationS, s.CN0DBHz = a.spread(0.5, 8), a.between(17, 32)
	if a.chance(0.7) {
		// Near the limit of detection, which falls with length up to the longest window.
		s.CN0DBHz = a.between(18, 23) - dsp.DB(min(s.DurationS, 3)/2)/2
	}
	// More are off centre than on the air, since until a receiver is calibrated all of them
	// are. With fewer, a network loses more at 3 kHz than it gains at the centre.
	if a.chance(0.6) {
		s.OffsetHz = a.between(-4e3, 4e3)
	}
	switch kind := a.Float64(); {
	case kind < 0.05:
		s.Kind, s.DurationS, s.CN0DBHz = sim.ACARS, a.between(0.1, 0.9), a.between(22, 45)
	case kind < 0.09:
		s.Kind, s.DurationS, s.CN0DBHz = sim.VDL2, a.spread(0.02, 0.5), a.between(42, 58)
	case kind < 0.12:
		s.Kind = sim.ELT
	case kind < 0.18:
		s.Kind = sim.Carrier
	}
	if a.chance(0.3) {
		s.Fading = sim.Fading{DopplerHz: a.spread(0.5, 40), RicianK: a.between(0, 10)}
	}
	return s
}

func (a *author) onGrid(hz float64) float64 { return math.Round(math.Round(hz/a.gridHz) * a.gridHz) }

// place puts s on the air at a random time, unless it is then too close to another signal for their looks to be told apart.
func (a *author) place(s sim.Signal) {
	const apartS = 1
	s.StartS = a.between(1, a.scene.DurationS-s.DurationS)
	if !slices.ContainsFunc(a.scene.Signals, func(o sim.Signal) bool {
		return math.Abs(o.FrequencyHz+o.OffsetHz-s.FrequencyHz-s.OffsetHz) < max(reachHz(o), reachHz(s))+guardHz &&
			s.StartS < o.StartS+o.DurationS+apartS && o.StartS < s.StartS+s.DurationS+apartS
	}) {
		a.scene.Signals = append(a.scene.Signals, s)
	}
}

// reachHz is how far from its frequency a look at s may be centred.
func reachHz(s sim.Signal) float64 {
	if s.Kind == sim.VDL2 {
		return 8e3
	}
	return 800
}
