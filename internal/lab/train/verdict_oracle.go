package train

import (
	"math"
	"math/rand/v2"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/radio/sim"
)

// oracle stands in for the verdict network. It answers from the scene's truth and keeps each case as an example, so the
// examples depend on no earlier network.
type oracle struct {
	scene      *sim.Scene
	rand       *rand.Rand
	treatments map[uint64]*treatment
	examples   []VerdictExample
}

// treatment is how the oracle has the tracker handle one signal.
//
// Until undecidedS, the treatment is random and independent of the truth. If calls were always followed closely and spurs
// always put to sleep, a network would learn to recognise the treatment instead of the signal.
type treatment struct {
	undecidedS float64
	// asleep says that until then it is dismissed as no call, instead of being followed as a call is.
	asleep bool
	// misjudged says that its last verdict is inverted, unless that is proved. The tracker's memory of earlier signals is
	// one of the network's inputs, so it must hold mistakes in training, as it does in use.
	misjudged bool
	// weight scales its examples. Most lines that were on from the start are left out, with a weight of 0.
	weight float64
}

// A signal stays undecided for at least leastUndecidedS, and beyond that to an age t with a probability of
// √(leastUndecidedS/t).
const leastUndecidedS = 0.7

func newOracle(scene *sim.Scene) *oracle {
	return &oracle{scene: scene, rand: rand.New(rand.NewPCG(scene.Seed, 0x7eac)), treatments: map[uint64]*treatment{}}
}

// Judge implements classify.Judge.
func (t *oracle) Judge(c *classify.Case) classify.Verdict {
	const (
		asleepShare, keptShare, misjudgedShare = 0.15, 0.4, 0.08
		// A signal's last verdict weighs more, since nothing can correct it. One on a decided call only names its kind.
		lastWeight, kindWeight = 3, 0.15
		// Calls under faintDBHz are far commoner in these sites than on the air.
		faintDBHz, faintWeight = 33, 0.35
	)
	class := t.truth(c)
	p := t.treatments[c.ID]
	if p == nil {
		p = &treatment{undecidedS: leastUndecidedS / math.Pow(1-t.rand.Float64(), 2), asleep: t.rand.Float64() < asleepShare || !c.Found.Keyed, weight: 1}
		p.misjudged = c.Found.Keyed && t.rand.Float64() < misjudgedShare
		if !c.Found.Keyed && class == classify.Steady {
			if p.weight = 0; t.rand.Float64() < keptShare {
				p.weight = 1 / keptShare
			}
		}
		t.treatments[c.ID] = p
	}
	undecided := c.HeardS < p.undecidedS
	weight := p.weight * math.Sqrt(max(1, min(c.HeardS, siteS/2)/leastUndecidedS))
	if !undecided {
		weight = kindWeight
	}
	if c.Gone {
		weight *= lastWeight
	}
	if class < classify.JustNoise && dsp.DB(c.CN0Hz()) < faintDBHz {
		weight *= faintWeight
	}
	if weight > 0 && c.Airband && (undecided || class < classify.Calls) {
		inputs := new(classify.Inputs)
		c.Inputs(inputs)
		t.examples = append(t.examples, VerdictExample{Inputs: inputs[:], Class: int(class), Weight: float32(weight)})
	}
	var chances classify.Chances
	chances[class] = 1
	switch v := chances.Verdict(c); {
	case c.Gone && p.misjudged && !v.Proved:
		v.Call = 1 - v.Call
		return v
	case !undecided || c.Gone:
		return v
	case p.asleep:
		return classify.Verdict{Kind: event.KindUnknown, Reason: v.Reason}
	}
	return classify.Verdict{Call: 0.95, Kind: event.KindUnknown}
}

var classOfKind = map[sim.Kind]classify.Class{
	sim.Voice: classify.Voice, sim.ACARS: classify.ACARS, sim.VDL2: classify.VDL2, sim.ELT: classify.ELT, sim.Carrier: classify.Carrier,
}

