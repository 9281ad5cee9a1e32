package station

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"sensed/detect/event"
	"sensed/internal/station/scan"
	"sensed/radio/band"
)

const (
	// A call that was handed over has ended once its new owner has watched the
	// channel for strongLookS without it, or for weakLookS below strongDBHz.
	strongLookS, weakLookS, strongDBHz = 0.35, 0.6, 45
	// The new owner did not see it key up, and knows it only by its speech. Until then it
	// shows as a line in the channel, which is given pauseLookS, a long pause.
	pauseLookS = 6
	// longestHoldS is how long it waits for an owner.
	longestHoldS = 20
)

// merger makes one ledger and one stream of events from those of all the
// pipelines, which own disjoint channels. It is safe for concurrent use.
type merger struct {
	observer event.Observer

	mu sync.Mutex
	// plan holds the channels of every pipeline so far, and ledger their states.
	plan   *band.Plan
	ledger []event.Tally
	// events are the calls of the next update.
	events []event.Call
	shares []*share
	// held are the calls between owners.
	held                   []*heldCall
	lastID, lastArtefactID uint64
	latestS                float64
	ongoing                []event.Artefact
	// sent is reused, so that an update allocates nothing.
	sent event.Update
}

// share is one pipeline's part in a merger.
type share struct {
	*merger
	from *pipeline
	// places holds the index in merged of each owned channel of own, from index first.
	own, merged *band.Plan
	first       int
	places      []int
	ownRange    scan.Range
	// pending holds the seconds of each place until the visit is over, since a
	// call is credited only some time after its start.
	pending  []event.Tally
	visiting bool
	// continued are the channels whose calls it has taken over in this visit, and which were busy all along.
	continued []float64
	// absenceS is the longest time between visits, or 0 if it is parked.
	absenceS float64
	// heard, if set, is told of each new call.
	heard func(frequencyHz float64)
	// calls and artefactIDs are by the pipeline's IDs.
	calls       map[uint64]identity
	artefactIDs map[uint64]uint64
	artefacts   []event.Artefact
	// handingOver says that the calls which end now may go on under another owner.
	handingOver bool
}

// identity is what a transmission keeps from owner to owner.
type identity struct {
	id uint64
	// before is the transmission as its former owner left it, or nil.
	before *event.Transmission
}

// whole returns the transmission of which the present owner has found a part. A
// call that was handed over counts already, and a part that may not count adds nothing to it.
func (known identity) whole(part event.Transmission) event.Transmission {
	switch {
	case known.before == nil:
	case part.Provisional || part.Withdrawn:
		part = *known.before
		part.Partial, part.Cut = true, false
	default:
		part = joined(*known.before, part)
	}
	part.ID = known.id
	return part
}

type heldCall struct {
	event.Transmission
	sinceS, lookedS float64
}

// attach makes p report to the merger.
func (m *merger) attach(p *pipeline) *share {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := &share{merger: m, from: p, calls: map[uint64]identity{}, artefactIDs: map[uint64]uint64{}}
	m.shares = append(m.shares, s)
	p.observer = s
	return s
}

// detach forgets a pipeline that was interrupted.
func (s *share) detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shares = slices.DeleteFunc(s.shares, func(other *share) bool { return other == s })
}

// handOver interrupts the pipeline, and keeps its calls open for the next owner of their channels.
func (s *share) handOver() {
	s.handingOver = true
	s.from.interrupt()
	s.handingOver = false
}

// interrupt ends the pipeline's calls.
func (s *share) interrupt() { s.from.interrupt() }

