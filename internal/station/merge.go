package station

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/scan"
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
	report          reportFunc
	reportArtefacts func(changed, ongoing []api.Artefact)
	reportOccupancy func(elapsedS float64, estimates []api.Estimate)
	// weighs says that some radio may hop, so that looks must be weighted.
	weighs bool

	mu sync.Mutex
	// plan holds the channels of every pipeline so far, and ledger their states.
	plan   *band.Plan
	ledger []event.Tally
	events []api.Event
	shares []*share
	// estimators are indexed as the plan.
	estimators []estimator
	estimates  []api.Estimate
	// held are the calls between owners.
	held                   []*heldCall
	lastID, lastArtefactID uint64
	latestS                float64
	ongoing                []api.Artefact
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
	artefacts   []api.Artefact
	// handingOver says that the calls which end now may go on under another owner.
	handingOver bool
}

// identity is what a transmission keeps from owner to owner.
type identity struct {
	id uint64
	// before is the transmission as its former owner left it, or nil.
	before *api.Transmission
	// While it is provisional, the time of the channel at heldHz has been held back since heldFromS.
	provisional       bool
	heldHz, heldFromS float64
}

// whole returns the transmission of which the present owner has found a part. A
// call that was handed over counts already, and a part that may not count adds nothing to it.
func (known identity) whole(part api.Transmission) api.Transmission {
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
	api.Transmission
	sinceS, lookedS float64
}

// attach makes p report to the merger.
func (m *merger) attach(p *pipeline) *share {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := &share{merger: m, from: p, calls: map[uint64]identity{}, artefactIDs: map[uint64]uint64{}}
	m.shares = append(m.shares, s)
	p.report, p.artefacts.report = s.add, s.addArtefacts
	return s
}

// detach forgets a pipeline that was interrupted.
func (s *share) detach() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shares = slices.DeleteFunc(s.shares, func(other *share) bool { return other == s })
}

// handOver interrupts the pipeline, and keeps its calls open for the next owner of their channels.
func (s *share) handOver() error {
	s.handingOver = true
	defer func() { s.handingOver = false }()
	return s.from.interrupt()
}

func (s *share) add(plan *band.Plan, ledger []event.Tally, events []api.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if plan != s.own || s.merged != s.plan || s.ownRange != s.from.own {
		s.place(plan)
	}
	nowS := s.from.stationS(s.from.originAt(s.from.nowS), s.from.nowS)
	s.enter(nowS, ledger[s.first:])
	for _, e := range events {
		s.pass(nowS, e)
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
	defer s.sendPulse(nowS)
	return s.send()
}

// enter puts the states of the owned channels in the merged ledger, and their seconds once the visit is over.
func (s *share) enter(nowS float64, owned []event.Tally) {
	s.estimates = s.estimates[:0]
	for _, c := range s.calls {
		if c.provisional && s.weighs {
			s.estimators[s.plan.Nearest(c.heldHz)].hold(c.heldFromS, nowS)
		}
	}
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
		if s.weighs && s.estimators[place].add(nowS, s.absenceS, *sum) {
			s.estimates = append(s.estimates, s.estimators[place].wire(s.plan.Channels[place].FrequencyHz))
		}
		s.ledger[place], *sum = *sum, event.Tally{}
	}
	if !s.visiting {
		s.continued = s.continued[:0]
	}
	s.reportOccupancy(nowS, s.estimates)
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
	ledger, estimators := make([]event.Tally, len(channels)), make([]estimator, len(channels))
	for i, c := range old.Channels {
		place := m.plan.Nearest(c.FrequencyHz)
		ledger[place], estimators[place] = m.ledger[i], m.estimators[i]
	}
	m.ledger, m.estimators = ledger, estimators
}

// pass gives an event the station's ID, and queues it unless it is only a change of owner.
func (s *share) pass(nowS float64, e api.Event) {
	ownID := e.ID
	known, started := s.calls[ownID]
	if !started {
		known = s.identify(e)
		known.heldHz, known.heldFromS = e.FrequencyHz, nowS
	}
	known.provisional = e.Provisional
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
func (s *share) identify(start api.Event) identity {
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
func joined(before, after api.Transmission) api.Transmission {
	t := before
	if after.DurationS > before.DurationS {
		t = after
	}
	t.StartS, t.Start, t.Evidence = before.StartS, before.Start, before.Evidence
	t.DurationS = max(before.DurationS, api.Round(after.StartS+after.DurationS-before.StartS, 1e4))
	t.Confidence = max(before.Confidence, after.Confidence)
	t.Clear, t.Blocked = before.Clear || after.Clear, before.Blocked || after.Blocked
	t.Partial, t.Cut = true, after.Cut
	return t
}

// release ends a call that no new owner found.
func (m *merger) release(h *heldCall) {
	if tally := &m.ledger[m.plan.Nearest(h.FrequencyHz)]; tally.ObservedS == 0 {
		tally.State = event.Unknown
	}
	m.events = append(m.events, api.Event{Transmission: h.Transmission, Ended: true})
}

// abandon ends the held calls on channels that nobody will watch.
func (m *merger) abandon(watched func(frequencyHz float64) bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = slices.DeleteFunc(m.held, func(h *heldCall) bool {
		if watched(h.FrequencyHz) {
			return false
		}
		m.release(h)
		return true
	})
	if len(m.events) == 0 {
		return nil
	}
	return m.send()
}

// send reports the ledger and the events, and keeps all of the ledger but its seconds.
func (m *merger) send() error {
	err := m.report(m.plan, m.ledger, m.events)
	m.events = m.events[:0]
	for i := range m.ledger {
		m.ledger[i] = timeless(m.ledger[i])
	}
	return err
}

func (s *share) addArtefacts(changed, ongoing []api.Artefact) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed = s.renumber(changed)
	s.artefacts = append(s.artefacts[:0], s.renumber(ongoing)...)
	for _, a := range changed {
		if !a.Ongoing && !slices.ContainsFunc(s.artefacts, func(other api.Artefact) bool { return other.ID == a.ID }) {
			maps.DeleteFunc(s.artefactIDs, func(_, id uint64) bool { return id == a.ID })
		}
	}
	s.ongoing = s.ongoing[:0]
	for _, other := range s.shares {
		s.ongoing = append(s.ongoing, other.artefacts...)
	}
	s.reportArtefacts(changed, s.ongoing)
	return nil
}

// renumber drops the artefacts that a neighbour reports, and gives the rest the station's IDs.
func (s *share) renumber(list []api.Artefact) []api.Artefact {
	list = slices.DeleteFunc(list, func(a api.Artefact) bool { return a.FrequencyHz != 0 && !s.from.owns(a.FrequencyHz) })
	for i, a := range list {
		if s.artefactIDs[a.ID] == 0 {
			s.lastArtefactID++
			s.artefactIDs[a.ID] = s.lastArtefactID
		}
		list[i].ID = s.artefactIDs[a.ID]
	}
	return list
}
