package fusion

import (
	"slices"

	"sensed/detect/event"
)

// A hopping radio hears a channel only during short visits. So its silence has no vote, and a parked radio's timing of a
// call is preferred. Its time counts only where no parked radio watches, and then as the busy time measured during the
// visits, not as the calls' durations.

// Visit is what a hopping radio found on each channel of a Span.
type Visit struct {
	// RevisitS is the longest that it stays away, or 0 for a parked radio.
	RevisitS float64
	// It listened for ObservedS, of which BusyS were busy.
	ObservedS, BusyS float64
}

// visits is what hopping radios have brought to a channel.
type visits struct {
	// visited holds the time that the visits stand for.
	visited timeSet
	// The channel reads idle until idleToS, and the next visit is due by dueS.
	idleToS, dueS float64
	revisitS      float64
}

// parkedAt reports whether a parked radio was watching until about atS.
func (ch *fusedChannel) parkedAt(atS float64) bool {
	return ch.observed.touches(interval{atS - silentS, atS})
}

// visit credits a visit to a run of channels that was reported at toS.
func (c *Combiner) visit(s *station, run [2]int, v Visit, toS float64) {
	if c.nowS > 0 {
		toS = min(toS, c.nowS+silentS)
	}
	for i := run[0]; i < run[1] && s.health == Healthy; i++ {
		ch := &c.channels[i]
		if ch.parkedAt(toS) || !c.inCoverage(s, i) || ch.visited.touches(interval{toS, toS}) || v.ObservedS <= 0 {
			continue
		}
		// Many radios together observe no more than all of the time.
		e := ch.visited.joined(interval{toS, toS}, v.RevisitS+silentS)
		if e.lengthS() == 0 {
			e.fromS -= v.ObservedS
		}
		share := min(1, e.lengthS()/v.ObservedS)
		credit := event.Credit{EndS: toS, ObservedS: share * v.ObservedS, BusyS: share * min(v.BusyS, v.ObservedS), AbsenceS: v.RevisitS}
		c.credit(i, credit)
		ch.visited, ch.stationBusyS = ch.visited.with(e), ch.stationBusyS+credit.BusyS
		ch.dueS, ch.revisitS = max(ch.dueS, toS+v.RevisitS+silentS), v.RevisitS
		if c.nowS-toS < silentS {
			ch.idleToS = c.nowS + ReportS
		}
	}
}

// Hopped returns the runs of channels that only hopping radios watch, and the longest that those stay away.
func (c *Combiner) Hopped() (spans []Span, revisitS float64) {
	inside := false
	for i := range c.channels {
		ch, hz := &c.channels[i], c.config.Plan.Channels[i].FrequencyHz
		hopped := c.nowS < ch.dueS && !ch.parkedAt(c.nowS)
		if hopped && !inside {
			spans = append(spans, Span{LowHz: hz})
		}
		if inside = hopped; hopped {
			spans[len(spans)-1].HighHz, revisitS = hz, max(revisitS, ch.revisitS)
		}
	}
	return spans, revisitS
}

// onlyHopped reports whether a stored call was timed by visits, so that later visits may still extend it. History does not
// say so, but such a call is partial, and none of its hearers was parked on its channel.
func (c *Combiner) onlyHopped(channel int, stored event.Transmission) bool {
	return stored.Partial && !slices.ContainsFunc(stored.Hearers, func(h event.Hearer) bool {
		s := c.byName[h.Station]
		return s == nil || c.listened(s, channel, stored.StartS, stored.StartS+stored.DurationS)
	})
}

// seenAgain reports whether a hopping radio has extended a call that a parked one has seen end. It
// cannot tell one long call from two, so the extension is treated as a new call.
func (p *stationCall) seenAgain(call Call) bool {
	return p.Hopped && p.track != nil && (p.track.closed || p.track.retired) && p.track.wellTimed && call.DurationS > p.DurationS+leastSeenS
}

// matchAcrossVisits returns the track of a call that another hopping radio saw before p, and has not seen end.
func (c *Combiner) matchAcrossVisits(p *stationCall) *track {
	for _, t := range c.active {
		if t.channel == p.Index && !t.closed && !t.wellTimed && !t.has(p.station) && t.fromS < p.interval().toS &&
			slices.ContainsFunc(t.calls, func(q *stationCall) bool { return q.Hopped && q.open() }) {
			return t
		}
	}
	return nil
}

// leastSeenS is about the shortest part of a call that a visit can detect.
const leastSeenS = 0.1

// parkedOnAir counts the calls on air that a station's parked radios hear.
func (s *station) parkedOnAir() (n int) {
	for _, p := range s.onAir {
		if !p.Hopped {
			n++
		}
	}
	return n
}
