package fusion

import (
	"cmp"
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// sharpDBHz is the strength from which a call's edges are exact enough to compare.
	sharpDBHz = 30
	// Faint calls are declared late and in fragments, so those within faintGapS are one.
	faintGapS = 0.6
	// mostTracks and mostChannelTracks bound the memory against which late reports are matched.
	mostTracks, mostChannelTracks = 200_000, 8192
	// mostOnAir bounds one station's calls on air.
	mostOnAir = 4096
)

// piece is one station's account of a call.
type piece struct {
	Call
	station *station
	// anchor, if set, is the piece that it starts with, whatever its clock says.
	anchor *piece
	// dropped says that its station was lost or distrusted while it was on air.
	dropped bool
	// changedS is when it was last reported.
	changedS float64
	// shared says that another station heard it too.
	shared bool
	track  *track
	// skipS from the start of a hopping radio's call belong to earlier pieces.
	skipS float64
}

func (p *piece) extent() extent {
	startS := p.StartS - p.station.offsetS
	if p.anchor != nil {
		startS = p.anchor.extent().fromS
	}
	return extent{startS + p.skipS, startS + p.DurationS}
}

func (p *piece) sharp() bool { return p.CN0DBHz >= sharpDBHz && !p.Hopped }
func (p *piece) open() bool  { return !p.Ended && !p.dropped }

// whole reports whether both of its edges are the transmitter's own.
func (p *piece) whole() bool { return p.sharp() && !p.Partial && !p.Cut && !p.dropped }

// extent is a stretch of the common clock.
type extent struct{ fromS, toS float64 }

func (e extent) lengthS() float64      { return e.toS - e.fromS }
func (e extent) union(f extent) extent { return extent{min(e.fromS, f.fromS), max(e.toS, f.toS)} }

// overlapS is negative across a gap.
func (e extent) overlapS(f extent) float64 { return min(e.toS, f.toS) - max(e.fromS, f.fromS) }

var never = extent{math.Inf(1), math.Inf(-1)}

// track is one transmission, or what may prove to be one.
type track struct {
	channel int
	extent
	sharp bool
	// retired says that it only keeps late reports from being counted again.
	started, closed, retired bool
	*evidence
}

// evidence is what an active track rests on.
type evidence struct {
	id     uint64
	pieces []*piece
	// lead is the strongest piece, if there is one.
	lead  *piece
	heard map[*station]float64
	faint *faint
	// changedS is when evidence last came, and creditedS its length in the ledger.
	changedS, creditedS float64
	// counted is its voters as of countedS.
	counted  int
	countedS float64
}

// addCalls fuses a call only from its station's verdict on. One that was
// withdrawn later could by then have joined other stations' calls into one.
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
			p.dropped, p = true, nil
		}
		if !ok || p == nil && len(s.onAir) >= mostOnAir {
			continue
		}
		if again := p != nil && p.seenAgain(call); p == nil || again {
			if p = (&piece{station: s}); again {
				p.skipS = call.DurationS - glimpseS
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
			p.dropped = true
			delete(s.onAir, id)
		}
	}
}

// cut gives up on the ends of a station's calls. Any that it reports again find their tracks.
func (s *station) cut() {
	for _, p := range s.onAir {
		p.dropped = true
	}
	clear(s.onAir)
}

// place gives a piece its track, unless it is too soon to tell which.
func (c *Combiner) place(p *piece) (done bool) {
	if p.station.lying() {
		return true
	}
	t, wait := c.twin(p)
	if wait {
		return false
	}
	if t == nil {
		t = c.overlapping(p.Index, p.extent(), p.sharp())
	}
	if t == nil && p.Hopped {
		t = c.glimpsed(p)
	}
	if t == nil {
		t = c.misnamed(p)
	}
	if t == nil {
		t = c.newTrack(p.Index, p.extent())
	}
	if p.track, p.shared = t, t.retired; !t.retired {
		t.pieces, t.changedS = append(t.pieces, p), c.nowS
		t.include(p)
	}
	return true
}

// overlapping returns the track on a channel that e belongs to, if any.
func (c *Combiner) overlapping(channel int, e extent, sharp bool) (best *track) {
	bestS := -faintGapS
	for _, t := range c.channels[channel].tracks {
		overlapS := t.overlapS(e)
		if overlapS <= bestS {
			continue
		}
		// A reply follows closely, and is another transmission.
		if sharp && t.sharp && overlapS < min(0.2, e.lengthS()/2, t.lengthS()/2)-0.02 {
			continue
		}
		if sharp != t.sharp && overlapS < -event.HintStepS/2 || t.retired && !t.started {
			continue
		}
		best, bestS = t, overlapS
	}
	return best
}

// misnamed finds a call that a receiver with an unknown frequency error has put on the next channel.
func (c *Combiner) misnamed(p *piece) *track {
	const sameCarrierHz, togetherS = 1500, 0.05
	for _, channel := range [...]int{p.Index - 1, p.Index + 1} {
		if channel < 0 || channel >= len(c.channels) {
			continue
		}
		t := c.overlapping(channel, p.extent(), p.sharp())
		if t == nil || t.retired || t.lead == nil || t.has(p.station) {
			continue
		}
		q := t.lead
		apartHz := math.Abs(p.Channel.FrequencyHz + p.OffsetHz - q.Channel.FrequencyHz - q.OffsetHz)
		if apartHz < sameCarrierHz || !(p.Verified && q.Verified) && p.whole() && q.whole() && math.Abs(p.extent().fromS-t.fromS) < togetherS {
			return t
		}
	}
	return nil
}

