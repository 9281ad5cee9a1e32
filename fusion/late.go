package fusion

import (
	"math"
	"slices"

	"sensed/detect/event"
)

// A report may come hours after the calls that it tells of. Each call is then joined to the track that it would have
// joined in time, which is brought back from a summary in memory or from the stored calls.

// mostRetired bounds the summaries in memory. It is more than a history can have waiting to be written.
const mostRetired = 20_000

// archive holds the retired tracks.
type archive struct {
	// retired is oldest first. Tracks up to forgottenToS may be only in Config.Recall.
	retired      []*track
	forgottenToS float64
	// earlier stands for the stations behind a summary.
	earlier *station
}

// past reports whether a time is too long ago for a prompt station to be telling of it.
func (c *Combiner) past(atS float64) bool { return atS < c.nowS-silentS }

// archived reports whether the tracks of some time may have been retired.
func (c *Combiner) archived(atS float64) bool { return c.past(atS) || atS < c.forgottenToS }

func (c *Combiner) retire(t *track) {
	if !t.revived {
		c.compareClocks(t)
		c.scoreStations(t)
	}
	for _, p := range t.calls {
		c.settle(t, p)
	}
	if t.started {
		c.revise(t)
	} else {
		t.summary = new(c.describe(t))
	}
	c.channels[t.channel].active--
	c.shelve(t)
}

// settle does the accounts of a station's call that its track is about to let go of.
func (c *Combiner) settle(t *track, p *stationCall) {
	if !p.Hopped && !t.revived {
		c.channels[t.channel].stationBusyS += p.DurationS / float64(max(1, c.voters(t)))
	}
	p.shared = len(t.heard) > 1
}

func (c *Combiner) shelve(t *track) {
	t.retired, t.evidence, t.retirements, c.retired = true, nil, t.retirements+1, append(c.retired, t)
}

func (c *Combiner) evict() {
	for ; len(c.retired) > mostRetired; c.retired = c.retired[1:] {
		t := c.retired[0]
		if t.retirements--; t.retirements == 0 && t.retired {
			ch := &c.channels[t.channel]
			ch.tracks, c.forgottenToS = slices.DeleteFunc(ch.tracks, func(u *track) bool { return u == t }), max(c.forgottenToS, t.toS)
		}
	}
}

// restore makes a retired track of a summary.
func (c *Combiner) restore(channel int, summary Call, started bool) *track {
	c.lastID++
	summary.ID, summary.Index, summary.Channel, summary.Ended = c.lastID, channel, c.config.Plan.Channels[channel], true
	if !event.IsLevel(summary.PowerDBFS) {
		summary.PowerDBFS = math.Inf(-1)
	}
	p := stationCall{Call: summary, station: c.earlier}
	t := &track{channel: channel, uid: summary.UID, id: summary.ID, interval: p.interval(), wellTimed: p.wellTimed(), started: started, closed: started, summary: &summary}
	c.channels[channel].tracks = append(c.channels[channel].tracks, t)
	c.shelve(t)
	return t
}

// revive makes the tracks of a channel that touch e active again.
func (c *Combiner) revive(channel int, e interval) {
	ch := &c.channels[channel]
	if c.config.Recall != nil && e.fromS < c.forgottenToS {
		for _, stored := range c.config.Recall(c.config.Plan.Channels[channel].FrequencyHz, e.fromS, e.toS) {
			if !slices.ContainsFunc(ch.tracks, func(t *track) bool { return t.uid == stored.UID }) {
				stored.StartS = stored.SteadyS
				c.restore(channel, Call{Transmission: stored, Hopped: c.onlyHopped(channel, stored)}, true)
			}
		}
	}
	for _, t := range ch.tracks {
		if !t.absorbed && t.overlapS(e) >= 0 {
			c.thaw(t)
		}
	}
}

// thaw gives a retired track its summary for evidence.
func (c *Combiner) thaw(t *track) {
	if !t.retired {
		return
	}
	c.activate(t)
	p := &stationCall{Call: *t.summary, station: c.earlier, track: t}
	p.Ended, t.revived, t.calls, t.strongest = true, true, []*stationCall{p}, p
	if t.started {
		t.credited = p.interval()
	}
	for _, h := range p.Hearers {
		if s := c.byName[h.Station]; s != nil {
			t.heard[s] = h.CN0DBHz
		}
	}
}

// revise announces an ended call again if it has changed.
func (c *Combiner) revise(t *track) {
	const sameS = 0.002 // A stored time is rounded to a millisecond.
	now, was := c.describe(t), t.summary
	if math.Abs(now.StartS-was.StartS) < sameS && math.Abs(now.DurationS-was.DurationS) < sameS && slices.Equal(now.Hearers, was.Hearers) &&
		now.Kind == was.Kind && now.Cut == was.Cut && now.Partial == was.Partial && now.Blocked == was.Blocked && now.Significant == was.Significant {
		return
	}
	c.creditTrack(t, t.dated())
	t.summary, c.revisions = &now, append(c.revisions, Revision{now, *was})
}

// mergeTracks joins the tracks that later reports have shown to be one call, such as the fragments that a distant station heard.
func (c *Combiner) mergeTracks() {
	for i := 0; i < len(c.active); i++ {
		t := c.active[i]
		if t.absorbed || c.config.Recorded {
			continue
		}
		if c.measure(t); t.interval == t.merged {
			continue
		}
		timeSet{t.merged}.outside(t.interval, func(e interval) {
			if c.archived(e.fromS) {
				c.revive(t.channel, e.widened(faintGapS))
			}
		})
		t.merged = t.interval
		for _, u := range c.channels[t.channel].tracks {
			if u == t || u.retired || u.absorbed || !c.same(t, u) {
				continue
			}
			// A faint track goes into a well-timed one, and otherwise one that was announced keeps its name.
			if u.wellTimed && !t.wellTimed || u.wellTimed == t.wellTimed && u.started && !t.started {
				c.absorb(u, t)
				break
			}
			c.absorb(t, u)
		}
	}
}

// same reports whether two tracks are one call. Until a station has timed its end, the last overrunS of a track may be no part of it, and may overlap a reply.
func (c *Combiner) same(t, u *track) bool {
	overlapS := t.overlapS(u.interval)
	if overlapS <= -faintGapS || !u.fits(t.interval, t.wellTimed) {
		return false
	}
	unsure := func(t *track) bool {
		return t.endedS < t.toS && slices.ContainsFunc(t.calls, func(p *stationCall) bool { return p.open() || p.cutShort() })
	}
	return overlapS > overrunS || math.Abs(t.fromS-u.fromS) < togetherS || !t.wellTimed && !u.wellTimed || !unsure(t) && !unsure(u)
}

func (c *Combiner) absorb(t, part *track) {
	for _, p := range part.calls {
		p.track = t
	}
	if t.hinted == nil {
		t.hinted = part.hinted
	} else if part.hinted != nil {
		t.hinted.absorb(part.hinted)
	}
	t.calls, t.changedS, part.absorbed = append(t.calls, part.calls...), c.nowS, true
	c.measure(t)
}

// withdraw takes back a track that was absorbed. It returns its end, if it was on air.
func (c *Combiner) withdraw(t *track) (events []Call) {
	if c.creditTrack(t, interval{}); t.started {
		e := c.describe(t)
		if t.summary != nil {
			e.StartS = t.summary.StartS
		}
		if e.Ended = true; !t.closed {
			events = append(events, e)
		}
		e.Withdrawn = true
		c.revisions = append(c.revisions, Revision{e, e})
	}
	c.channels[t.channel].active--
	c.shelve(t)
	return events
}
