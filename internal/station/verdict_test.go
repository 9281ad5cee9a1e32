package station

import (
	"fmt"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

// desk feeds a merger from pipelines whose findings the test makes up. They all own one channel.
type desk struct {
	merger
	tower *band.Plan
	// told spells out the events, and heard counts those that a scheduler was told of.
	told  []string
	heard int
}

func newDesk() *desk {
	d := &desk{tower: &band.Plan{Channels: []band.Channel{{FrequencyHz: towerHz}}}}
	d.observer = event.ObserverFunc(func(u event.Event) {
		for _, e := range u.(*event.Update).Calls {
			kind := map[[2]bool]string{{false, false}: "provisional", {false, true}: "call", {true, false}: "withdrawn", {true, true}: "end"}
			d.told = append(d.told, fmt.Sprint(kind[[2]bool{e.Ended, e.Begins() || e.Completes()}], " ", e.ID, " of ", e.DurationS))
		}
	})
	return d
}

func (d *desk) owner() *input {
	s := d.attach(&pipeline{onAir: map[uint64]*call{}})
	s.onNewCall = func(float64) { d.heard++ }
	return s
}

func (d *desk) flush(s *input, nowS float64, tally event.Tally) {
	s.pipeline.nowS = nowS
	s.Observe(&event.Update{ElapsedS: nowS, Plan: d.tower, Ledger: []event.Tally{tally}, Calls: s.pipeline.update.Calls})
	s.pipeline.update.Calls = nil
}

func (d *desk) carrier(startS, durationS float64, provisional, withdrawn bool) event.Transmission {
	return event.Transmission{ID: 7, Channel: d.tower.Channels[0], StartS: startS, DurationS: durationS, Provisional: provisional, Withdrawn: withdrawn}
}

func TestEachCallCountsOnceWhateverTheWayToItsVerdict(t *testing.T) {
	d := newDesk()
	s := d.owner()
	p := s.pipeline
	p.Observe(event.Call{Transmission: d.carrier(0, 0, true, false)})
	p.Observe(event.Call{Transmission: d.carrier(0, 1, false, false)})
	p.Observe(event.Call{Transmission: d.carrier(0, 2, false, false), Ended: true})
	p.Observe(event.Call{Transmission: d.carrier(3, 0, true, false)})
	p.Observe(event.Call{Transmission: d.carrier(3, 2, true, false), Ended: true})
	p.Observe(event.Call{Transmission: d.carrier(6, 0, true, false)})
	p.Observe(event.Call{Transmission: d.carrier(6, 2, true, true), Ended: true})
	d.flush(s, 9, event.Tally{})
	want := []string{"provisional 1 of 0", "call 1 of 1", "end 1 of 2", "provisional 2 of 0", "call 2 of 2", "end 2 of 2", "provisional 3 of 0", "withdrawn 3 of 2"}
	if !slices.Equal(d.told, want) || d.heard != 2 {
		t.Errorf("got %q, and the scheduler heard of %d", d.told, d.heard)
	}
}

func TestVerdictsAcrossAHandOver(t *testing.T) {
	for name, c := range map[string]struct {
		firstWithdrawn, secondWithdrawn bool
		want                            []string
	}{
		"both confirm":         {false, false, []string{"provisional 1 of 0", "call 1 of 5", "end 1 of 9"}},
		"the second withdraws": {false, true, []string{"provisional 1 of 0", "call 1 of 5", "end 1 of 5"}},
		"the first withdraws":  {true, false, []string{"provisional 1 of 0", "withdrawn 1 of 5", "provisional 2 of 0", "call 2 of 3", "end 2 of 3"}},
	} {
		d := newDesk()
		first, second := d.owner(), d.owner()
		first.pipeline.Observe(event.Call{Transmission: d.carrier(0, 0, true, false)})
		d.flush(first, 1, event.Tally{State: event.Busy})
		first.handingOver = true
		first.pipeline.Observe(event.Call{Transmission: d.carrier(0, 5, false, c.firstWithdrawn), Ended: true})
		d.flush(first, 5, event.Tally{ObservedS: 5})
		second.pipeline.Observe(event.Call{Transmission: d.carrier(6, 0, true, false)})
		d.flush(second, 6, event.Tally{State: event.Busy})
		second.pipeline.Observe(event.Call{Transmission: d.carrier(6, 3, false, c.secondWithdrawn), Ended: true})
		d.flush(second, 9, event.Tally{State: event.Idle, ObservedS: 3})
		if !slices.Equal(d.told, c.want) || d.heard != 1 {
			t.Errorf("%s: got %q, and the scheduler heard of %d", name, d.told, d.heard)
		}
	}
}
