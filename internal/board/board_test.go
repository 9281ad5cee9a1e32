package board

import (
	"fmt"
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

func Example() {
	tower := band.Channel{Name: "118.700", FrequencyHz: 118.7e6}
	b := New(Settings{}, true)
	b.Subscribe(event.ObserverFunc(func(e event.Event) {
		if u, ok := e.(*event.Update); ok {
			fmt.Println(len(u.Calls), "events of calls")
		}
	}))
	call := event.Transmission{ID: 1, Channel: tower, DurationS: 3}
	b.Observe(&event.Update{
		ElapsedS: 10, Plan: &band.Plan{Channels: []band.Channel{tower}}, Ledger: []event.Tally{{State: event.Idle, ObservedS: 10, BusyS: 3}},
		Calls: []event.Call{{Transmission: call}, {Transmission: call, Ended: true}},
	})
	c := b.Snapshot().Channels[0]
	fmt.Println(c.Name, c.State, c.Transmissions, c.Occupancy)
	// Output:
	// 2 events of calls
	// 118.700 idle 1 0.3
}

func TestEndedCallsAreBounded(t *testing.T) {
	var cs calls
	for id := range uint64(maxCalls + 5) {
		cs.add(event.Transmission{ID: id})
	}
	page, _ := cs.page(event.Filter{Limit: 2 * maxCalls})
	if len(page) != maxCalls || page[0].ID != maxCalls+4 || page[maxCalls-1].ID != 5 || cs.forgotten() != 5 {
		t.Errorf("kept %d, from %d to %d", len(page), page[0].ID, page[len(page)-1].ID)
	}
}