var classOfInterferer = map[sim.InterfererKind]classify.Class{
	sim.ReceiverSpur: classify.Steady, sim.SteadyLine: classify.Steady, sim.Comb: classify.Comb, sim.Cluster: classify.Comb,
	sim.WarmingClock: classify.Drifting, sim.SwitchingSupply: classify.Drifting, sim.RCOscillator: classify.Drifting,
	sim.MainsLines: classify.Modulated, sim.VideoLines: classify.Modulated, sim.Blip: classify.Blip, sim.SweptTone: classify.Splatter,
	// Only its frequency gives an alias away, and package explain deals with that, so the network sees it as voice.
	sim.OutsideCall: classify.Voice,
}

// truth returns what a signal really is.
func (t *oracle) truth(c *classify.Case) classify.Class {
	// Noise reaches mostNoiseSigmas about once in a hundred hours. Nor does noise last: a C/N0 of mostNoiseHz that holds
	// for one second is nine standard deviations.
	const mostNoiseSigmas, mostNoiseHz, besideHz = 6.8, 250, 14e3
	// A call of drivingDBHz or more makes faint distortion products all over the span, far more often than noise peaks.
	const drivingDBHz, faintDBHz = 62, 27
	beside, driven := false, false
	for i := range t.scene.Signals {
		s := &t.scene.Signals[i]
		if t.matches(c, s) {
			return classOfKind[s.Kind]
		}
		during := c.StartS > s.StartS-0.1 && c.StartS < s.StartS+s.DurationS+0.1
		beside = beside || during && math.Abs(t.scene.ReceivedHz(s.FrequencyHz, 0)-c.FrequencyHz) < besideHz && s.CN0DBHz > dsp.DB(c.CN0Hz())
		driven = driven || during && s.CN0DBHz > drivingDBHz
	}
	toleranceHz := 30.0
	if !c.Locked() || dsp.DB(c.CN0Hz()) < faintDBHz {
		toleranceHz = 400 + c.Found.WidthHz/2
	}
	if v, found := t.scene.InterfererNear(c.FrequencyHz, toleranceHz, max(c.StartS, c.EndS-1)-0.05, c.EndS+0.05); found {
		class, named := classOfInterferer[v.Kind]
		switch {
		case !named:
			return classify.Foreign
		case class == classify.Comb && v.StartS == 0:
			// A comb that was on from the start cannot be recognised by its lines switching on together.
			return classify.Steady
		case class == classify.Voice && (!c.Line || !c.Locked()):
			return classify.Splatter
		}
		return class
	}
	switch {
	case beside:
		return classify.Splatter
	case !c.Found.Keyed:
		return classify.Steady
	case !driven && c.Found.Sigmas < mostNoiseSigmas && c.CN0Hz()*math.Sqrt(c.HeardS) < mostNoiseHz:
		return classify.JustNoise
	}
	return classify.Splatter
}

// matches reports whether a case is one of a call's carriers or, for VDL2, the burst itself.
func (t *oracle) matches(c *classify.Case, s *sim.Signal) bool {
	// The margins are wide because a faint signal's start is uncertain, as is a fading signal's level.
	const earlyS, faintEarlyS, faintDBHz, belowDB, aboveDB = 0.15, 1.5, 33, 14, 8
	levelDBHz, endS, early := dsp.DB(c.CN0Hz()), s.StartS+s.DurationS, earlyS
	if levelDBHz < faintDBHz {
		early = faintEarlyS
	}
	if c.StartS < s.StartS-early || c.StartS > endS || c.EndS < s.StartS || levelDBHz < s.CN0DBHz-belowDB || levelDBHz > s.CN0DBHz+aboveDB {
		return false
	}
	sinceS := min(c.EndS, endS) - s.StartS
	awayHz := c.FrequencyHz - t.scene.ReceivedHz(s.FrequencyHz+s.OffsetHz+s.DriftHzPerS*sinceS, s.StartS)
	if s.Kind == sim.VDL2 {
		return !c.Line && math.Abs(awayHz) < 4e3
	}
	m := s.Motion
	toleranceHz := 40 + m.SwingHz + math.Abs(m.SettleHz) + math.Abs(m.IncidentalHz) + math.Abs(s.Fading.EchoHz) + s.Fading.DopplerHz
	if !c.Locked() {
		toleranceHz += 400
	}
	if len(s.CarriersHz) == 0 {
		return c.Line && math.Abs(awayHz) < toleranceHz
	}
	for _, carrierHz := range s.CarriersHz {
		if c.Line && math.Abs(awayHz-carrierHz) < toleranceHz {
			return true
		}
	}
	return false
}
