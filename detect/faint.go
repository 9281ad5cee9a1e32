package detect

import (
	"math"

	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/detect/explain"
	"sensed/detect/faint"
	"sensed/detect/measure"
	"sensed/detect/track"
	"sensed/radio/band"
)

// coherent is the search for faint carriers, with the channels that it watches.
type coherent struct {
	*faint.Search
	channelsHz []float64
	// ppm is the receiver's error that their centres were placed for.
	ppm float64
}

// newCoherent returns nil if no channel is in the airband. Elsewhere a bare carrier is no sign of a transmission.
func (s *Sensor) newCoherent(channels []track.Channel) *coherent {
	// It is given this share of the false alarms. Four times as many would gain only 0.15 dB in theory.
	const budgetShare = 0.2
	c := &coherent{ppm: math.NaN()}
	for i, channel := range channels {
		if hz := s.tuning.Config.Plan.Channels[channel.Index].FrequencyHz; band.InAirband(hz) && channel.Owned {
			c.channelsHz, channels[i].FaintDBHz = append(c.channelsHz, hz), s.detector.faintDBHz
		}
	}
	if len(c.channelsHz) == 0 {
		return nil
	}
	c.Search = faint.New(s.gram, s.tuning.searched, len(c.channelsHz), s.detector.log10Budget+math.Log10(budgetShare))
	return c
}

// findFaint gives the coherent search the latest slice, and reports whether it took a step.
func (s *Sensor) findFaint() bool {
	c, t := s.coherent, s.tuning
	if c == nil {
		return false
	}
	if c.ppm != t.ppm {
		c.ppm = t.ppm
		for i, hz := range c.channelsHz {
			c.Center(i, t.heardHz(hz))
		}
	}
	if !c.Add(s.scratch.recent) {
		return false
	}
	s.meter.HideFromFaint(c.Search)
	c.Step(s.openFaint)
	s.meter.FollowFaint()
	return true
}

func (s *Sensor) openFaint(c *faint.Carrier) {
	if classify.MayBeKeyed(c) {
		signal := s.meter.OpenFaint(c)
		signal.Found.Keyed = classify.KeyedUp(c)
		s.tracker.Add(signal, c.Log10Rate)
	}
}

// isSteadyFaint reports whether a line of the spectrogram is only a spur that the coherent search has long been following.
// The spectrogram sees so faint a line only by chance, which looks like keying.
func (s *Sensor) isSteadyFaint(t *track.Track) bool {
	// A call as strong as the spur would double its power.
	const callRatio = 2
	return s.coherent != nil && t.Line && t.CN0Hz() < measure.JudgedCN0Hz &&
		t.CN0Hz() < callRatio*s.coherent.SteadyCN0Hz(t.Hz, measure.FaintLineErrorHz, t.StartAt)
}

// judgeFaint gives the verdict on a faint track, unless it has been explained.
func (s *Sensor) judgeFaint(t *track.Track, why explain.Explanation) classify.Verdict {
	if t.Faint.Spurious, t.Faint.Product = why.Reason != "", why.Cause != nil; t.Faint.Spurious {
		return classify.Verdict{}
	}
	c := classify.FaintCase{Signal: t.Signal, Company: s.meter.Company(t.Signal), InUse: s.tracker.InUse(t), Reply: s.tracker.IsReply(t)}
	t.Faint.Spurious, t.Faint.Product = c.Company.Crowded || t.Faint.Accompanied, c.Matched
	return c.Verdict()
}

// spuriousHint reports whether something else accounts for a hint. Receivers of one make, or at one site, would all give it.
func (s *Sensor) spuriousHint(hint event.Hint) bool {
	signal, crowded := s.meter.Suppose(hint)
	return crowded || explain.Explain(signal, &s.env).Reason != ""
}
