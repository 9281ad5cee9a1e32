package fusion

import "slices"

// A hopping radio sees a channel only in glimpses. Its silence has no vote, its
// account of a call yields to a parked radio's, and its time counts only where
// no parked radio watches, as it was measured rather than by the calls' lengths.

// Visit is what a hopping radio found on each channel of a Span.
type Visit struct {
	// RevisitS is the longest that it stays away, or 0 for a parked radio.
	RevisitS float64
	// It listened for ObservedS, of which BusyS were busy.
	ObservedS, BusyS float64
}

// visits is what hopping radios have brought to a channel.
type visits struct {
	// lookedS and lookedBusyS are not yet in the ledger.
	lookedS, lookedBusyS float64
	// The latest visit was reported at visitedToS. It stands until idleToS, and the next is due by dueS.
	visitedToS, idleToS, dueS float64
	revisitS                  float64
}

// parkedAt reports whether a parked radio was watching until about atS.
func (ch *fusedChannel) parkedAt(atS float64) bool { return atS-ch.observedToS < silentS }

// visit credits a visit to a run of channels that was reported at toS.
func (c *Combiner) visit(s *station, run [2]int, v Visit, toS float64) {
	if c.nowS > 0 {
		toS = min(toS, c.nowS+silentS)
	}
	for i := run[0]; i < run[1] && s.health == Healthy; i++ {
		ch := &c.channels[i]
		if ch.parkedAt(toS) || !c.reaches(s, i) || toS <= ch.visitedToS || v.ObservedS <= 0 {
			continue
		}
		// Many radios together observe no more than all of the time.
		share := min(1, (toS-ch.visitedToS)/v.ObservedS)
		ch.lookedS, ch.lookedBusyS = ch.lookedS+share*v.ObservedS, ch.lookedBusyS+share*min(v.BusyS, v.ObservedS)
		ch.visitedToS, ch.dueS, ch.revisitS = toS, toS+v.RevisitS+silentS, v.RevisitS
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

// seenAgain reports whether a hopping radio has found its call going on after the
// fused one ended. It cannot tell that from the next call, as a parked radio could.
func (p *piece) seenAgain(call Call) bool {
	return p.Hopped && p.track != nil && (p.track.closed || p.track.retired) && call.DurationS > p.DurationS+glimpseS
}

// glimpsed returns the track of a call that another hopping radio saw before p, and has not seen end.
func (c *Combiner) glimpsed(p *piece) *track {
	for _, t := range c.active {
		if t.channel == p.Index && !t.closed && !t.sharp && !t.has(p.station) && t.fromS < p.extent().toS &&
			slices.ContainsFunc(t.pieces, func(q *piece) bool { return q.Hopped && q.open() }) {
			return t
		}
	}
	return nil
}

// glimpseS is about the least that a visit sees of a call.
const glimpseS = 0.1

// parkedOnAir counts the calls on air that a station's parked radios hear.
func (s *station) parkedOnAir() (n int) {
	for _, p := range s.onAir {
		if !p.Hopped {
			n++
		}
	}
	return n
}
