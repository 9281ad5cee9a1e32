package fusion

import (
	"cmp"
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// From wellTimedDBHz up, a call's start and end are accurate enough to compare between stations.
	wellTimedDBHz = 30
	// Faint calls are declared late and in fragments, so those within faintGapS are one.
	faintGapS = 0.6
	// mostTracks and mostChannelTracks bound the memory against which late reports are matched.
	mostTracks, mostChannelTracks = 200_000, 8192
	// mostOnAir bounds one station's calls on air.
	mostOnAir = 4096
)

// stationCall is one station's measurement of a call.
type stationCall struct {
	Call
	station *station
	// startsWith, if set, is another station's measurement of the same call, whose start replaces this one's.
	startsWith *stationCall
	// abandoned says that its station fell silent or lost trust before it reported the end.
	abandoned bool
	// changedS is when it was last reported.
	changedS float64
	// shared says that another station heard it too.
	shared bool
	track  *track
	// skipS is the first part of a hopping radio's call, which an earlier stationCall already accounts for.
	skipS float64
}

func (p *stationCall) interval() interval {
	startS := p.StartS - p.station.offsetS
	if p.startsWith != nil {
		startS = p.startsWith.interval().fromS
	}
	return interval{startS + p.skipS, startS + p.DurationS}
}

func (p *stationCall) wellTimed() bool { return p.CN0DBHz >= wellTimedDBHz && !p.Hopped }
func (p *stationCall) open() bool      { return !p.Ended && !p.abandoned }

// hasTrueEdges reports whether its start and end are the transmitter's key-up and key-down, accurately timed.
func (p *stationCall) hasTrueEdges() bool {
	return p.wellTimed() && !p.Partial && !p.Cut && !p.abandoned
}

// interval is a span of time on the clock that all stations are aligned to.
type interval struct{ fromS, toS float64 }

func (e interval) lengthS() float64 { return e.toS - e.fromS }
func (e interval) union(f interval) interval {
	return interval{min(e.fromS, f.fromS), max(e.toS, f.toS)}
}

// overlapS is negative across a gap.
func (e interval) overlapS(f interval) float64 { return min(e.toS, f.toS) - max(e.fromS, f.fromS) }

var emptyInterval = interval{math.Inf(1), math.Inf(-1)}

// track is one transmission, or what may prove to be one.
type track struct {
	channel int
	interval
	wellTimed bool
	// retired says that it only keeps late reports from being counted again.
	started, closed, retired bool
	*evidence
}

// evidence is what an active track rests on.
type evidence struct {
	id    uint64
	calls []*stationCall
	// strongest is the call with the highest C/N0, with parked radios preferred. It is nil if there are only hints.
	strongest *stationCall
	heard     map[*station]float64
	hinted    *hintEvidence
	// changedS is when evidence last came, and creditedS how much of the track's length the ledger already holds.
	changedS, creditedS float64
	// counted caches the number of voters as of countedS.
	counted  int
	countedS float64
}

// addCalls takes in a report's calls, but not provisional ones: by the time such a call was withdrawn, it could have merged
// other stations' separate calls into one.
func (c *Combiner) addCalls(s *station, r *Report) {
	s.provisional = s.provisional[:0]
	for _, call := range r.Calls {
		channel, ok := c.channelAt(call.Channel.FrequencyHz)
		if call.Withdrawn || call.Provisional && !call.Ended {
			if ok && !call.Ended {
				s.provisional = append(s.provisional, channel)
			}
			continue
		}
		p := s.onAir[call.ID]
		// A station that has restarted counts from 1 again.
		if p != nil && (p.Index != channel || math.Abs(p.StartS-call.StartS) > max(1, p.DurationS)) {
			p.abandoned, p = true, nil
		}
		if !ok || p == nil && len(s.onAir) >= mostOnAir {
			continue
		}
		if again := p != nil && p.seenAgain(call); p == nil || again {
			if p = (&stationCall{station: s}); again {
				p.skipS = call.DurationS - leastSeenS
			}
			s.onAir[call.ID], s.latest[channel] = p, p
			c.waiting = append(c.waiting, p)
		}
		p.Call, p.changedS = call, r.ToS
		if p.Index = channel; call.Ended {
			delete(s.onAir, call.ID)
			c.ended = append(c.ended, p)
		}
	}
	for id, p := range s.onAir {
		if p.changedS != r.ToS {
			p.abandoned = true
			delete(s.onAir, id)
		}
	}
}

// cut abandons a silent station's calls on air. If it reports them again, they rejoin their tracks.
func (s *station) cut() {
	for _, p := range s.onAir {
		p.abandoned = true
	}
	clear(s.onAir)
}

