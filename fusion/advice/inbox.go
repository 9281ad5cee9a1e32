package advice

import (
	"sync"

	"sensed/detect/event"
	"sensed/radio/band"
)

// queuedSteps may wait for the adviser. Beyond them, a live station's updates are merged, so nothing is lost.
const queuedSteps = 4

// step is all that has happened since the step before.
type step struct {
	nowS         float64
	plan         *band.Plan
	radios       event.Radios
	observations []Observation
}

// inbox gathers updates into steps. Updates also come by the clock, so a step ends
// only at what the samples decide: a call, a pulse, or listening that stops.
type inbox struct {
	// live says that the sender cannot wait.
	live         bool
	steps, spare chan *step

	mu      sync.Mutex
	pending *step
	// calling holds the frequencies of the calls on air that count.
	calling map[uint64]float64
	// deaf says that no channel was known in the last update, and due that the pending step should have ended.
	deaf, due, closed bool
}

func (in *inbox) open(live bool) {
	in.live, in.pending, in.calling = live, &step{}, map[uint64]float64{}
	in.steps, in.spare = make(chan *step, queuedSteps), make(chan *step, queuedSteps)
	for range queuedSteps {
		in.spare <- &step{}
	}
}

func (in *inbox) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	close(in.steps)
}

// Observe implements event.Observer.
func (in *inbox) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		in.mu.Lock()
		defer in.mu.Unlock()
		in.add(e)
		in.send()
	case event.Radio:
		in.mu.Lock()
		defer in.mu.Unlock()
		old := in.pending.radios.Set(e)
		in.due = in.due || old.State != e.State && e.State != event.RadioUp
		in.send()
	}
}

func (in *inbox) add(u *event.Update) {
	s := in.pending
	if s.plan != u.Plan {
		s.plan, s.observations = u.Plan, make([]Observation, len(u.Plan.Channels))
	}
	s.nowS = u.ElapsedS
	deaf := true
	for i := range u.Ledger {
		t, o := &u.Ledger[i], &s.observations[i]
		o.State, o.Provisional, o.Spur = t.State, t.State == event.Busy, t.Spur
		o.ObservedS, o.LocalBusyS, o.BusyS, o.LevelS = o.ObservedS+t.ObservedS, o.LocalBusyS+t.QuickBusyS, o.BusyS+t.BusyS, o.LevelS+t.LevelS
		deaf = deaf && t.State == event.Unknown
	}
	for i := range u.Calls {
		if c := &u.Calls[i]; c.Ended {
			delete(in.calling, c.ID)
		} else if at, planned := place(s.plan, c.FrequencyHz); planned && c.Begins() {
			in.calling[c.ID] = c.FrequencyHz
			s.observations[at].Calls++
		}
	}
	for _, frequencyHz := range in.calling {
		if at, planned := place(s.plan, frequencyHz); planned {
			s.observations[at].Provisional = false
		}
	}
	in.deaf, in.due = deaf, in.due || u.ElapsedS == 0 || u.Pulse != nil || len(u.Calls) > 0 || deaf && !in.deaf
}

// send ends the pending step, if that is due and there is room.
func (in *inbox) send() {
	s := in.pending
	if !in.due || in.closed || s.plan == nil || in.live && len(in.spare) == 0 {
		return
	}
	next := <-in.spare
	next.nowS, next.plan, next.radios, next.observations = s.nowS, s.plan, append(next.radios[:0], s.radios...), next.observations[:0]
	for _, o := range s.observations {
		next.observations = append(next.observations, Observation{State: o.State, Provisional: o.Provisional, Spur: o.Spur})
	}
	in.pending, in.due = next, false
	in.steps <- s
}

func place(plan *band.Plan, frequencyHz float64) (i int, planned bool) {
	i = plan.Nearest(frequencyHz)
	return i, plan.Channels[i].FrequencyHz == frequencyHz
}