func (c *Combiner) newTrack(channel int, e extent) *track {
	t := &track{channel: channel, extent: e, evidence: &evidence{heard: map[*station]float64{}, changedS: c.nowS}}
	ch := &c.channels[channel]
	ch.tracks, c.active = append(ch.tracks[max(0, len(ch.tracks)-mostChannelTracks+1):], t), append(c.active, t)
	return t
}

func (t *track) has(s *station) bool {
	_, ok := t.heard[s]
	return ok
}

// include widens a track by a piece. Sharp pieces overrule faint ones.
func (t *track) include(p *piece) {
	t.heard[p.station] = max(t.heard[p.station], p.CN0DBHz)
	if t.lead == nil || t.lead.Hopped && !p.Hopped || t.lead.Hopped == p.Hopped && p.CN0DBHz > t.lead.CN0DBHz {
		t.lead = p
	}
	switch {
	case t.closed:
	case p.sharp() && !t.sharp:
		t.extent, t.sharp = p.extent(), true
	case p.sharp() == t.sharp:
		t.extent = t.union(p.extent())
	}
}

// measure takes in the latest figures, and reports whether the track may still be on air.
func (c *Combiner) measure(t *track) (open bool) {
	t.extent, t.sharp = never, false
	if t.faint != nil {
		t.extent = t.faint.extent()
	}
	for _, p := range t.pieces {
		t.include(p)
	}
	for _, p := range t.pieces {
		open = open || p.open() && p.sharp() == t.sharp
	}
	if t.sharp && c.config.Recorded && !t.lead.station.settled() {
		// Stations with other clocks may yet outvote its date.
		return open || c.nowS < t.toS+mostSkewS+1
	}
	if t.sharp {
		// The others take this long to notice the end.
		return open || c.heardToS < t.toS+0.3
	}
	return open || c.heardToS < t.toS+2*faintGapS || c.nowS < t.changedS+faintGapS
}

// decide starts, ends and retires the active tracks.
func (c *Combiner) decide() (events []Call) {
	c.active = slices.DeleteFunc(c.active, func(t *track) bool {
		ch := &c.channels[t.channel]
		if !t.closed {
			open := c.measure(t) && !c.flushing
			if !t.started && c.stands(t) {
				c.lastID++
				t.id, t.started = c.lastID, true
				ch.onAir++
				events = append(events, c.describe(t))
			}
			if t.started {
				if t.lead == nil || !t.lead.Hopped || ch.parkedAt(t.toS) {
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
	c.label(t)
	for _, p := range t.pieces {
		if !p.Hopped {
			c.channels[t.channel].localS += p.DurationS / float64(max(1, c.voters(t)))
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
		if !s.lying() && t.has(s) || s.health == Healthy && c.listened(s, t.channel, t.fromS, t.toS) {
			n++
		}
	}
	t.counted, t.countedS = n, c.nowS
	return n
}

// stands applies the rule.
func (c *Combiner) stands(t *track) bool {
	if t.faint != nil {
		return true
	}
	votes, doubt := 0, 1.0
	for s := range t.heard {
		if !s.lying() {
			votes++
		}
	}
	for _, p := range t.pieces {
		if p.Significant && !p.station.lying() {
			doubt = 0
		}
		doubt = min(doubt, 1-p.Confidence)
	}
	switch {
	case votes == 0:
		return false
	case c.config.Rule == "or" || c.weighs() && (doubt == 0 || votes > 1):
		return true
	case c.heardToS < t.fromS+ReportS:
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
	// Lone calls get half of the false alarms, shared among the stations, and pooled hints the rest.
	return n == 1 || callsPerHour*doubt/(1-doubt)*float64(n) <= c.config.FalseAlarmsPerHour/2
}

// callsPerHour is the rate of faint calls that a confidence assumes.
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
	if t.lead != nil {
		e.Transmission = t.lead.Transmission
		e.OffsetHz += t.lead.Channel.FrequencyHz - channel.FrequencyHz
		e.Cut, e.Provisional = e.Cut || t.lead.dropped, false
	} else {
		e.Kind, e.CN0DBHz, e.OffsetHz = event.KindUnknown, t.faint.cn0DBHz, t.faint.frequencyHz-channel.FrequencyHz
		// Hints carry no power, and zero would be full scale.
		e.PowerDBFS = math.Inf(-1)
	}
	if t.faint != nil {
		e.Confidence = max(e.Confidence, 1/(1+math.Exp(-t.faint.surprise)*poolTrialsPerHour/callsPerHour))
	}
	for _, p := range t.pieces {
		e.Significant, e.Blocked = e.Significant || p.Significant, e.Blocked || p.Blocked
		e.Partial, e.Cut = e.Partial && !p.whole(), e.Cut && !p.whole()
	}
	e.ID, e.Index, e.Channel, e.StartS, e.DurationS = t.id, t.channel, channel, t.fromS+t.skewS(), t.lengthS()
	for s := range t.heard {
		e.HeardBy = append(e.HeardBy, s.name)
	}
	slices.Sort(e.HeardBy)
	return e
}
