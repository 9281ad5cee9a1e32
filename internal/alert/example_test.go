package alert_test

import (
	"fmt"

	"sensed/detect/event"
	"sensed/internal/alert"
	"sensed/radio/band"
)

// A transmitter keys up at 5 s and stays on until 45 s. The alert outlasts its cause by a few seconds.
func Example() {
	var nowS float64
	engine := alert.New(event.ObserverFunc(func(e event.Event) {
		if a, ok := e.(event.Alert); ok {
			fmt.Printf("at %.0f s: %s on %s, active %v\n", nowS, a.Kind, a.Channel, a.Active)
		}
	}), alert.Settings{StuckS: 30}, true)

	tower := band.Channel{Name: "118.700", FrequencyHz: 118.7e6}
	plan := &band.Plan{Channels: []band.Channel{tower}}
	call := event.Transmission{ID: 1, Channel: tower, StartS: 5, Significant: true}
	for nowS = 1; nowS <= 60; nowS++ {
		u := &event.Update{Plan: plan, Ledger: []event.Tally{{ObservedS: 1}}, Pulse: &event.Pulse{NowS: nowS, HighHz: tower.FrequencyHz}}
		switch call.DurationS = nowS - call.StartS; {
		case nowS == 5 || nowS == 45:
			u.Calls = []event.Call{{Transmission: call, Ended: nowS == 45}}
		case nowS > 5 && nowS < 45:
			u.Pulse.OnAir = []event.Transmission{call}
		}
		engine.Observe(u)
	}
	// Output:
	// at 35 s: stuck_microphone on 118.700, active true
	// at 48 s: stuck_microphone on 118.700, active false
}
