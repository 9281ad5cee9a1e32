package advice

import (
	"math"
	"sync"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Handoff says to leave From, because Busy, at or beside it, has turned busy. To is nil if nothing is free.
type Handoff struct {
	From, Busy band.Channel
	To         *band.Channel
	Users      []string
}

// Service runs an Adviser on what it observes. It is safe for concurrent use.
type Service struct {
	inbox
	budgetS float64
	running sync.WaitGroup

	mu sync.Mutex
	// adviser is nil before the first batch.
	adviser *Adviser
	radios  event.Radios
	// users is in order of name.
	users []registration
	// usedAtS holds when each frequency was last busy before the start.
	usedAtS map[float64]float64
}

// Start returns a Service that sends each new Advice and each Handoff to out. The caller must Close it. budgetS is the
// listening time, summed over channels, from which it chooses how many channels to sense and to probe.
func Start(out event.Observer, budgetS float64, live bool) *Service {
	s := &Service{budgetS: budgetS, usedAtS: map[float64]float64{}}
	s.open(live)
	s.running.Go(func() {
		for batch := range s.batches {
			for _, e := range s.take(batch) {
				out.Observe(e)
			}
			s.spare <- batch
		}
	})
	return s
}

// Close waits for the queued batches to be processed. Later updates are ignored.
func (s *Service) Close() {
	s.close()
	s.running.Wait()
}

// Recall takes the calls of earlier runs, with StartS on this run's scale, so that a restart does not free their
// channels. One that lies ahead, because the clock has been set back, counts as just ended.
func (s *Service) Recall(calls []event.Transmission) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range calls {
		frequencyHz, endS := calls[i].FrequencyHz, min(0, calls[i].StartS+calls[i].DurationS)
		if atS, known := s.usedAtS[frequencyHz]; !known || endS > atS {
			s.usedAtS[frequencyHz] = endS
		}
	}
	if s.adviser != nil {
		s.markRecalled()
	}
}

func (s *Service) markRecalled() {
	for frequencyHz, atS := range s.usedAtS {
		if i, planned := channelIndex(s.adviser.plan, frequencyHz); planned {
			h := &s.adviser.channels[i]
			h.usedAtS = max(h.usedAtS, atS)
		}
	}
}

// Advice describes the offers now.
func (s *Service) Advice() Advice {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.advice()
}

func (s *Service) advice() (found Advice) {
	if s.adviser != nil {
		found = s.adviser.Advice()
	}
	if found.BudgetS = s.budgetS; len(found.Offers) == 0 {
		found.Reasons = whyNothing(&found, s.radios)
	} else {
		found.Reasons = whyChosen(&found.Offers[0], found.Bars[Free])
	}
	return found
}

// take gives the adviser a batch, and returns the resulting advice and handoffs.
func (s *Service) take(batch *batch) (events []event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.adopt(batch.plan)
	s.expire()
	s.followRadios(batch)
	a := s.adviser
	from, advised := a.Advised()
	// The adviser needs time to rise, but the stream's time stands still while no samples come.
	changed := a.Observe(max(batch.nowS, a.nowS+1e-6), batch.observations)
	if advised {
		events = s.handOff(events, from)
	}
	for i := range s.users {
		if at, planned := channelIndex(a.plan, s.users[i].FrequencyHz); planned && !s.users[i].warned {
			events = s.handOff(events, at)
		}
	}
	if changed {
		events = append(events, s.advice())
	}
	return events
}

func (s *Service) adopt(plan *band.Plan) {
	switch {
	case s.adviser == nil:
		s.adviser = NewAdviser(plan)
		s.adviser.BudgetS = s.budgetS
	case s.adviser.plan != plan:
		s.adviser = s.adviser.Replan(plan)
	default:
		return
	}
	s.markRecalled()
	for _, u := range s.users {
		s.recount(u.FrequencyHz)
	}
}

// followRadios lets a channel stay known between visits only while its hopping radio is up.
func (s *Service) followRadios(batch *batch) {
	a := s.adviser
	forget := func(centerHz, halfHz float64) {
		for i, c := range a.plan.Channels {
			if batch.observations[i].State == event.Unknown && math.Abs(c.FrequencyHz-centerHz) <= halfHz {
				a.Forget(i)
			}
		}
	}
	a.RevisitS = 0
	for _, r := range batch.radios {
		switch old := s.radios.Set(r); {
		case r.State != event.RadioUp && old.State == event.RadioUp:
			forget(0, math.Inf(1))
		case r.State != event.RadioUp:
		case r.Overloaded && r.RevisitS == 0:
			// A hopping radio is overloaded if any hop is. That hop's channels lapse for want of listening.
			forget(r.CenterHz, r.RateHz/2)
		default:
			a.RevisitS = max(a.RevisitS, r.RevisitS)
		}
	}
}

// handOff appends a Handoff for channel i, if it or a neighbour has just been busy.
func (s *Service) handOff(events []event.Event, i int) []event.Event {
	by, disturbed := s.adviser.Disturbed(i)
	if !disturbed {
		return events
	}
	channels := s.adviser.plan.Channels
	h := Handoff{From: channels[i], Busy: channels[by]}
	if to, ok := s.adviser.Advised(); ok {
		h.To = &channels[to]
	}
	for k := range s.users {
		if u := &s.users[k]; u.FrequencyHz == h.From.FrequencyHz {
			u.warned, h.Users = true, append(h.Users, u.Name)
		}
	}
	return append(events, h)
}
