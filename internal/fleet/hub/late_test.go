package hub

import (
	"testing"

	"sensed/detect/event"
)

func TestALateReportOfAKnownCallCountsAndMayMakeItClear(t *testing.T) {
	h, cleared := newFed(t, zeroS), 0
	h.cfg.Board.Subscribe(event.ObserverFunc(func(e event.Event) {
		if u, ok := e.(*event.Update); ok {
			for _, r := range u.Revisions {
				if r.MadeClear {
					cleared++
				}
			}
		}
	}))
	for seq := uint64(1); seq <= 240; seq++ {
		m := batch("north", 1, seq, seq, 124.5e6)
		if seq > 20 {
			m.Reports[0].Calls = nil
		}
		for i := range m.Reports[0].Calls {
			m.Reports[0].Calls[i].Significant = false
		}
		h.send(m)
	}
	for _, name := range []string{"south", "west"} {
		m := batch(name, 1, 1, 20, 124.5e6)
		m.SentS = *h.atS + 0.5
		h.send(m)
	}
	h.send(batch("north", 1, 241, 248))
	if calls := endedCalls(h); len(calls) != 1 || len(calls[0].Hearers) != 3 || !calls[0].Significant || cleared != 1 {
		t.Errorf("made clear %d times: %+v", cleared, calls)
	}
	for _, s := range h.Fleet().Stations {
		if s.Calls != 1 {
			t.Errorf("%s heard %d calls", s.Name, s.Calls)
		}
	}
}
