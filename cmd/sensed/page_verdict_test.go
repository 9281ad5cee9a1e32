package main

import (
	"net"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/detect/event"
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
	board, ledger := api.NewBoard(api.Settings{}, true), make([]event.Tally, len(plan.Channels))
	ledger[6] = event.Tally{Reason: event.Jammed, SensitivityDBHz: 52}
	board.Update(plan, ledger, nil)
	served := make(chan error)
	go func() { served <- api.Serve(t.Context(), listener, board, api.Access{}) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	b.do(chromedp.Navigate("http://" + listener.Addr().String()))
	b.sees("#on-air", "Nothing is on air")

	spur := api.Transmission{ID: 1, Channel: "118.000", FrequencyHz: 118e6, Kind: "carrier", Provisional: true}
	call := api.Transmission{ID: 2, Channel: "118.025", FrequencyHz: 118.025e6, Kind: "voice", BandwidthHz: new(5400.0), Depth: new(0.8)}
	board.Update(plan, ledger, []api.Event{{Transmission: spur}, {Transmission: call}})
	b.sees("#on-air", "118.000")
	spur.Provisional, spur.Withdrawn = false, true
	board.Update(plan, ledger, []api.Event{{Transmission: spur, Ended: true}, {Transmission: call, Ended: true}})
	b.sees("#recent", "118.025")
	b.await(`!document.getElementById("calls").textContent.includes("118.000")`)

	board.UpdateArtefacts([]api.Artefact{{ID: 1, Reason: string(event.Alias)}}, nil)
	b.sees("#artefacts", "From outside the span")
	evaluate[string](b, `location.hash = "channel=118.025"`)
	b.sees("#evidence", "5,400 Hz")
	b.sees("#evidence", "80%")
	evaluate[string](b, `location.hash = "channel=118.050"`)
	b.sees("#channel .facts", "Interference")
	b.sees("#channel .facts", "52 dB-Hz")
}
