package interference

import (
	"cmp"
	"math"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// shape is what two sightings must share to be of one emitter. Detection may give one emitter several reasons.
type shape int

const (
	impulses shape = iota
	sweep
	narrow
	comb
	wide
	broadband
)

func shapeOf(class event.Reason, widthHz float64) shape {
	switch {
	case class == event.Impulse:
		return impulses
	case class == event.Sweep:
		return sweep
	// The two tones of a pager may be taken for a comb.
	case class == event.Comb && widthHz > band.WideHz:
		return comb
	case class == event.Broadband:
		return broadband
	case class == event.Interference || widthHz > band.WideHz:
		return wide
	}
	return narrow
}

// wanderHz is how far a free-running oscillator's line may have moved between two sightings. It is under half a channel.
const wanderHz = 3000

// sighting is an artefact as it stands, or a pulse with raised noise.
type sighting struct {
	class                  event.Reason
	lowHz, highHz, cn0DBHz float64
	fromS, toS             float64
	start                  time.Time
	covered                event.Covered
}

func (s *sighting) shape() shape { return shapeOf(s.class, s.highHz-s.lowHz) }

// provenAfterS is how long it must be on to be an event.
func (s *sighting) provenAfterS() float64 {
	switch shape := s.shape(); {
	case shape == impulses, shape == narrow && s.class != event.ForeignModulation:
		return leastLineS
	case shape == broadband:
		// A signal that clips raises the noise a second before it is listed itself.
		return 2 * leastOnS
	}
	return leastOnS
}

// outlasts reports whether a narrow sighting has gone on for too long to be a part of a wide spell.
func (s *sighting) outlasts(of *spell) bool {
	return s.shape() == narrow && of.lead.shape() == wide && s.toS-s.fromS >= leastPauseS
}

// fits reports whether a sighting is more of a spell. A wide signal leaves narrow ones in its pauses and at its edges.
func (s *sighting) fits(of *spell) bool {
	part := s.shape() == narrow && of.lead.shape() == wide && s.fromS >= of.StartS && s.toS < of.toS+leastOnS && !s.outlasts(of)
	// A hopping radio hears a wide signal in pieces, which meet at the edge of a channel.
	withinHz := float64(band.WideHz)
	if s.shape() == narrow && !part {
		withinHz = wanderHz
	}
	return (part || s.shape() == of.lead.shape()) && s.lowHz < of.highHz+withinHz && s.highHz > of.lowHz-withinHz
}

// spell is an event, or what may become one. It has an ID once it has been announced.
type spell struct {
	event.InterferenceEvent
	// lead is the sighting that gives it its class and level: the longest of those with the widest shape.
	lead               sighting
	lowHz, highHz, toS float64
	ended              bool
}

func newSpell(first sighting) *spell {
	s := &spell{lead: first, lowHz: first.lowHz, highHz: first.highHz, toS: first.fromS}
	s.StartS, s.Start = first.fromS, first.start
	return s
}

func (s *spell) add(seen sighting, plan *band.Plan) {
	if seen.fromS < s.StartS {
		s.OnS, s.StartS, s.Start = s.OnS+min(seen.toS, s.StartS)-seen.fromS, seen.fromS, seen.start
	}
	s.OnS, s.toS = s.OnS+max(0, seen.toS-max(seen.fromS, s.toS)), max(s.toS, seen.toS)
	s.Covered = s.Covered.With(seen.covered)
	if seen.shape() < s.lead.shape() && seen.fromS != s.lead.fromS {
		return
	}
	if seen.shape() == narrow || seen.shape() > s.lead.shape() {
		// A line is where it has drifted to.
		s.lowHz, s.highHz = seen.lowHz, seen.highHz
	}
	s.lowHz, s.highHz = min(s.lowHz, seen.lowHz), max(s.highHz, seen.highHz)
	if seen.shape() > s.lead.shape() || seen.fromS == s.lead.fromS || seen.toS-seen.fromS >= s.lead.toS-s.lead.fromS {
		s.lead = seen
	}
	if seen.shape() != narrow {
		seen.covered = s.Covered
	}
	s.Touches = s.mostImportant(seen.covered.Protected(plan))
}

// mostImportant keeps to the channel that it chose before, unless the emergency channel is touched.
func (s *spell) mostImportant(protected event.Covered) band.Channel {
	if len(protected) == 0 {
		return band.Channel{}
	}
	rank := func(c band.Channel) int {
		return slices.Index([]bool{c.FrequencyHz == band.GuardHz, band.NearGuard(c.FrequencyHz), c.FrequencyHz == s.Touches.FrequencyHz, c.Priority, true}, true)
	}
	offHz := func(c band.Channel) float64 { return math.Abs(c.FrequencyHz - (s.lowHz+s.highHz)/2) }
	return slices.MinFunc(protected, func(a, b band.Channel) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(offHz(a), offHz(b))) })
}

// takeLoss adds the most that any of its channels has lost since the last step. A line hides no channel.
func (s *spell) takeLoss(lostS map[float64]float64) {
	mostS := 0.0
	for i := 0; len(lostS) > 0 && s.highHz > s.lowHz && s.lead.shape() != comb && i < len(s.Covered); i++ {
		mostS = max(mostS, lostS[s.Covered[i].FrequencyHz])
	}
	s.LostS += mostS
}

func (s *spell) describe() event.InterferenceEvent {
	e := s.InterferenceEvent
	e.Class, e.CN0DBHz, e.FrequencyHz, e.WidthHz = s.lead.class, event.Round(s.lead.cn0DBHz, 10), math.Round((s.lowHz+s.highHz)/2), math.Round(s.highHz-s.lowHz)
	e.StartS, e.DurationS, e.OnS, e.LostS = event.Round(s.StartS, 1e3), event.Round(s.toS-s.StartS, 1e3), event.Round(s.OnS, 1e3), event.Round(min(s.LostS, s.OnS), 1e3)
	return e
}
