package classify

import (
	"sensed/detect/event"
	"sensed/detect/search"
	"sensed/dsp"
	"sensed/model"
)

// Class is one output of the verdict network.
type Class int

// The classes. Those before Calls let a signal pass.
//
// Noise is one of them. Whether a signal is noise has been settled by the
// user's budget of false alarms, and a second veto would change what that means.
const (
	Voice Class = iota
	ACARS
	VDL2
	ELT
	Carrier
	JustNoise
	Steady
	Comb
	Drifting
	Modulated
	Foreign
	Splatter
	Blip
	classCount
	Calls = Steady
)

var (
	kinds   = [JustNoise]event.Kind{event.KindVoice, event.KindACARS, event.KindVDL2, event.KindELT, event.KindCarrier}
	reasons = [classCount - Calls]event.Reason{
		event.SteadyCarrier, event.Comb, event.DriftingCarrier, event.ModulatedLine, event.ForeignModulation, event.Splatter, event.Blip,
	}
)

// Classes names the outputs of the verdict network, in order.
func Classes() (names []string) {
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	names = append(names, "noise")
	for _, reason := range reasons {
		names = append(names, string(reason))
	}
	return names
}

// Verdict is what a signal is taken for, as of now.
type Verdict struct {
	// Call is the chance that it is a call.
	Call float64
	// Proved says that it carries what only a transmitter sends, so nothing heard later can undo it.
	Proved bool
	// Kind is what it carries if it is a call, and Reason what it is if not.
	Kind   event.Kind
	Reason event.Reason
}

// Chances holds the probability of each class.
type Chances [classCount]float32

// Verdict sums up the chances of a case.
func (p *Chances) Verdict(c *Case) (v Verdict) {
	const (
		// A kind is named from this share of the chance of a call.
		namedShare = 0.5
		// A call is proved from this chance of one of the modulated kinds.
		provedChance = 0.98
		// From audibleDBHz, speech would have shown on a bare carrier.
		audibleDBHz, leastSegments = 38, 5
		// A beacon must have been heard to sweep, and to sweep again. Few whole sweeps fit in a
		// hopping radio's visits, so there one will do in visitedSegments, two visits' worth.
		// A voice may glide twice, but does not do so one way for leastShare of the time.
		leastSweeps, visitedSegments, leastShare = 2, 30, 0.45
		// A sweep may be that of a neighbour which is this much stronger.
		lenderRatio = 10
	)
	kind, reason := Voice, Calls
	for class := range classCount {
		switch {
		case class < Calls:
			if v.Call += float64(p[class]); class < JustNoise && p[class] > p[kind] {
				kind = class
			}
		case p[class] > p[reason]:
			reason = class
		}
	}
	if v.Kind, v.Reason = kinds[kind], reasons[reason-Calls]; !c.Line && v.Reason == event.SteadyCarrier {
		v.Reason = event.SteadyNoise
	}
	heard := c.Modulation.Heard() || !c.Line
	share := p[kind]
	if kind == Voice && !c.Modulation.Faintly() {
		// Nothing is named that was not heard.
		kind, v.Kind = Carrier, event.KindCarrier
		share += p[Carrier]
	}
	sweeps := c.Modulation.Sweeps().Runs
	if _, oneWay, _ := c.Modulation.Sweeps().Shares(); sweeps == leastSweeps && oneWay < leastShare {
		sweeps--
	}
	switch {
	case float64(share) < namedShare*v.Call,
		kind == Carrier && (dsp.DB(c.CN0Hz()) < audibleDBHz || c.Modulation.Segments < leastSegments),
		kind == ELT && c.Neighbours.Near > lenderRatio,
		kind == ELT && sweeps < leastSweeps && !(c.Partial && sweeps > 0 && c.Modulation.Segments >= visitedSegments):
		v.Kind = event.KindUnknown
	}
	v.Proved = heard && p[Voice]+p[ACARS]+p[VDL2]+p[ELT] > provedChance
	return v
}

// Judge gives verdicts.
type Judge interface{ Judge(c *Case) Verdict }

// Trained is the Judge of a pretrained network.
type Trained struct {
	Network *model.Classifier
	inputs  Inputs
	chances Chances
}

// Judge implements Judge.
func (t *Trained) Judge(c *Case) Verdict {
	if !c.Airband {
		return Threshold{}.Judge(c)
	}
	if c.Modulation.Envelope.Beacon() {
		// On the emergency channel, a repeating sweep is a beacon whatever else it shows.
		return Verdict{Call: 1, Proved: true, Kind: event.KindELT}
	}
	c.Inputs(&t.inputs)
	t.Network.Probabilities(t.chances[:], t.inputs[:])
	return bound(t.chances.Verdict(c), c)
}

// Threshold is the Judge of the classical detectors, and of every detector outside the airband.
// It takes for a call whatever has come up, or is modulated.
type Threshold struct {
	// Namer, if set, names the kind of a call. It has no say in whether it is one.
	Namer *Trained
}

// Judge implements Judge.
func (t Threshold) Judge(c *Case) Verdict {
	const (
		// No burst of data is shorter than this.
		shortestBurstS = 0.002
		// Energy that has always been there is a signal from this far above its flanks. Lumps in the floor reach 3.5 dB.
		steadyContrast = 4
		// Sidebands that are not AM, and hold this share of the carrier's power, are FM or data.
		angleShare, angleFromDBHz = 0.1, 45
		// A signal is proved once it has outlasted any key click.
		provedS = 0.2
		// On a floor that is raised this much, a faint line is only the top of a lump.
		lumpFlank = 1.2
	)
	v := Verdict{Kind: event.KindUnknown, Reason: event.SteadyCarrier}
	levelDBHz := dsp.DB(c.CN0Hz())
	modulated := c.Modulation.Heard() || !c.Airband && levelDBHz > angleFromDBHz && c.Modulation.Quadrature() > angleShare
	if !c.Line {
		modulated, v.Reason = c.Found.Keyed || c.Found.Contrast > steadyContrast, event.SteadyNoise
	}
	switch brief := c.brief(); {
	case brief && c.Gone, c.Gone && c.HeardS < shortestBurstS:
		v.Reason = event.Blip
	case !c.Airband && c.Line && c.Found.Flank > lumpFlank && c.Found.Contrast < search.LeastContrast:
		v.Reason = event.SteadyNoise
	case brief:
		v.Call = 0.5
	case modulated || c.Found.Keyed:
		v.Call, v.Proved = 1, modulated && c.HeardS > provedS
	}
	if t.Namer != nil && c.Airband {
		v.Kind = t.Namer.Judge(c).Kind
	}
	return v
}
