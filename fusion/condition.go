package fusion

import "sensed/detect/event"

const (
	// A report carries reportConditions channels in turn, so that its size does not grow with the span.
	reportConditions = 64
	// conditionS is how long a reported condition stays valid. Cycling through the whole airband takes 9 s.
	conditionS = 20
)

// Condition is how well a station hears one channel.
type Condition struct {
	FrequencyHz float64
	// SensitivityDBHz is 0 where it is not known.
	SensitivityDBHz float64
	// Spur, Overloaded and Jammed are as in its event.Tally.
	Spur, Overloaded, Jammed bool
}

// note updates the condition from a tally. While a hopping radio is tuned elsewhere, the previous condition is kept.
func (c *Condition) note(frequencyHz float64, t *event.Tally, hopped bool) {
	unknown := t.State == event.Unknown
	if hopped && unknown && t.Reason == event.NotTuned {
		return
	}
	*c = Condition{frequencyHz, float64(t.SensitivityDBHz), t.Spur, unknown && t.Reason == event.Overloaded, unknown && t.Reason == event.Jammed}
	if unknown && t.Reason == event.NoSamples {
		c.SensitivityDBHz = 0
	}
}

// nextConditions returns the next channels' conditions in rotation, and skips channels with nothing to report.
func (r *Reporter) nextConditions() (list []Condition) {
	for ; r.turn < len(r.conditions) && len(list) < reportConditions; r.turn++ {
		if c := r.conditions[r.turn]; c != (Condition{FrequencyHz: c.FrequencyHz}) {
			list = append(list, c)
		}
	}
	if r.turn >= len(r.conditions) {
		r.turn = 0
	}
	return list
}

// conditions holds the stations' recent reports about a channel. Each part expires at its own time.
type conditions struct {
	// sensitivityDBHz is the best that any station reported, and mostSensitive is that station.
	sensitivityDBHz, sensitivityToS float64
	mostSensitive                   *station
	spurToS                         float64
	// reason is why the station reasonFrom cannot hear the channel.
	reason     event.UnknownReason
	reasonToS  float64
	reasonFrom *station
}

func (c *Combiner) addConditions(s *station, r *Report) {
	if s.health != Healthy || !c.current(s) {
		return
	}
	untilS := c.nowS + conditionS
	for _, said := range r.Conditions {
		i, planned := c.channelAt(said.FrequencyHz)
		if !planned {
			continue
		}
		ch := &c.channels[i].conditions
		if said.Spur {
			ch.spurToS = untilS
		}
		if said.SensitivityDBHz > 0 && (ch.mostSensitive == s || c.nowS >= ch.sensitivityToS || said.SensitivityDBHz < ch.sensitivityDBHz) {
			ch.sensitivityDBHz, ch.sensitivityToS, ch.mostSensitive = said.SensitivityDBHz, untilS, s
		}
		switch {
		case said.Overloaded:
			ch.reason, ch.reasonToS, ch.reasonFrom = event.Overloaded, untilS, s
		case said.Jammed:
			ch.reason, ch.reasonToS, ch.reasonFrom = event.Jammed, untilS, s
		case ch.reasonFrom == s:
			ch.reasonFrom = nil
		}
	}
}

// current reports whether a station's latest report tells of the present, and is not from a backlog.
func (c *Combiner) current(s *station) bool { return c.nowS-(s.toS-s.offsetS) < silentS }

// describeCondition fills in a tally's reason, spur and sensitivity.
func (c *Combiner) describeCondition(ch *fusedChannel, t *event.Tally) {
	t.Spur = c.nowS < ch.spurToS
	if c.nowS < ch.sensitivityToS && c.current(ch.mostSensitive) {
		t.SensitivityDBHz = float32(ch.sensitivityDBHz)
	}
	switch {
	case t.State != event.Unknown:
	case ch.reasonFrom != nil && c.nowS < ch.reasonToS && c.current(ch.reasonFrom):
		t.Reason = ch.reason
	case ch.seenBy != nil && !c.current(ch.seenBy):
		t.Reason = event.NoSamples
	}
}
