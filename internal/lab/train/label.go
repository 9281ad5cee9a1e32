package train

import (
	"math"
	"slices"

	"sensed/detect/classify"
)

const (
	// An observation this near a transmission, but not on it, may be its sideband or its tail, and is not used.
	guardHz, guardS = 6e3, 0.1
	// Observations this close in frequency, whose windows overlap, belong to one event.
	sameEventHz = 1500
)

// trueCall is the true extent of a transmission in frequency and time.
type trueCall struct {
	lowHz, highHz, startS, endS float64
	// timeOnly says that only its time is known, so nothing in that time can be labelled.
	timeOnly bool
	// doubtful says that nothing within it is to be labelled.
	doubtful bool
}

// holds reports whether an observation lies mostly within the transmission.
func (m trueCall) holds(observation *classify.Example) bool {
	overlapS := min(m.endS, observation.EndS) - max(m.startS, observation.StartS)
	return !m.timeOnly && !m.doubtful && observation.FrequencyHz >= m.lowHz && observation.FrequencyHz <= m.highHz && overlapS > (observation.EndS-observation.StartS)/2
}

func (m trueCall) touches(observation *classify.Example) bool {
	return observation.StartS < m.endS+guardS && observation.EndS > m.startS-guardS &&
		(m.timeOnly || observation.FrequencyHz > m.lowHz-guardHz && observation.FrequencyHz < m.highHz+guardHz)
}

// labeller groups one recording's observations, which come in order of time, into events.
type labeller struct {
	truth  []trueCall
	events []labelledEvent
	// heard maps an index in truth to one in events.
	heard map[int]int
	// recent holds the events that are no transmission, and may yet get more observations.
	recent []int
}

func (l *labeller) observe(observation classify.Example) {
	// If CFAR rules an observation out whatever its strength, the network has nothing to correct.
	if math.IsInf(observation.Offset, -1) {
		return
	}
	doubtful := false
	for i, m := range l.truth {
		if m.holds(&observation) {
			if _, ok := l.heard[i]; !ok {
				l.heard[i] = l.begin(true)
			}
			l.add(l.heard[i], observation)
			return
		}
		doubtful = doubtful || m.touches(&observation)
	}
	if !doubtful {
		l.add(l.unmarkedEvent(&observation), observation)
	}
}

// unmarkedEvent returns the event, possibly new, that an observation outside all transmissions belongs to.
func (l *labeller) unmarkedEvent(observation *classify.Example) int {
	const forgetS = 10
	found, kept := -1, l.recent[:0]
	for _, i := range l.recent {
		last := &l.events[i].observations[len(l.events[i].observations)-1]
		if math.Abs(last.FrequencyHz-observation.FrequencyHz) < sameEventHz && observation.StartS <= last.EndS {
			found = i
		}
		if found == i || observation.EndS-last.EndS < forgetS {
			kept = append(kept, i)
		}
	}
	if l.recent = kept; found < 0 {
		found = l.begin(false)
		l.recent = append(l.recent, found)
	}
	return found
}

func (l *labeller) begin(call bool) int {
	l.events = append(l.events, labelledEvent{call: call})
	return len(l.events) - 1
}

// add keeps an event's strongest observations and its latest, so that an endless one takes bounded memory.
func (l *labeller) add(i int, observation classify.Example) {
	const mostObservations = 8
	e := &l.events[i]
	if len(e.observations) == mostObservations {
		slices.SortStableFunc(e.observations, byOffset)
		e.observations = slices.Delete(e.observations, 0, 1)
	}
	e.observations = append(e.observations, observation)
}
