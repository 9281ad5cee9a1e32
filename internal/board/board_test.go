package board

import (
	"fmt"
	"sync"
	"sync/atomic"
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

// Detection may move a young call, so that it ends on another channel than it began on.
func TestACallThatMovesIsOnNeitherChannelAfterwards(t *testing.T) {
	plan := &band.Plan{Channels: []band.Channel{{FrequencyHz: 118.7e6}, {FrequencyHz: 118.725e6}}}
	b := New(Settings{}, true)
	for i, c := range plan.Channels {
		b.Observe(&event.Update{Plan: plan, Ledger: make([]event.Tally, 2), Calls: []event.Call{{Transmission: event.Transmission{ID: 1, Channel: c}, Ended: i == 1}}})
	}
	for _, c := range b.channels.all {
		if c.callsOnAir != 0 {
			t.Errorf("%v Hz has %d calls on air", c.FrequencyHz, c.callsOnAir)
		}
	}
}

// The advice service already has a goroutine when the daemon subscribes the clips and the uplink. This is for the race detector.
func TestSubscribingWhileEventsFlow(t *testing.T) {
	b := New(Settings{}, true)
	var sending sync.WaitGroup
	sending.Go(func() { b.Observe(event.Radio{Name: "a"}) })
	var told atomic.Int64
	b.Subscribe(event.ObserverFunc(func(event.Event) { told.Add(1) }))
	if sending.Wait(); told.Load() != 1 {
		t.Errorf("the subscriber was told of the radio %d times", told.Load())
	}
}