// Observe takes an update of the pipeline, and sends one of the station.
func (s *share) Observe(e event.Event) {
	u, p := e.(*event.Update), s.from
	s.mu.Lock()
	defer s.mu.Unlock()
	if u.Plan != s.own || s.merged != s.plan || s.ownRange != p.own {
		s.place(u.Plan)
	}
	nowS := u.ElapsedS
	s.enter(u.Ledger[s.first:])
	for _, c := range u.Calls {
		s.pass(c)
	}
	s.latestS = max(s.latestS, nowS)
	s.held = slices.DeleteFunc(s.held, func(h *heldCall) bool {
		tally := &s.ledger[s.plan.Nearest(h.FrequencyHz)]
		if h.sinceS < 0 {
			h.sinceS = s.latestS
		} else {
			h.lookedS += tally.ObservedS
		}
		gone := h.lookedS >= pauseLookS || !tally.Spur && (h.lookedS >= weakLookS || h.lookedS >= strongLookS && h.CN0DBHz >= strongDBHz)
		if !gone && nowS-h.sinceS < longestHoldS {
			tally.State = event.Busy
			return false
		}
		h.Cut, h.Partial = h.Cut && !gone, true
		s.release(h)
		return true
	})
	out := event.Update{ElapsedS: nowS, Artefacts: s.passArtefacts(u), Hints: u.Hints}
	if out.Pulse = s.takePulse(nowS); p.anchor != nil {
		// Only a live radio says what the time is.
		out.Origin = p.utc(p.originAt(p.nowS), p.nowS).Add(-duration(nowS))
	}
	s.send(out)
}

// enter puts the states of the owned channels in the merged ledger, and their seconds once the visit is over.
func (s *share) enter(owned []event.Tally) {
	for i, place := range s.places {
		sum, t := &s.pending[i], owned[i]
		t.BusyS, t.ObservedS, t.QuickBusyS, t.LevelS = sum.BusyS+t.BusyS, sum.ObservedS+t.ObservedS, sum.QuickBusyS+t.QuickBusyS, sum.LevelS+t.LevelS
		if *sum = t; s.visiting {
			s.ledger[place] = timeless(t)
			continue
		}
		if t.State == event.Busy && slices.Contains(s.continued, s.plan.Channels[place].FrequencyHz) {
			sum.BusyS = max(sum.BusyS, sum.ObservedS)
		}
		s.ledger[place], *sum = *sum, event.Tally{}
	}
	if !s.visiting {
		s.continued = s.continued[:0]
	}
}

// timeless returns a tally without its seconds.
func timeless(t event.Tally) event.Tally {
	t.BusyS, t.ObservedS, t.QuickBusyS, t.LevelS = 0, 0, 0, 0
	return t
}

// place finds the pipeline's channels in the merged plan, and adds those that are new.
func (s *share) place(plan *band.Plan) {
	owned := slices.DeleteFunc(slices.Clone(plan.Channels), func(c band.Channel) bool { return !s.from.owns(c.FrequencyHz) })
	s.extend(&band.Plan{Channels: owned, SpacingHz: plan.SpacingHz})
	if plan != s.own || s.ownRange != s.from.own {
		s.pending = make([]event.Tally, len(owned))
	}
	s.own, s.ownRange, s.merged, s.first, s.places = plan, s.from.own, s.plan, 0, s.places[:0]
	for _, c := range owned {
		s.places = append(s.places, s.plan.Nearest(c.FrequencyHz))
	}
	if len(owned) > 0 {
		s.first = plan.Nearest(owned[0].FrequencyHz)
	}
}

// extend makes the merged plan hold every channel of plan.
func (m *merger) extend(plan *band.Plan) {
	old := cmp.Or(m.plan, &band.Plan{})
	channels := slices.Clip(old.Channels)
	for _, c := range plan.Channels {
		if len(old.Channels) == 0 || old.Channels[old.Nearest(c.FrequencyHz)].FrequencyHz != c.FrequencyHz {
			channels = append(channels, c)
		}
	}
	if len(channels) == len(old.Channels) {
		return
	}
	slices.SortFunc(channels, func(a, b band.Channel) int { return cmp.Compare(a.FrequencyHz, b.FrequencyHz) })
	m.plan = &band.Plan{Channels: channels, SpacingHz: plan.SpacingHz}
	ledger := make([]event.Tally, len(channels))
	for i, c := range old.Channels {
		ledger[m.plan.Nearest(c.FrequencyHz)] = m.ledger[i]
	}
	m.ledger = ledger
}

