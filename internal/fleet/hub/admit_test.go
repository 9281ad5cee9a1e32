package hub

import (
	"testing"

	"sensed/internal/fleet/link"
)

// batch is the reports from first to last of a station that has made all of them since its boot.
func batch(name string, run, first, last uint64, channelsHz ...float64) link.Message {
	m := stretch(name, run, last, zeroS, channelsHz...)
	m.Boot, m.Reports = 7, nil
	for seq := first; seq <= last; seq++ {
		m.Reports = append(m.Reports, stretch(name, run, seq, zeroS, channelsHz...).Reports...)
	}
	return m
}

// A hopping radio reaches its parts one by one, and the parts of a batch race each other.
func TestARunMayBeginWithAnyPart(t *testing.T) {
	h := newFed(t, zeroS)
	h.send(batch("north", 1, 1, 2))
	m := batch("north", 2, 3, 24, 124.5e6)
	m.Previous = 1
	for i := range 12 {
		m.Reports[i].Parts = []int{24}
	}
	for _, part := range []int{25, 24} {
		h.take(link.Subject("north", part), m.ForPart(part).Encode(), m.SentS+0.01)
	}
	h.send(batch("north", 2, 25, 26))
	if calls, missed := endedCalls(h), h.members["north"].Missed; len(calls) != 1 || missed != 0 {
		t.Errorf("%d calls came, and %d reports were missed", len(calls), missed)
	}
}

func TestAnotherSpoolsNumbersTellOfNoLoss(t *testing.T) {
	h := newFed(t, zeroS)
	h.send(batch("north", 1, 1, 4))
	// Two seconds later, it starts from a copy of a spool whose numbers had got much further.
	m := batch("north", 2, 13, 13)
	m.Previous, m.Reports[0].Seq = 99, 1e6
	if h.send(m); h.members["north"].Run != 2 || h.members["north"].Missed != 0 {
		t.Errorf("got %+v", h.members["north"].progress)
	}
}
