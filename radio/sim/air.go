package sim

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// maxTruth is the number of transmissions that an endless scene remembers at least.
const maxTruth = 10000

// The parts of a scene draw on separate seeds, so that adding one leaves the others alone.
const (
	noiseSeed = iota
	signalSeed
	trafficSeed
	talkSeed
	spurSeed
	humpSeed
	impulseSeed
	interfererSeed
	frontEndSeed
	siteSeed
)

// air adds a scene's signals and interferers to a synth as their start times come.
type air struct {
	scene *Scene
	synth *synth
	// waiting holds indices of the scene's signals, by start.
	waiting []int
	// dormant holds indices of the scene's interferers, by start.
	dormant        []int
	trafficSources []*trafficSource
	trafficCalls   int
	// recent holds what is on the air, or was a second ago.
	recent []Signal

	mu    sync.Mutex
	truth []Signal
	// lowHz and highHz bound the spans of all tunings so far.
	lowHz, highHz float64
}

// newAir starts the scene at timeS.
func newAir(scene *Scene, synth *synth, timeS float64) *air {
	a := &air{scene: scene, synth: synth, trafficSources: newTrafficSources(scene, subseed(scene.Seed, trafficSeed))}
	a.lowHz, a.highHz = scene.CenterHz-scene.RateHz/2, scene.CenterHz+scene.RateHz/2
	for i := range scene.Signals {
		a.waiting = append(a.waiting, i)
	}
	slices.SortStableFunc(a.waiting, func(i, j int) int { return cmp.Compare(scene.Signals[i].StartS, scene.Signals[j].StartS) })
	for i := range scene.Interferers {
		a.dormant = append(a.dormant, i)
	}
	slices.SortStableFunc(a.dormant, func(i, j int) int { return cmp.Compare(scene.Interferers[i].StartS, scene.Interferers[j].StartS) })

	for i, spur := range scene.Receiver.Spurs {
		l, r := synth.subrate(0), newRand(a.seed(spurSeed, i))
		synth.add(&emitter{
			modulator: newTransmitter(Signal{Kind: Carrier}, a.carrierAmplitude(spur.CN0DBHz), l.stepS, r, r),
			subrate:   l, offsetHz: spur.FrequencyHz - scene.CenterHz, turns: r.Float64(), endS: math.Inf(1),
		})
	}
	for i, hump := range scene.Receiver.Humps {
		widthHz := cmp.Or(hump.WidthHz, defaultHumpHz)
		l, r := synth.subrate(2.5*widthHz), newRand(a.seed(humpSeed, i))
		keying := Signal{Kind: Carrier, StartS: hump.StartS, DurationS: hump.DurationS}
		t := newTransmitter(keying, a.carrierAmplitude(hump.LevelDB+10*math.Log10(widthHz)), l.stepS, r, r)
		t.waveform = newBroadcast(r, widthHz, l.stepS)
		a.receive(&emitter{modulator: t, subrate: l, endS: t.endS}, hump.CenterHz, timeS)
	}
	if impulses := scene.Receiver.Impulses; impulses.PerS > 0 {
		l := synth.subrate(scene.RateHz)
		synth.add(&emitter{everywhere: true, modulator: newImpulseNoise(impulses, scene.NoiseDBFS, l, a.seed(impulseSeed, 0)), subrate: l, endS: math.Inf(1)})
	}
	return a
}

func (a *air) seed(part, n int) uint64 { return subseed(subseed(a.scene.Seed, part), n) }

// carrierAmplitude returns the amplitude of a carrier.
func (a *air) carrierAmplitude(cn0DBHz float64) float64 {
	return amplitude(a.scene.NoiseDBFS+cn0DBHz) / math.Sqrt(a.scene.RateHz)
}

// receive adds an emitter that is on frequencyHz at timeS, shifted by the receiver's crystal error.
func (a *air) receive(e *emitter, frequencyHz, timeS float64) {
	e.offsetHz = a.scene.ReceivedHz(frequencyHz, timeS) - a.scene.CenterHz
	e.driftHzPerS -= frequencyHz * a.scene.Receiver.PPMPerS * 1e-6
	a.synth.add(e)
}

// admit keys up whatever starts within the frame at timeS.
func (a *air) admit(timeS float64) {
	untilS := timeS + float64(a.synth.size)/a.scene.RateHz
	if a.scene.DurationS > 0 {
		untilS = min(untilS, a.scene.DurationS)
	}
	a.recent = slices.DeleteFunc(a.recent, func(s Signal) bool { return endOf(s.StartS, s.DurationS)+1 < timeS })
	for len(a.waiting) > 0 && a.scene.Signals[a.waiting[0]].StartS < untilS {
		a.keyUp(a.scene.Signals[a.waiting[0]], a.seed(signalSeed, a.waiting[0]), timeS)
		a.waiting = a.waiting[1:]
	}
	for len(a.dormant) > 0 && a.scene.Interferers[a.dormant[0]].StartS <= untilS {
		a.addInterferer(a.dormant[0])
		a.dormant = a.dormant[1:]
	}
	for _, t := range a.trafficSources {
		for t.nextS < untilS {
			if s, ok := t.speak(a.recent); ok {
				a.keyUp(s, a.seed(talkSeed, a.trafficCalls), timeS)
				a.trafficCalls++
			}
		}
	}
}

func (a *air) keyUp(s Signal, seed uint64, timeS float64) {
	s.Kind = cmp.Or(s.Kind, Voice)
	carriersHz := s.CarriersHz
	if len(carriersHz) == 0 {
		carriersHz = []float64{0}
	}
	if a.scene.Site > 0 {
		s.CN0DBHz -= a.scene.SiteLossDB * newRand(subseed(seed, -a.scene.Site)).Float64()
	}
	if s.Kind == Digital {
		s.WidthHz, carriersHz = cmp.Or(s.WidthHz, TelevisionHz), nil
		a.synth.primaries = append(a.synth.primaries, &primary{s, a.scene, a.carrierAmplitude(s.CN0DBHz), noise(seed)})
	}
	l := a.synth.subrate(0)
	for i, carrierHz := range carriersHz {
		path := newRand(subseed(seed, i))
		t := newTransmitter(s, a.carrierAmplitude(s.CN0DBHz), l.stepS, newRand(seed), path)
		e := &emitter{modulator: t, subrate: l, driftHzPerS: s.DriftHzPerS, turns: path.Float64(), endS: t.endS}
		a.receive(e, s.FrequencyHz+s.OffsetHz+carrierHz+s.DriftHzPerS*(timeS-s.StartS), timeS)
	}
	a.recent = append(a.recent, s)
	a.record(s)
}

func (a *air) record(s Signal) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if endS := a.scene.DurationS; endS > 0 && endOf(s.StartS, s.DurationS) > endS {
		s.DurationS = endS - s.StartS
	} else if endS == 0 && len(a.truth) >= 2*maxTruth+len(a.scene.Signals) {
		// Signals that never end are still on the air, so they are kept.
		old := len(a.truth) - maxTruth
		kept := slices.DeleteFunc(a.truth[:old], func(s Signal) bool { return s.DurationS > 0 })
		a.truth = append(kept, a.truth[old:]...)
	}
	a.truth = append(a.truth, s)
}