// pass gives an event the station's ID, and queues it unless it is only a change of owner.
func (s *share) pass(e event.Call) {
	ownID := e.ID
	known, started := s.calls[ownID]
	if !started {
		known = s.identify(e)
	}
	s.calls[ownID] = known
	if e.Begins() && known.before == nil && s.heard != nil {
		s.heard(e.FrequencyHz)
	}
	if e.Ended {
		delete(s.calls, ownID)
	}
	switch e.Transmission = known.whole(e.Transmission); {
	case e.Completes() && s.handingOver:
		s.held = append(s.held, &heldCall{Transmission: e.Transmission, sinceS: -1})
	case e.Ended || known.before == nil:
		s.events = append(s.events, e)
	}
}

// identify takes a start for the rest of a call that is held on its channel, or else for a new one.
func (s *share) identify(start event.Call) identity {
	i := slices.IndexFunc(s.held, func(h *heldCall) bool { return h.FrequencyHz == start.FrequencyHz })
	if i < 0 {
		s.lastID++
		return identity{id: s.lastID}
	}
	h := s.held[i]
	if s.held = slices.Delete(s.held, i, i+1); !start.Provisional {
		s.continued = append(s.continued, start.FrequencyHz)
	}
	return identity{id: h.ID, before: &h.Transmission}
}

// joined makes one transmission of two parts. The measurements are those of the longer.
func joined(before, after event.Transmission) event.Transmission {
	t := before
	if after.DurationS > before.DurationS {
		t = after
	}
	t.StartS, t.Start, t.Evidence = before.StartS, before.Start, before.Evidence
	t.DurationS = max(before.DurationS, event.Round(after.StartS+after.DurationS-before.StartS, 1e4))
	t.Confidence = max(before.Confidence, after.Confidence)
	t.Significant, t.Blocked = before.Significant || after.Significant, before.Blocked || after.Blocked
	t.Partial, t.Cut = true, after.Cut
	return t
}

// release ends a call that no new owner found.
func (m *merger) release(h *heldCall) {
	if tally := &m.ledger[m.plan.Nearest(h.FrequencyHz)]; tally.ObservedS == 0 {
		tally.State = event.Unknown
	}
	m.events = append(m.events, event.Call{Transmission: h.Transmission, Ended: true})
}

// abandon ends the held calls on channels that nobody will watch.
func (m *merger) abandon(watched func(frequencyHz float64) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = slices.DeleteFunc(m.held, func(h *heldCall) bool {
		if watched(h.FrequencyHz) {
			return false
		}
		m.release(h)
		return true
	})
	if len(m.events) > 0 {
		m.send(event.Update{})
	}
}

// send completes an update and reports it. It keeps all of the ledger but its seconds.
func (m *merger) send(u event.Update) {
	m.ongoing = m.ongoing[:0]
	for _, s := range m.shares {
		m.ongoing = append(m.ongoing, s.artefacts...)
	}
	u.Plan, u.Ledger, u.Calls, u.Ongoing = m.plan, m.ledger, m.events, m.ongoing
	m.sent = u
	m.observer.Observe(&m.sent)
	m.events = m.events[:0]
	for i := range m.ledger {
		m.ledger[i] = timeless(m.ledger[i])
	}
}

// passArtefacts notes those that go on, and returns those that began or ended.
func (s *share) passArtefacts(u *event.Update) (changed []event.Artefact) {
	changed = s.renumber(u.Artefacts)
	s.artefacts = append(s.artefacts[:0], s.renumber(u.Ongoing)...)
	for _, a := range changed {
		if !a.Ongoing && !slices.ContainsFunc(s.artefacts, func(other event.Artefact) bool { return other.ID == a.ID }) {
			maps.DeleteFunc(s.artefactIDs, func(_, id uint64) bool { return id == a.ID })
		}
	}
	return changed
}

// renumber drops the artefacts that a neighbour reports, and gives the rest the station's IDs.
func (s *share) renumber(list []event.Artefact) []event.Artefact {
	list = slices.DeleteFunc(list, func(a event.Artefact) bool { return a.FrequencyHz != 0 && !s.from.owns(a.FrequencyHz) })
	for i, a := range list {
		if s.artefactIDs[a.ID] == 0 {
			s.lastArtefactID++
			s.artefactIDs[a.ID] = s.lastArtefactID
		}
		list[i].ID = s.artefactIDs[a.ID]
	}
	return list
}
