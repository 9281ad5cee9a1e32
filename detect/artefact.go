package detect

import (
	"math"
	"slices"
)

const (
	// artefactGapS without a repeat ends an artefact.
	artefactGapS = 2
	// reviewSlices is the time between reviews of the artefacts.
	reviewSlices = 16
	// mostArtefacts bounds the list. Past it, the oldest is ended.
	mostArtefacts = 512
)

// sighting is an ongoing artefact.
type sighting struct {
	Artefact
	bins   span
	lastAt int
}

// Artefacts appends the ongoing artefacts to dst.
func (s *Sensor) Artefacts(dst []Artefact) []Artefact {
	for i := range s.sightings {
		dst = append(dst, s.sightings[i].Artefact)
	}
	return dst
}

// sight adds a to the artefact of its reason that overlaps bins, or starts one.
func (s *Sensor) sight(a Artefact, bins span) {
	if a.FrequencyHz != 0 && !s.owns(a.Channel.FrequencyHz) {
		return
	}
	for i := range s.sightings {
		if old := &s.sightings[i]; old.Reason == a.Reason && old.bins.within(bins).len() > 0 {
			old.DurationS = max(old.DurationS, a.StartS+a.DurationS-old.StartS)
			old.Count, old.lastAt = old.Count+a.Count, s.history.now
			if a.Count == 0 && a.WidthHz >= old.WidthHz {
				// A track follows its drift, and measures it better as time goes on.
				old.bins, old.FrequencyHz, old.CN0DBHz = bins, a.FrequencyHz, a.CN0DBHz
			}
			return
		}
	}
	if len(s.sightings) == mostArtefacts {
		s.sink.Rejected(s.sightings[0].Artefact)
		s.sightings = slices.Delete(s.sightings, 0, 1)
	}
	s.lastArtefactID++
	a.ID, a.Count = s.lastArtefactID, max(a.Count, 1)
	s.sightings = append(s.sightings, sighting{a, bins, s.history.now})
	s.sink.Noticed(a)
}

func (s *Sensor) artefactAt(reason Reason, center, widthHz, power float64) Artefact {
	return Artefact{
		Reason: reason, FrequencyHz: s.frequencyHz(center), WidthHz: widthHz, CN0DBHz: s.cn0DBHz(power),
		Channel: s.config.Plan.Channels[s.channels[s.channelOf(center)].index],
	}
}

// reject lists a finding.
func (s *Sensor) reject(f *finding, reason Reason) {
	if reason == Overload {
		// Clipping makes hundreds of products, and is listed once as a whole.
		return
	}
	a := s.artefactAt(reason, f.center, f.widthHz, f.power)
	a.StartS, a.Count = s.timeS(f.slices.lo, 0), 1
	a.DurationS = s.timeS(f.slices.hi, 1) - a.StartS
	s.sight(a, f.bins.widen(s.binsIn(sidebandHz)))
}

// sightSpan lists what covers the whole span in the latest slice.
func (s *Sensor) sightSpan(reason Reason, count int) {
	s.sight(Artefact{Reason: reason, StartS: s.timeS(s.history.now, 0), DurationS: s.sliceS, Count: count}, s.watched)
}

// sightTrack lists a track that is no call.
func (s *Sensor) sightTrack(t *track) {
	reason, widthHz := SteadyNoise, float64(t.bins.len())*s.binHz
	switch {
	case t.role == call:
		return
	case t.role == ghost:
		reason = Intermodulation
	case t.role == interference && t.call.DurationS < shortestCallS:
		reason = Splatter
	case t.role == interference:
		reason = Interference
	case s.atDC(t.center):
		reason = DC
	case t.line:
		reason = SteadyCarrier
	}
	if t.line {
		widthHz = 0
	}
	a := s.artefactAt(reason, t.center, widthHz, t.meanPower())
	a.StartS, a.DurationS, a.Surveyed = t.call.StartS, t.call.DurationS, t.role == steady && s.surveyed(t.center)
	s.sight(a, t.bins.widen(1))
}

// reviewArtefacts brings the list up to date. With final, it ends them all.
func (s *Sensor) reviewArtefacts(final bool) {
	// A young steady carrier may yet prove to be a call.
	const provenS = 1
	for _, t := range s.tracks {
		if !t.closed && (final || t.call.DurationS > provenS) {
			s.sightTrack(t)
		}
	}
	s.sightings = slices.DeleteFunc(s.sightings, func(old sighting) bool {
		over := final || s.history.now-old.lastAt > s.slicesIn(artefactGapS)
		if over {
			s.sink.Rejected(old.Artefact)
		}
		return over
	})
}

// surveyed reports whether the antenna-off survey found a line at bin.
func (s *Sensor) surveyed(bin float64) bool {
	// A spur's own oscillator drifts by a few ppm.
	const toleranceHz = 700
	return slices.ContainsFunc(s.config.Options.SpursHz, func(hz float64) bool {
		return math.Abs(hz-s.frequencyHz(bin)) < toleranceHz
	})
}
