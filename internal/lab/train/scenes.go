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

// sceneGenerator draws a random scene.
type sceneGenerator struct {
	*rand.Rand
	scene sim.Scene
	// gridHz is the spacing of channels.
	gridHz float64
}

func (a *sceneGenerator) uniform(low, high float64) float64 { return low + (high-low)*a.Float64() }
func (a *sceneGenerator) chance(p float64) bool             { return a.Float64() < p }

func (a *sceneGenerator) logUniform(low, high float64) float64 {
	return low * math.Pow(high/low, a.Float64())
}

// newSceneGenerator starts on the ith scene of a stream, with a receiver that hears only noise.
func newSceneGenerator(seed, stream uint64, i int) *sceneGenerator {
	a := &sceneGenerator{Rand: rand.New(rand.NewPCG(seed, stream<<32+uint64(i))), gridHz: band.NarrowHz}
	rateHz := ratesHz[i%len(ratesHz)]
	a.scene = sim.Scene{
		Seed: firstSeed + a.Uint64()>>1, CenterHz: math.Round(a.uniform(120e6, 135e6)/1e3) * 1e3,
		RateHz: rateHz, DurationS: sceneSamples / rateHz, Format: iq.CU8, NoiseDBFS: a.uniform(-36, -26),
	}
	if a.chance(0.3) {
		a.scene.Format = iq.CS16
	}
	if a.chance(0.7) {
		a.scene.Receiver = sim.Receiver{DroopDB: a.uniform(0, 4), RollOffDB: a.uniform(0, 12)}
	}
	return a
}

// noiseScene is for calibration, and shares nothing with the training scenes.
func noiseScene(seed uint64, i int) sim.Scene { return newSceneGenerator(seed, 1, i).scene }

func trainingScene(seed uint64, i int) sim.Scene {
	a := newSceneGenerator(seed, 0, i)
	if i%10 == 9 {
		a.scene.CenterHz, a.gridHz = math.Round(a.uniform(144e6, 450e6)/1e3)*1e3, band.WideHz
	}
	if i%2 == 1 {
		a.addFaults()
	}
	// Strong and weak calls are placed independently, and densely enough to meet. Were they
	// placed in pairs, a network would learn to favour whatever lies beside a strong call.
	for range 30 {
		a.addAtRandomTime(a.strongCall())
	}
	for range 130 {
		a.addAtRandomTime(a.weakCall())
	}
	return a.scene
}

func (a *sceneGenerator) addFaults() {
	s, r := &a.scene, &a.scene.Receiver
	r.DCDBFS, r.SkirtHz = a.uniform(-45, -20), a.uniform(0, 5e3)
	r.ImageDB, r.ImagePhaseDeg = a.uniform(28, 50), a.uniform(-180, 180)
	r.PPM = a.uniform(-2, 2)
	for range a.IntN(5) {
		r.Spurs = append(r.Spurs, sim.Spur{FrequencyHz: s.CenterHz + s.RateHz*a.uniform(-0.45, 0.45), CN0DBHz: a.uniform(35, 54)})
	}
	if a.chance(0.4) {
		r.Cubic = a.logUniform(0.02, 0.3)
	}
	if a.chance(0.4) {
		r.Impulses = sim.Impulses{PerS: a.logUniform(1, 20), LevelDB: a.uniform(3, 20)}
	}
	if a.chance(0.3) {
		r.NoiseSteps = []sim.Step{{AtS: s.DurationS * a.Float64(), DB: a.uniform(-6, 9)}}
	}
	if a.chance(0.3) {
		r.GainSteps = []sim.Step{{AtS: s.DurationS * a.Float64(), DB: a.uniform(-9, 4)}}
	}
	if s.RateHz > 1e6 && a.chance(0.4) {
		r.Humps = []sim.Hump{{
			CenterHz: s.CenterHz + s.RateHz*a.uniform(-0.3, 0.3), LevelDB: a.uniform(3, 15),
			StartS: a.uniform(1, s.DurationS/2), DurationS: a.uniform(2, 8),
		}}
	}
}

func (a *sceneGenerator) voice() sim.Signal {
	return sim.Signal{
		Kind: sim.Voice, FrequencyHz: a.onGrid(a.scene.CenterHz + a.scene.RateHz*a.uniform(-0.46, 0.46)),
		OffsetHz: 300 * a.NormFloat64(), DriftHzPerS: a.uniform(-8, 8), Depth: a.uniform(0.3, 0.95),
	}
}

// strongCall may be louder than all the noise in the span.
func (a *sceneGenerator) strongCall() sim.Signal {
	s := a.voice()
	s.DurationS, s.CN0DBHz = a.uniform(2, 8), a.uniform(40, dsp.DB(a.scene.RateHz)+8)
	return s
}

func (a *sceneGenerator) weakCall() sim.Signal {
	s := a.voice()
	s.DurationS, s.CN0DBHz = a.logUniform(0.5, 8), a.uniform(17, 32)
	if a.chance(0.7) {
		// Near the limit of detection, which falls with length up to the longest window.
		s.CN0DBHz = a.uniform(18, 23) - dsp.DB(min(s.DurationS, 3)/2)/2
	}
	// More calls are off centre here than on the air, since all of them are until a receiver is calibrated. With fewer, a
	// network loses more sensitivity at 3 kHz than it gains at the centre.
	if a.chance(0.6) {
		s.OffsetHz = a.uniform(-4e3, 4e3)
	}
	switch kind := a.Float64(); {
	case kind < 0.05:
		s.Kind, s.DurationS, s.CN0DBHz = sim.ACARS, a.uniform(0.1, 0.9), a.uniform(22, 45)
	case kind < 0.09:
		s.Kind, s.DurationS, s.CN0DBHz = sim.VDL2, a.logUniform(0.02, 0.5), a.uniform(42, 58)
	case kind < 0.12:
		s.Kind = sim.ELT
	case kind < 0.18:
		s.Kind = sim.Carrier
	}
	if a.chance(0.3) {
		s.Fading = sim.Fading{DopplerHz: a.logUniform(0.5, 40), RicianK: a.uniform(0, 10)}
	}
	return s
}

func (a *sceneGenerator) onGrid(hz float64) float64 {
	return math.Round(math.Round(hz/a.gridHz) * a.gridHz)
}

// addAtRandomTime adds s, unless it lands so close to another signal that their observations could not be told apart.
func (a *sceneGenerator) addAtRandomTime(s sim.Signal) {
	const apartS = 1
	s.StartS = a.uniform(1, a.scene.DurationS-s.DurationS)
	if !slices.ContainsFunc(a.scene.Signals, func(o sim.Signal) bool {
		return math.Abs(o.FrequencyHz+o.OffsetHz-s.FrequencyHz-s.OffsetHz) < max(reachHz(o), reachHz(s))+guardHz &&
			s.StartS < o.StartS+o.DurationS+apartS && o.StartS < s.StartS+s.DurationS+apartS
	}) {
		a.scene.Signals = append(a.scene.Signals, s)
	}
}

// reachHz is how far from its frequency an observation of s may be centred.
func reachHz(s sim.Signal) float64 {
	if s.Kind == sim.VDL2 {
		return 8e3
	}
	return 800
}
