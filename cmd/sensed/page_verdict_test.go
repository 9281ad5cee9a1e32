package main

import (
	"net"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/detect/event"
	"sensed/fusion/advice"
	"sensed/internal/board"
	"sensed/internal/spectrum"
	"sensed/radio/band"
)

func TestPageDropsWhatIsWithdrawnAndSaysWhyAChannelIsUnknown(t *testing.T) {
	b := openBrowser(t)
	plan, err := band.NewPlan(126e6, 128e6, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	state, ledger := board.New(board.Settings{}, true), make([]event.Tally, len(plan.Channels))
	ledger[6] = event.Tally{Reason: event.Jammed, SensitivityDBHz: 52}
	send := func(u event.Update) {
		u.Plan, u.Ledger = plan, ledger
		state.Observe(&u)
	}
	send(event.Update{})
	sources := api.Sources{Board: state, Advice: advice.Start(state, 300, true), Spectra: spectrum.NewLive()}
	defer sources.Advice.Close()
	served := make(chan error)
	go func() { served <- api.Serve(t.Context(), listener, sources, api.Access{}) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	b.do(chromedp.Navigate("http://" + listener.Addr().String()))
	b.sees("#on-air", "Nothing is on air")

	spur := event.Transmission{ID: 1, Channel: plan.Channels[0], Kind: "carrier", Provisional: true}
	call := event.Transmission{ID: 2, Channel: plan.Channels[3], Kind: "voice", BandwidthHz: 5400, Depth: 0.8, HasDepth: true}
	send(event.Update{Calls: []event.Call{{Transmission: spur}, {Transmission: call}}})
	b.sees("#on-air", "118.000")
	spur.Provisional, spur.Withdrawn = false, true
	send(event.Update{Calls: []event.Call{{Transmission: spur, Ended: true}, {Transmission: call, Ended: true}}})
	b.sees("#recent", "118.025")
	b.await(`!document.getElementById("calls").textContent.includes("118.000")`)

	send(event.Update{Artefacts: []event.Artefact{{ID: 1, Reason: event.Alias}}})
	b.sees("#artefacts", "From outside the span")
	evaluate[string](b, `location.hash = "channel=118.025"`)
	b.sees("#evidence", "5,400 Hz")
	b.sees("#evidence", "80%")
	evaluate[string](b, `location.hash = "channel=118.050"`)
	b.sees("#channel .facts", "Interference")
	b.sees("#channel .facts", "52 dB-Hz")
}
