package main

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestPageClaimsNothingWithoutARadioOrALink(t *testing.T) {
	s := openStage(t, nil)
	s.sees("#link", "Live")
	s.visit("channel=118.000")
	s.sees("#evidence", "No call is on record")

	s.tally(0, band.Count, event.Tally{Reason: event.NoSamples})
	s.sees("#on-air", "not known")
	s.board.Observe(event.Radio{Name: "r", State: event.RadioDown, Reason: "unplugged"})
	s.sees("#link", "Not listening")
	s.sees("#channel .facts", "No samples are arriving")
	s.await(`document.title.includes("Not listening") && !document.body.textContent.includes("0 on air")`)

	s.stop()
	s.sees("#channel-urgent", "No connection")
	s.visit("channel=118.025")
	s.sees("dialog h2", "118.025unknown")
	s.sees("#evidence", "Waiting for the station")
	s.await(`!/No call|No ended|No alerts|0 active|Nothing|None|No samples/.test(document.body.textContent)`)
}

func TestPageWaitsForAHoppingRadiosVisits(t *testing.T) {
	s := openStage(t, nil)
	radio := event.Radio{Name: "r", State: event.RadioUp, RevisitS: 8, Hopping: event.Hopping{Hops: 2, Spans: []band.Range{{LowHz: band.LowHz, HighHz: band.HighHz}}}}
	visit := func(first, end, idle int) {
		t.Helper()
		s.elapsedS += 4
		s.tally(first, end, event.Tally{ObservedS: 0.2})
		s.await(fmt.Sprintf(`document.querySelector("#band [data-state=idle] b").textContent === "%d"`, idle))
	}
	s.tally(0, 0, event.Tally{})
	s.elapsedS += 60
	s.board.Observe(radio)
	visit(0, 100, 100)
	visit(100, 300, 300)
	s.sees("#on-air", "at the last visits")

	radio.State = event.RadioDown
	s.board.Observe(radio)
	s.sees("#link", "Not listening")
	s.tally(0, 0, event.Tally{})
	radio.State = event.RadioUp
	s.board.Observe(radio)
	s.sees("#link", "Live")
	s.sees("#on-air", "not known")
	visit(0, 100, 100)
	visit(100, 300, 300)
	// Interference then hides the second hop.
	for _, idle := range []int{300, 300, 300, 100} {
		visit(0, 100, idle)
	}
}

func TestPageShowsAnEmergencyOverAnOpenChannel(t *testing.T) {
	s := openStage(t, map[string]string{"127.000": "Frankfurt Langen Radar North Sector"})
	s.board.Observe(event.Alert{ID: 1, UID: "beacon", Kind: event.AlertEmergencyBeacon, Severity: "critical", Channel: "121.500", Active: true})
	// The link in the banner must be on top, however far the page and the channel are scrolled.
	const onTop = `[...document.querySelectorAll(".urgent a")].some(a => {
		document.querySelector("dialog").scrollTop = document.documentElement.scrollTop = 9999;
		const box = a.getBoundingClientRect();
		return a.textContent === "121.500" && document.elementFromPoint(box.x + 5, box.y + 5) === a;
	})`
	for _, size := range [][2]int64{{360, 640}, {640, 360}} {
		s.do(chromedp.EmulateViewport(size[0], size[1]))
		s.await(onTop)
		s.visit("channel=127.000")
		s.sees("dialog h2", "Langen")
		s.await(onTop)
		s.closeChannel()
	}
}
