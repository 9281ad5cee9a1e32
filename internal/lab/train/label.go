package train

import (
	"math"
	"slices"

	"sensed/detect/classify"
)

const (
	// A look this near a transmission, but not on it, may be its sideband or its tail, and is not used.
	guardHz, guardS = 6e3, 0.1
	// Looks this close in frequency, whose windows overlap, are at one event.
	sameEventHz = 1500
)

// mark is where a transmission truly is.
type mark struct {
	lowHz, highHz, startS, endS float64
	// vague says that only its time is known, so nothing in that time can be labelled.
	vague bool
}

// holds reports whether a look is mostly at the transmission.
func (m mark) holds(look *classify.Example) bool {
	overlapS := min(m.endS, look.EndS) - max(m.startS, look.StartS)
	return !m.vague && look.FrequencyHz >= m.lowHz && look.FrequencyHz <= m.highHz && overlapS > (look.EndS-look.StartS)/2
}

func (m mark) touches(look *classify.Example) bool {
	return look.StartS < m.endS+guardS && look.EndS > m.startS-guardS &&
		(m.vague || look.FrequencyHz > m.lowHz-guardHz && look.FrequencyHz < m.highHz+guardHz)
}

// labeller groups one recording's looks, which come in order of time, into events.
type labeller struct {
	marks  []mark
	events []episode
	// heard maps a mark to its event.
	heard map[int]int
	// recent holds the events outside the marks that may yet get more looks.
	recent []int
}

func (l *labeller) observe(look classify.Example) {
	// A look that CFAR rules out whatever its strength has nothing to correct.
	if math.IsInf(look.Offset, -1) {
		return
	}
	doubtful := false
	for i, m := range l.marks {
		if m.holds(&look) {
			if _, ok := l.heard[i]; !ok {
				l.heard[i] = l.begin(true)
			}
			l.add(l.heard[i], look)
			return
		}
		doubtful = doubtful || m.touches(&look)
	}
	if !doubtful {
		l.add(l.excursion(&look), look)
	}
}

// excursion returns the unmarked event that a look belongs to, which may be new.
func (l *labeller) excursion(look *classify.Example) int {
	const forgetS = 10
	found, kept := -1, l.recent[:0]
	for _, i := range l.recent {
		last := &l.events[i].looks[len(l.events[i].looks)-1]
		if math.Abs(last.FrequencyHz-look.FrequencyHz) < sameEventHz && look.StartS <= last.EndS {
			found = i
		}
		if found == i || look.EndS-last.EndS < forgetS {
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
	l.events = append(l.events, episode{call: call})
	return len(l.events) - 1
}

// add keeps an event's best looks and its latest, so that an endless one takes bounded memory.
func (l *labeller) add(i int, look classify.Example) {
	const mostLooks = 8
	e := &l.events[i]
	if len(e.looks) == mostLooks {
		slices.SortStableFunc(e.looks, byOffset)
		e.looks = slices.Delete(e.looks, 0, 1)
	}
	e.looks = append(e.looks, look)
}
