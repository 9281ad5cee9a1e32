package api

import (
	"slices"

	"sensed/detect/event"
)

// setCondition takes all of a tally but its seconds. A channel keeps the sensitivity of a hopping radio's last visit.
func (c *channel) setCondition(t *event.Tally) {
	c.State, c.Reason = t.State, t.Reason
	if away := t.State == event.Unknown && t.Reason == event.NotTuned; !away || t.SensitivityDBHz != 0 {
		c.SensitivityDBHz = t.SensitivityDBHz
	}
}

// condition returns why a channel is unknown, if it is, and its sensitivity or nil.
func (b *Board) condition(c *channel) (reason event.UnknownReason, sensitivityDBHz *float64) {
	if c.State == event.Unknown {
		reason = b.whyUnknown(c)
		if reason == event.NoSamples || reason == event.NotTuned && !b.hopsOver(c.FrequencyHz) {
			return reason, nil
		}
	}
	if c.SensitivityDBHz == 0 {
		return reason, nil
	}
	return reason, Level(float64(c.SensitivityDBHz))
}

// whyUnknown corrects the reason that a sensor left behind, since none reports while its radio is down or away.
func (b *Board) whyUnknown(c *channel) event.UnknownReason {
	radioDown := false
	for i := range b.radios {
		r := &b.radios[i]
		hops := r.hopsOver(c.FrequencyHz)
		switch {
		case !hops && (c.FrequencyHz < r.Parked.LowHz || c.FrequencyHz > r.Parked.HighHz):
		case r.State != RadioUp:
			radioDown = true
		case hops && c.Reason == event.NoSamples:
			return event.NotTuned
		default:
			return c.Reason
		}
	}
	if radioDown {
		return event.NoSamples
	}
	return c.Reason
}

func (r *Radio) hopsOver(frequencyHz float64) bool {
	return slices.ContainsFunc(r.Hopping.Spans, func(s Span) bool { return frequencyHz >= s.LowHz && frequencyHz < s.HighHz })
}
