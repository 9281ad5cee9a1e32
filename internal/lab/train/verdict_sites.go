package train

import (
	"cmp"
	"math"
	"slices"

	"sensed/radio/band"
	"sensed/radio/sim"
)

// siteS is long enough for a bare carrier to outlast any call.
const siteS = 30

// siteRatesHz are mostly low, since a site's cost grows with its samples and not with its signals. Their bins differ in
// width.
var siteRatesHz = []float64{300e3, 250e3, 300e3, 600e3, 256e3, 400e3, 225e3, 300e3, 1.024e6, 350e3}

// trainingSite draws the ith site of a seed. It adds to sim.Site what that leaves
// out for being unfair to score: faint calls, crystals that are far off, and crowds.
func trainingSite(seed uint64, i int) sim.Scene {
	a := newSceneGenerator(seed, 2, i)
	o := sim.SiteOptions{RateHz: siteRatesHz[i%len(siteRatesHz)], DurationS: siteS, CallsPerS: a.logUniform(0.5, 2.5), Clutter: a.logUniform(0.4, 3)}
	switch p := a.Float64(); {
	case p < 0.2:
		o.LeastCN0DBHz, o.MostCN0DBHz, o.Clutter = 20, 36, a.logUniform(0.03, 1)
	case p < 0.4:
		o.LeastCN0DBHz, o.MostCN0DBHz = 28, 60
	case p < 0.55:
		o.LeastCN0DBHz, o.MostCN0DBHz = 34, 88
	}
	a.scene = sim.Site(a.scene.Seed, o)
	if a.chance(0.15) {
		a.scene.Receiver.PPM = a.uniform(-60, 60)
	}
	for i := range a.scene.Signals {
		// Transmitters differ in their depth, and in how soon the data follows key-up.
		if s := &a.scene.Signals[i]; s.Kind == sim.ACARS && a.chance(0.6) {
			s.Depth, s.Frame.BareS = a.uniform(0.18, 0.9), s.DurationS*a.uniform(0, 0.12)
		}
	}
	if a.chance(0.3) {
		a.addSimultaneousCalls(cmp.Or(o.LeastCN0DBHz, 34), min(cmp.Or(o.MostCN0DBHz, 66), 66))
	}
	for range a.IntN(3) {
		// Listening often begins during a call.
		s := a.voice()
		s.FrequencyHz, s.DurationS, s.CN0DBHz = a.freeChannel(), a.logUniform(0.4, 8), a.uniform(32, 62)
		if a.chance(0.2) {
			s.Kind = []sim.Kind{sim.Carrier, sim.ELT, sim.ACARS, sim.VDL2}[a.IntN(4)]
		}
		if s.Kind == sim.VDL2 {
			s.DurationS, s.CN0DBHz = a.uniform(0.06, 0.5), a.uniform(50, 66)
		}
		a.addIfApart(s)
	}
	for range a.IntN(3) {
		a.addIfApart(a.broadcast())
	}
	if a.chance(0.6) {
		a.addIfApart(a.tones())
	}
	if a.onGrid(a.scene.CenterHz) == a.scene.CenterHz {
		a.addCallsOnCenter()
	}
	if a.chance(0.4) {
		a.addLinesUnderCalls()
	}
	return a.scene
}

// addCallsOnCenter puts speech within the receiver's own flicker noise, which spoils a carrier's steadiness and skirts.
func (a *sceneGenerator) addCallsOnCenter() {
	for range a.IntN(4) {
		s := a.voice()
		s.FrequencyHz, s.OffsetHz, s.DriftHzPerS = a.scene.CenterHz, a.scene.CenterHz*a.scene.Receiver.PPM*1e-6+a.logUniform(0.1, 40)*a.NormFloat64(), 0
		s.StartS, s.DurationS, s.CN0DBHz = a.uniform(1, siteS-5), a.logUniform(0.8, 4), a.uniform(42, 66)
		a.addIfApart(s)
	}
}

// addLinesUnderCalls puts steady lines close to some carriers. They spoil every measurement there, and a call is still a call.
func (a *sceneGenerator) addLinesUnderCalls() {
	for _, s := range a.scene.Signals {
		if a.chance(0.12) && s.Kind != sim.VDL2 {
			apartHz := math.Copysign(a.logUniform(100, 2500), a.NormFloat64())
			a.scene.Interferers = append(a.scene.Interferers, sim.Interferer{
				Kind: sim.SteadyLine, FrequencyHz: s.FrequencyHz + s.OffsetHz + apartHz, CN0DBHz: max(20, min(s.CN0DBHz+a.uniform(-15, 12), 58)),
			})
		}
	}
}

