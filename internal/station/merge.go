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
	strongLookS, weakLookS, strongDBHz = 0.1, 0.6, 45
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
		s.pass(e)
	}
	s.latestS = max(s.latestS, nowS)
	s.held = slices.DeleteFunc(s.held, func(h *heldCall) bool {
		tally := &s.ledger[s.plan.Nearest(h.FrequencyHz)]
		if h.sinceS < 0 {
			h.sinceS = s.latestS
		} else {
			h.lookedS += tally.ObservedS
		}
		gone := h.lookedS >= weakLookS || h.lookedS >= strongLookS && h.CN0DBHz >= strongDBHz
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
	for i, place := range s.places {
		sum, t := &s.pending[i], owned[i]
		*sum = event.Tally{
			State: t.State, BusyS: sum.BusyS + t.BusyS, ObservedS: sum.ObservedS + t.ObservedS,
			QuickBusyS: sum.QuickBusyS + t.QuickBusyS, LevelS: sum.LevelS + t.LevelS,
		}
		if s.visiting {
			s.ledger[place].State = t.State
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
func (s *share) pass(e api.Event) {
	if !e.Ended {
		if i := slices.IndexFunc(s.held, func(h *heldCall) bool { return h.FrequencyHz == e.FrequencyHz }); i >= 0 {
			h := s.held[i]
			s.calls[e.ID] = identity{h.ID, &h.Transmission}
			s.held, s.continued = slices.Delete(s.held, i, i+1), append(s.continued, e.FrequencyHz)
			return
		}
		if s.heard != nil {
			s.heard(e.FrequencyHz)
		}
		s.lastID++
		s.calls[e.ID] = identity{id: s.lastID}
		e.ID = s.lastID
		s.events = append(s.events, e)
		return
	}
	known := s.calls[e.ID]
	delete(s.calls, e.ID)
	if e.ID = known.id; known.before != nil {
		e.Transmission = joined(*known.before, e.Transmission)
	}
	if s.handingOver {
		s.held = append(s.held, &heldCall{Transmission: e.Transmission, sinceS: -1})
	} else {
		s.events = append(s.events, e)
	}
}

// joined makes one transmission of two parts. The measurements are those of the longer.
func joined(before, after api.Transmission) api.Transmission {
	t := before
	if after.DurationS > before.DurationS {
		t = after
	}
	t.StartS, t.Start, t.Evidence = before.StartS, before.Start, before.Evidence
	t.DurationS = max(before.DurationS, round(after.StartS+after.DurationS-before.StartS, 1e4))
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

// send reports the ledger and the events, and keeps only the states.
func (m *merger) send() error {
	err := m.report(m.plan, m.ledger, m.events)
	m.events = m.events[:0]
	for i := range m.ledger {
		m.ledger[i] = event.Tally{State: m.ledger[i].State}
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