// assignTrack puts a station's call in an existing or a new track. It returns false if it is too soon to tell which.
func (c *Combiner) assignTrack(p *stationCall) (done bool) {
	if p.station.distrusted() {
		return true
	}
	t, wait := c.matchByDuration(p)
	if wait {
		return false
	}
	if t == nil {
		t = c.overlapping(p.Index, p.interval(), p.wellTimed())
	}
	if t == nil && p.Hopped {
		t = c.matchAcrossVisits(p)
	}
	if t == nil {
		t = c.matchOnAdjacentChannel(p)
	}
	if t == nil {
		t = c.newTrack(p.Index, p.interval())
	}
	if p.track, p.shared = t, t.retired; !t.retired {
		t.calls, t.changedS = append(t.calls, p), c.nowS
		t.include(p)
	}
	return true
}

// overlapping returns the track on a channel that e belongs to, if any.
func (c *Combiner) overlapping(channel int, e interval, wellTimed bool) (best *track) {
	bestS := -faintGapS
	for _, t := range c.channels[channel].tracks {
		overlapS := t.overlapS(e)
		if overlapS <= bestS {
			continue
		}
		// Two well-timed calls that barely overlap are a call and its reply, so they stay separate.
		if wellTimed && t.wellTimed && overlapS < min(0.2, e.lengthS()/2, t.lengthS()/2)-0.02 {
			continue
		}
		if wellTimed != t.wellTimed && overlapS < -event.HintStepS/2 || t.retired && !t.started {
			continue
		}
		best, bestS = t, overlapS
	}
	return best
}

// matchOnAdjacentChannel finds a call that a receiver with an unknown frequency error has put on the next channel.
func (c *Combiner) matchOnAdjacentChannel(p *stationCall) *track {
	const sameCarrierHz, togetherS = 1500, 0.05
	for _, channel := range [...]int{p.Index - 1, p.Index + 1} {
		if channel < 0 || channel >= len(c.channels) {
			continue
		}
		t := c.overlapping(channel, p.interval(), p.wellTimed())
		if t == nil || t.retired || t.strongest == nil || t.has(p.station) {
			continue
		}
		q := t.strongest
		apartHz := math.Abs(p.Channel.FrequencyHz + p.OffsetHz - q.Channel.FrequencyHz - q.OffsetHz)
		if apartHz < sameCarrierHz || !(p.Verified && q.Verified) && p.hasTrueEdges() && q.hasTrueEdges() && math.Abs(p.interval().fromS-t.fromS) < togetherS {
			return t
		}
	}
	return nil
}

func (c *Combiner) newTrack(channel int, e interval) *track {
	t := &track{channel: channel, interval: e, evidence: &evidence{heard: map[*station]float64{}, changedS: c.nowS}}
	ch := &c.channels[channel]
	ch.tracks, c.active = append(ch.tracks[max(0, len(ch.tracks)-mostChannelTracks+1):], t), append(c.active, t)
	return t
}

func (t *track) has(s *station) bool {
	_, ok := t.heard[s]
	return ok
}

// include widens a track to cover a station's call. Once any call is well timed, only such calls set the edges.
func (t *track) include(p *stationCall) {
	t.heard[p.station] = max(t.heard[p.station], p.CN0DBHz)
	if t.strongest == nil || t.strongest.Hopped && !p.Hopped || t.strongest.Hopped == p.Hopped && p.CN0DBHz > t.strongest.CN0DBHz {
		t.strongest = p
	}
	switch {
	case t.closed:
	case p.wellTimed() && !t.wellTimed:
		t.interval, t.wellTimed = p.interval(), true
	case p.wellTimed() == t.wellTimed:
		t.interval = t.union(p.interval())
	}
}

// measure recomputes a track's interval from the latest reports, and reports whether it may still be on air.
func (c *Combiner) measure(t *track) (open bool) {
	t.interval, t.wellTimed = emptyInterval, false
	if t.hinted != nil {
		t.interval = t.hinted.interval()
	}
	for _, p := range t.calls {
		t.include(p)
	}
	for _, p := range t.calls {
		open = open || p.open() && p.wellTimed() == t.wellTimed
	}
	if t.wellTimed && c.config.Recorded && !t.strongest.station.settled() {
		// Other stations' clocks may still outvote this one on when the call began.
		return open || c.nowS < t.toS+mostSkewS+1
	}
	if t.wellTimed {
		// Wait 0.3 s for the other stations to notice the end.
		return open || c.reportedToS < t.toS+0.3
	}
	return open || c.reportedToS < t.toS+2*faintGapS || c.nowS < t.changedS+faintGapS
}

