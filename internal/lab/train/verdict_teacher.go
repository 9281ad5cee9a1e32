package train

import (
	"math"
	"math/rand/v2"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/radio/sim"
)

// teacher gives verdicts from a scene's truth, and keeps each case as an example.
// What it gathers therefore depends on no earlier network.
type teacher struct {
	scene    *sim.Scene
	rand     *rand.Rand
	pupils   map[uint64]*pupil
	examples []VerdictExample
}

// pupil is how one signal is taught.
//
// It is treated at random, whatever it is, until doubtS. A network that saw calls
// followed closely and spurs put to sleep would learn to read the treatment.
type pupil struct {
	doubtS float64
	// asleep says that it is put to sleep meanwhile, and not followed as a call is.
	asleep bool
	// misjudged says that its verdict is the wrong one, unless it is proved. What the
	// tracker remembers of earlier signals must be as fallible here as it is in use.
	misjudged bool
	// weight is that of its examples. Most lines that have always been there are left out, with a weight of 0.
	weight float64
}

// Doubt lasts at least leastDoubtS. The chance that it lasts to a later age falls as the root of that age.
const leastDoubtS = 0.7

func newTeacher(scene *sim.Scene) *teacher {
	return &teacher{scene: scene, rand: rand.New(rand.NewPCG(scene.Seed, 0x7eac)), pupils: map[uint64]*pupil{}}
}

// Judge implements classify.Judge.
func (t *teacher) Judge(c *classify.Case) classify.Verdict {
	const (
		asleepShare, keptShare, misjudgedShare = 0.15, 0.4, 0.08
		// No later verdict can mend the last. One on a call that is no longer in doubt only names its kind.
		lastWeight, kindWeight = 3, 0.15
		// Calls under faintDBHz are far commoner in these sites than on the air.
		faintDBHz, faintWeight = 33, 0.35
	)
	class := t.truth(c)
	p := t.pupils[c.ID]
	if p == nil {
		p = &pupil{doubtS: leastDoubtS / math.Pow(1-t.rand.Float64(), 2), asleep: t.rand.Float64() < asleepShare || !c.Found.Keyed, weight: 1}
		p.misjudged = c.Found.Keyed && t.rand.Float64() < misjudgedShare
		if !c.Found.Keyed && class == classify.Steady {
			if p.weight = 0; t.rand.Float64() < keptShare {
				p.weight = 1 / keptShare
			}
		}
		t.pupils[c.ID] = p
	}
	doubted := c.HeardS < p.doubtS
	weight := p.weight * math.Sqrt(max(1, min(c.HeardS, siteS/2)/leastDoubtS))
	if !doubted {
		weight = kindWeight
	}
	if c.Gone {
		weight *= lastWeight
	}
	if class < classify.JustNoise && dsp.DB(c.CN0Hz()) < faintDBHz {
		weight *= faintWeight
	}
	if weight > 0 && c.Airband && (doubted || class < classify.Calls) {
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
	case !doubted || c.Gone:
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
	// Only its place tells an alias, and that is for the table of explanations.
	sim.OutsideCall: classify.Voice,
}

// truth returns what a signal really is.
func (t *teacher) truth(c *classify.Case) classify.Class {
	// Noise gives evidence as strong as mostNoiseSigmas about once in a hundred hours.
	// Nor does it last: mostNoiseHz for one second is nine deviations.
	const mostNoiseSigmas, mostNoiseHz, besideHz = 6.8, 250, 14e3
	// From drivingDBHz, a call makes faint products all over the span, which are far commoner than such noise.
	const drivingDBHz, faintDBHz = 62, 27
	beside, driven := false, false
	for i := range t.scene.Signals {
		s := &t.scene.Signals[i]
		if t.is(c, s) {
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
			// Nobody saw it come up together.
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

// is reports whether a signal is one of a call's carriers, or a data burst itself.
func (t *teacher) is(c *classify.Case, s *sim.Signal) bool {
	// A faint signal's start is vague, and a fading one's level.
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