// broadcast is speech that never drops its carrier. It must be told from the lines of hum and video, which are far commoner.
func (a *sceneGenerator) broadcast() sim.Signal {
	s := a.voice()
	s.FrequencyHz, s.OffsetHz, s.DriftHzPerS, s.DurationS, s.CN0DBHz = a.freeChannel(), 100*a.NormFloat64(), 0, siteS, a.uniform(37, 62)
	s.TiltDB, s.Talker = a.uniform(-6, 4), sim.Talker{PitchHz: a.logUniform(85, 260), Pace: a.uniform(0.6, 1.4), DriveDB: a.uniform(-20, 6)}
	for atS := a.uniform(-3, 6); atS < siteS; atS += a.uniform(6, 16) {
		s.Pauses = append(s.Pauses, sim.Pause{AtS: max(atS, 0), LengthS: a.uniform(0.5, 5.5)})
	}
	return s
}

// tones is a call of steady tones, as selective calling and a technician's test are. They lie above the rates of hum and video.
func (a *sceneGenerator) tones() sim.Signal {
	const rateHz = 8000
	s := a.voice()
	s.FrequencyHz, s.StartS, s.DurationS, s.CN0DBHz = a.freeChannel(), a.uniform(1, siteS-5), a.logUniform(0.5, 4), a.uniform(42, 75)
	s.AudioRateHz, s.Audio = rateHz, make([]float32, 2*rateHz)
	for second := range slices.Chunk(s.Audio, rateHz) {
		for range 1 + a.IntN(2) {
			turns := a.logUniform(450, 2500) / rateHz
			for i := range second {
				second[i] += float32(math.Sin(2 * math.Pi * turns * float64(i)))
			}
		}
	}
	return s
}

func (a *sceneGenerator) freeChannel() float64 {
	return a.onGrid(a.scene.CenterHz + a.scene.RateHz*a.uniform(-0.38, 0.38))
}

// addSimultaneousCalls keys many channels at about the same time, as happens by chance in a busy band. Without these, a
// network takes any signals that start together for the lines of a comb.
func (a *sceneGenerator) addSimultaneousCalls(leastDBHz, mostDBHz float64) {
	startS, scatterS, apartHz := a.uniform(1, siteS-8), a.logUniform(0.001, 1), band.NarrowHz*float64(2+a.IntN(5))
	bare, errorHz, levelDBHz := a.chance(0.25), a.logUniform(20, 400), a.uniform(leastDBHz, mostDBHz)
	if !bare && a.chance(0.3) {
		// Ground stations that are locked to one reference are spaced as evenly as the lines of a comb.
		errorHz = a.logUniform(0.1, 20)
	}
	if !bare && a.chance(0.2) {
		startS, scatterS = 0, 0
	}
	for hz := a.onGrid(a.scene.CenterHz - 0.38*a.scene.RateHz); hz < a.scene.CenterHz+0.38*a.scene.RateHz; hz += apartHz {
		s := a.voice()
		s.FrequencyHz, s.OffsetHz, s.DriftHzPerS = a.onGrid(hz), errorHz*a.NormFloat64(), min(8, errorHz/4)*a.NormFloat64()
		s.StartS, s.DurationS, s.CN0DBHz = startS+scatterS*a.Float64(), a.uniform(0.6, 5), max(leastDBHz, levelDBHz+a.uniform(-8, 4))
		if bare && scatterS > 0.1 {
			s.Kind = sim.Carrier
		}
		if a.chance(0.2) {
			s.Fading = sim.Fading{DopplerHz: a.logUniform(0.3, 30), RicianK: a.uniform(0, 10)}
		}
		a.addIfApart(s)
	}
}

// addIfApart adds a call, unless it would overlap another.
func (a *sceneGenerator) addIfApart(s sim.Signal) {
	const apartS, apartHz = 0.5, 16e3
	if band.InAirband(s.FrequencyHz) && !slices.ContainsFunc(a.scene.Signals, func(o sim.Signal) bool {
		return math.Abs(o.FrequencyHz-s.FrequencyHz) < apartHz && s.StartS < o.StartS+o.DurationS+apartS && o.StartS < s.StartS+s.DurationS+apartS
	}) {
		a.scene.Signals = append(a.scene.Signals, s)
	}
}
