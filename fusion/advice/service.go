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
	// adviser is nil before the first step.
	adviser *Adviser
	radios  event.Radios
	// users is in order of name.
	users []registration
}

// Start returns a Service that tells out of each new Advice and each Handoff. Close must follow.
// budgetS is the listening, summed over channels, for which it chooses its counts.
func Start(out event.Observer, budgetS float64, live bool) *Service {
	s := &Service{budgetS: budgetS}
	s.open(live)
	s.running.Go(func() {
		for step := range s.steps {
			for _, e := range s.take(step) {
				out.Observe(e)
			}
			s.spare <- step
		}
	})
	return s
}

// Close finishes the steps so far. Later updates are ignored.
func (s *Service) Close() {
	s.close()
	s.running.Wait()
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

// take gives the adviser a step, and returns what comes of it.
func (s *Service) take(step *step) (events []event.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.adopt(step.plan)
	s.expire()
	s.followRadios(step)
	a := s.adviser
	from, advised := a.Advised()
	// The stream's time stands still while no samples come.
	changed := a.Observe(max(step.nowS, a.nowS+1e-6), step.observations)
	if advised {
		events = s.handOff(events, from)
	}
	for i := range s.users {
		if at, planned := place(a.plan, s.users[i].FrequencyHz); planned && !s.users[i].warned {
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
	for _, u := range s.users {
		s.recount(u.FrequencyHz)
	}
}

// followRadios lets a channel stay known between visits only while a hopping radio is well.
func (s *Service) followRadios(step *step) {
	a := s.adviser
	forget := func(centerHz, halfHz float64) {
		for i, c := range a.plan.Channels {
			if step.observations[i].State == event.Unknown && math.Abs(c.FrequencyHz-centerHz) <= halfHz {
				a.Forget(i)
			}
		}
	}
	a.RevisitS = 0
	for _, r := range step.radios {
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
