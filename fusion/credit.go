package fusion

import (
	"cmp"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

const (
	// mostCoverages bounds the history of which channels a station watched.
	mostCoverages = 256
	// A gap of up to seamS between two reports comes from a correction of the clock, and was observed.
	seamS = 0.05
	// mostCreditS bounds the part of a call that is credited at once, which is long only if reports of it were lost.
	mostCreditS = 3600
)

// coverage is an interval, on a station's own clock, in which it watched the same runs of channels.
type coverage struct {
	fromS, toS float64
	runs       [][2]int
}

// account is a channel's time. Each moment is credited once, whichever station tells of it and however late.
type account struct {
	// observed holds the time that parked radios watched.
	observed timeSet
	// held is the busy time of the last track that covered it.
	held interval
	// observedS, busyS and stationBusyS (the stations' mean busy time) are not yet in the ledger. idleS is the observed
	// time not yet counted as busy, which keeps the ledger's occupancy under 100%.
	observedS, busyS, stationBusyS, idleS float64
}

// take returns the time since the last call. Busy time that was taken back is set against later calls, as a total cannot fall.
func (a *account) take() event.Tally {
	a.idleS += a.observedS
	busyS := max(0, min(a.busyS, a.idleS))
	t := event.Tally{ObservedS: a.observedS, BusyS: busyS, QuickBusyS: a.stationBusyS, LevelS: a.observedS}
	a.idleS, a.busyS, a.observedS, a.stationBusyS = a.idleS-busyS, min(a.busyS-busyS, lostS), 0, 0
	return t
}

// credit adds time to one channel. It joins the last credit where that is the same for the channel before.
func (c *Combiner) credit(channel int, credit event.Credit) {
	ch := &c.channels[channel]
	ch.observedS, ch.busyS = ch.observedS+credit.ObservedS, ch.busyS+credit.BusyS
	if n := len(c.credits); n > 0 {
		if credit.First, credit.End = c.credits[n-1].First, channel; credit == c.credits[n-1] {
			c.credits[n-1].End++
			return
		}
	}
	credit.First, credit.End = channel, channel+1
	c.credits = append(c.credits, credit)
}

// observe credits the part of e that no radio has accounted for.
func (c *Combiner) observe(channel int, e interval) {
	ch := &c.channels[channel]
	if n := len(ch.observed); n > 0 && ch.observed[n-1].fromS <= e.fromS && ch.observed[n-1].toS >= e.toS || e.toS <= e.fromS {
		return
	}
	e = ch.observed.joined(e, seamS)
	ch.observed.outside(e, func(fresh interval) {
		ch.visited.outside(fresh, func(e interval) { c.credit(channel, event.Credit{EndS: e.toS, ObservedS: e.lengthS()}) })
	})
	ch.observed = ch.observed.with(e)
}

// channelRun returns the indices of the channels from lowHz to highHz.
func (c *Combiner) channelRun(lowHz, highHz float64) (run [2]int) {
	for i, hz := range [...]float64{lowHz - 1, highHz + 1} {
		run[i], _ = slices.BinarySearchFunc(c.config.Plan.Channels, hz, func(c band.Channel, hz float64) int { return cmp.Compare(c.FrequencyHz, hz) })
	}
	return run
}

// addCoverage records which channels a station watched, and credits them with the time.
func (c *Combiner) addCoverage(s *station, r *Report) {
	var runs [][2]int
	s.watched = 0
	for _, span := range r.Spans {
		if run := c.channelRun(span.LowHz, span.HighHz); span.RevisitS > 0 {
			c.visit(s, run, span.Visit, r.ToS-s.offsetS)
		} else if run[0] < run[1] {
			runs, s.watched = append(runs, run), s.watched+run[1]-run[0]
		}
	}
	if last := len(s.coverage) - 1; last >= 0 && math.Abs(s.coverage[last].toS-r.FromS) < ReportS && slices.Equal(s.coverage[last].runs, runs) {
		s.coverage[last].toS = r.ToS
	} else {
		s.coverage = append(s.coverage[max(0, len(s.coverage)-mostCoverages+1):], coverage{r.FromS, r.ToS, runs})
	}
	if s.health != Healthy {
		return
	}
	e := interval{r.FromS - s.offsetS, r.ToS - s.offsetS}
	if c.nowS > 0 {
		// A clock that runs ahead must not use up the time that others will report.
		aheadS := max(0, e.toS-c.nowS-silentS)
		e = interval{e.fromS - aheadS, e.toS - aheadS}
	}
	for _, run := range runs {
		for i := run[0]; i < run[1]; i++ {
			if ch := &c.channels[i]; !c.inCoverage(s, i) {
				if ch.seenBy == s {
					ch.seenS = math.Inf(-1)
				}
			} else if c.observe(i, e); r.AgeS < silentS && c.nowS-e.toS < lostS {
				ch.seenS, ch.seenBy = cmp.Or(c.nowS, e.toS), s
			}
		}
	}
}

// creditTrack makes the busy time that a track has been credited with equal to want.
func (c *Combiner) creditTrack(t *track, want interval) {
	if t.credited == want {
		return
	}
	// A station that heard a call was listening all through it, even if some of its reports were lost.
	watched, firstS := false, math.Inf(1)
	for _, p := range t.calls {
		watched = watched || p.station != c.earlier && !p.Hopped && p.station.health == Healthy && c.inCoverage(p.station, t.channel)
		firstS = min(firstS, p.station.firstS)
	}
	if t.hinted != nil {
		firstS = min(firstS, t.hinted.interval().fromS)
	}
	credit := event.Credit{CallID: t.id, CN0DBHz: t.cn0DBHz()}
	change := func(channel int, e interval, sign float64) {
		if e.fromS = max(e.fromS, firstS, e.toS-mostCreditS); watched && sign > 0 && channel == t.channel {
			c.observe(channel, e)
		}
		ch := &c.channels[channel]
		ch.observed.inside(e, func(e interval) {
			ch.visited.outside(e, func(e interval) {
				credit.EndS, credit.BusyS = e.toS, sign*e.lengthS()
				c.credit(channel, credit)
			})
		})
	}
	before := c.widen(t, want)
	for channel := t.run[0]; channel < t.run[1]; channel++ {
		had := t.credited
		if channel < before[0] || channel >= before[1] {
			had = interval{}
		}
		timeSet{had}.outside(want, func(e interval) { change(channel, e, 1) })
		timeSet{want}.outside(had, func(e interval) { change(channel, e, -1) })
		c.channels[channel].held = want
	}
	t.credited = want
}

// widen adds to a track's run the channels that it has come to cover, unless another track holds them during e. A run never
// shrinks, so that time is taken back from the channels that were given it. It returns the run that has t.credited.
func (c *Combiner) widen(t *track, e interval) (before [2]int) {
	first, end := c.covered(t)
	if t.run[0] == t.run[1] {
		if t.run = [2]int{t.channel, t.channel + 1}; t.credited != (interval{}) {
			// It was thawed, and only its width tells where its time went.
			t.run = [2]int{first, end}
		}
	}
	before = t.run
	for t.run[0] > first && c.channels[t.run[0]-1].held.overlapS(e) <= 0 {
		t.run[0]--
	}
	for t.run[1] < end && c.channels[t.run[1]].held.overlapS(e) <= 0 {
		t.run[1]++
	}
	return before
}

// covered returns the channels that a track makes busy, from first up to end. Outside the airband that may be many.
func (c *Combiner) covered(t *track) (first, end int) {
	if p := t.strongest; p != nil && !band.InAirband(p.FrequencyHz) {
		// As on a station, a signal covers a channel if it reaches a quarter of the way in.
		middleHz, reachHz := p.FrequencyHz+p.OffsetHz, p.BandwidthHz/2+c.config.Plan.WidthHz(p.FrequencyHz)/4
		run := c.channelRun(middleHz-reachHz, middleHz+reachHz)
		return min(run[0], t.channel), max(run[1], t.channel+1)
	}
	return t.channel, t.channel + 1
}

// inCoverage reports whether a station could hear one of a channel's known transmitters, if there are any. Only then is its
// silence evidence that the channel is idle.
func (c *Combiner) inCoverage(s *station, channel int) bool {
	if s.position == nil || len(c.transmitters) == 0 {
		return true
	}
	known := c.transmitters[channel]
	return known == nil || slices.ContainsFunc(known, func(t Transmitter) bool { return t.Hypothesis(*s.position, false) == B0 })
}

// sharesChannels reports whether two stations last watched some channel in common.
func (s *station) sharesChannels(other *station) bool {
	if len(s.coverage) == 0 || len(other.coverage) == 0 {
		return false
	}
	return slices.ContainsFunc(s.coverage[len(s.coverage)-1].runs, func(a [2]int) bool {
		return slices.ContainsFunc(other.coverage[len(other.coverage)-1].runs, func(b [2]int) bool { return a[0] < b[1] && b[0] < a[1] })
	})
}

// listened reports whether a station could have heard a channel at some time from fromS to toS.
func (c *Combiner) listened(s *station, channel int, fromS, toS float64) bool {
	for _, v := range slices.Backward(s.coverage) {
		if v.toS-s.offsetS < fromS {
			break
		}
		if v.fromS-s.offsetS <= toS && slices.ContainsFunc(v.runs, func(run [2]int) bool { return channel >= run[0] && channel < run[1] }) {
			return c.inCoverage(s, channel)
		}
	}
	return false
}