// decide starts, ends and retires the active tracks.
func (c *Combiner) decide() (events []Call) {
	c.active = slices.DeleteFunc(c.active, func(t *track) bool {
		ch := &c.channels[t.channel]
		if !t.closed {
			open := c.measure(t) && !c.flushing
			if !t.started && c.passesRule(t) {
				c.lastID++
				t.id, t.started = c.lastID, true
				ch.onAir++
				events = append(events, c.describe(t))
			}
			if t.started {
				if t.strongest == nil || !t.strongest.Hopped || ch.parkedAt(t.toS) {
					ch.busyS += t.lengthS() - t.creditedS
				}
				t.creditedS = t.lengthS()
			}
			if t.closed = t.started && !open; t.closed {
				ch.onAir--
				events = append(events, c.describe(t))
			}
			if open {
				t.changedS = max(t.changedS, c.nowS-faintGapS-ReportS)
				return false
			}
		}
		// A station whose clock is out may yet report it.
		if c.nowS < max(t.changedS, t.toS)+mostSkewS+1 {
			return false
		}
		c.retire(t)
		return true
	})
	for ; len(c.past) > mostTracks; c.past = c.past[1:] {
		ch := &c.channels[c.past[0].channel]
		ch.tracks = slices.DeleteFunc(ch.tracks, func(t *track) bool { return t == c.past[0] })
	}
	return events
}

func (c *Combiner) retire(t *track) {
	c.compareClocks(t)
	c.scoreStations(t)
	for _, p := range t.calls {
		if !p.Hopped {
			c.channels[t.channel].stationBusyS += p.DurationS / float64(max(1, c.voters(t)))
		}
		p.shared = len(t.heard) > 1
	}
	t.retired, t.evidence, c.past = true, nil, append(c.past, t)
}

// voters counts the stations that heard a track, or would have.
func (c *Combiner) voters(t *track) (n int) {
	if t.countedS == c.nowS && t.counted > 0 {
		return t.counted
	}
	for _, s := range c.stations {
		if !s.distrusted() && t.has(s) || s.health == Healthy && c.listened(s, t.channel, t.fromS, t.toS) {
			n++
		}
	}
	t.counted, t.countedS = n, c.nowS
	return n
}

// passesRule reports whether the fusion rule accepts a track as a transmission.
func (c *Combiner) passesRule(t *track) bool {
	if t.hinted != nil {
		return true
	}
	votes, doubt := 0, 1.0
	for s := range t.heard {
		if !s.distrusted() {
			votes++
		}
	}
	for _, p := range t.calls {
		if p.Significant && !p.station.distrusted() {
			doubt = 0
		}
		doubt = min(doubt, 1-p.Confidence)
	}
	switch {
	case votes == 0:
		return false
	case c.config.Rule == "or" || c.poolsHints() && (doubt == 0 || votes > 1):
		return true
	case c.reportedToS < t.fromS+ReportS:
		// Who was listening is not known yet.
		return false
	}
	n := c.voters(t)
	switch c.config.Rule {
	case "and":
		return votes >= n
	case "k-of-n":
		return votes >= min(cmp.Or(c.config.K, n/2+1), n)
	}
	// Half of the false-alarm budget is for pooled hints. The listening stations share the other half for lone calls.
	return n == 1 || callsPerHour*doubt/(1-doubt)*float64(n) <= c.config.FalseAlarmsPerHour/2
}

// callsPerHour is the prior rate of faint calls, which converts between a confidence and a rate of false alarms.
const callsPerHour = 10

// OnAir returns the latest figures of the transmissions that have started and not ended.
func (c *Combiner) OnAir() (events []Call) {
	for _, t := range c.active {
		if t.started && !t.closed {
			events = append(events, c.describe(t))
		}
	}
	return events
}

func (c *Combiner) describe(t *track) Call {
	e := Call{Ended: t.closed}
	channel := c.config.Plan.Channels[t.channel]
	if t.strongest != nil {
		e.Transmission = t.strongest.Transmission
		e.OffsetHz += t.strongest.Channel.FrequencyHz - channel.FrequencyHz
		e.Cut, e.Provisional = e.Cut || t.strongest.abandoned, false
	} else {
		e.Kind, e.CN0DBHz, e.OffsetHz = event.KindUnknown, t.hinted.cn0DBHz, t.hinted.frequencyHz-channel.FrequencyHz
		// Hints carry no power, and zero would be full scale.
		e.PowerDBFS = math.Inf(-1)
	}
	if t.hinted != nil {
		e.Confidence = max(e.Confidence, 1/(1+math.Exp(-t.hinted.surprisal)*poolTrialsPerHour/callsPerHour))
	}
	for _, p := range t.calls {
		e.Significant, e.Blocked = e.Significant || p.Significant, e.Blocked || p.Blocked
		e.Partial, e.Cut = e.Partial && !p.hasTrueEdges(), e.Cut && !p.hasTrueEdges()
	}
	e.ID, e.Index, e.Channel, e.StartS, e.DurationS = t.id, t.channel, channel, t.fromS+t.skewS(), t.lengthS()
	for s, cn0DBHz := range t.heard {
		e.Hearers = append(e.Hearers, event.Hearer{Station: s.name, CN0DBHz: event.LevelOrZero(cn0DBHz)})
	}
	slices.SortFunc(e.Hearers, func(a, b event.Hearer) int { return cmp.Compare(a.Station, b.Station) })
	return e
}
