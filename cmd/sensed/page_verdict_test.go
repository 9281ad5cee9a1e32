package main

import (
	"testing"

	"sensed/detect/event"
)

func TestPageDropsWhatIsWithdrawnAndSaysWhyAChannelIsUnknown(t *testing.T) {
	b := openStage(t, nil)
	plan, send := b.plan, b.send
	b.tally(6, 7, event.Tally{Reason: event.Jammed, SensitivityDBHz: 52})
	// The page asks for the reasons only now and then, and when a radio's state changes.
	b.board.Observe(event.Radio{Name: "another", State: event.RadioUp})
	spur := event.Transmission{ID: 1, UID: "spur", Channel: plan.Channels[0], Kind: "carrier", Provisional: true}
	call := event.Transmission{ID: 2, UID: "call", Channel: plan.Channels[3], Kind: "voice", BandwidthHz: 5400, Depth: 0.8, HasDepth: true}
	send(event.Update{Calls: []event.Call{{Transmission: spur}, {Transmission: call}}})
	b.sees("#on-air", "118.000")
	spur.Provisional, spur.Withdrawn = false, true
	send(event.Update{Calls: []event.Call{{Transmission: spur, Ended: true}, {Transmission: call, Ended: true}}})
	b.sees("#recent", "118.025")
	b.await(`!document.getElementById("calls").textContent.includes("118.000")`)

	send(event.Update{Artefacts: []event.Artefact{{ID: 1, Reason: event.Alias}}})
	b.sees("#artefacts", "From outside the span")
	b.visit("channel=118.025")
	b.sees("#evidence", "5,400 Hz")
	b.sees("#evidence", "80%")
	b.visit("channel=118.050")
	b.sees("#channel .facts", "Interference")
	b.sees("#channel .facts", "52 dB-Hz")
}
