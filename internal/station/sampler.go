package station

import "sensed/detect/event"

// sampler takes the time of holds out of a pipeline's tallies. Everything downstream, a hub too, then sees only visits
// whose times were not chosen by what is on air.
type sampler struct {
	// uncounted says that what was heard since the last tallies is a hold's.
	uncounted bool
	// heardS is the pipeline's listening time as of the last tallies.
	heardS float64
	// overdue has, by channel, the listening time that a provisional call has kept out of the tallies so far.
	overdue map[int]listening
}

type listening struct{ countedS, uncountedS float64 }

// sample changes tallies in place, and returns them. heardS is all the time that their pipeline has listened.
func (s *sampler) sample(tallies []event.Tally, heardS float64) []event.Tally {
	fresh := listening{countedS: heardS - s.heardS}
	if s.heardS = heardS; s.uncounted {
		fresh = listening{uncountedS: fresh.countedS}
	}
	for i := range tallies {
		t := &tallies[i]
		if !s.uncounted && t.State != event.Busy && len(s.overdue) == 0 {
			continue
		}
		due := s.overdue[i]
		due = listening{due.countedS + fresh.countedS, due.uncountedS + fresh.uncountedS}
		if t.State == event.Busy && t.ObservedS == 0 {
			if s.overdue == nil {
				s.overdue = map[int]listening{}
			}
			s.overdue[i] = due
		} else {
			delete(s.overdue, i)
		}
		if s.uncounted || due.uncountedS > 0 {
			s.keepCounted(t, due)
		}
	}
	return tallies
}

// keepCounted leaves in a tally the part of its time that counts.
func (s *sampler) keepCounted(t *event.Tally, due listening) {
	share := 0.0
	if due.countedS > 0 {
		share = due.countedS / (due.countedS + due.uncountedS)
	}
	t.ObservedS, t.QuickBusyS, t.LevelS = share*t.ObservedS, share*t.QuickBusyS, share*t.LevelS
	if !s.uncounted {
		t.BusyS *= share
		return
	}
	// The verdict has come within the hold, on a call that was already on air in the dwell.
	t.BusyS, t.JammedS = min(t.BusyS, t.ObservedS), 0
}
