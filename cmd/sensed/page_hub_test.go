package main

import (
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/detect/event"
	"sensed/internal/fleet"
	"sensed/radio/band"
)

func TestPageShowsAHubsStationsAndWhoHeardACall(t *testing.T) {
	b := openBrowser(t)
	d := startDaemon(t, nil, "demo", "--stations", "2")
	b.do(chromedp.Navigate(d.url))
	b.press("nav a", "Fleet")
	b.sees("#stations header", "2 of 2 online")
	b.sees("#stations .tag", "healthy")
	b.sees("#stations [aria-label=Clusters]", "Free throughout")
	b.await(`document.querySelector("#stations canvas").checkVisibility()`)
	b.press("nav a", "Station")
	b.await(`["spectrum", "radios", "artefacts", "interference"].every(id => document.getElementById(id).hidden)`)
	b.sees("#recent .tag", "by ")
	evaluate[bool](b, `Boolean(location.hash = document.querySelector("#recent a").hash)`)
	b.sees("#heard-by", "Heard by ")
	b.sees("#heard-by", " dB-Hz)")
	b.visit("view=history")
	b.sees("#omissions", "A hub keeps no spectrogram")
	b.press(recordRows+" a", "")
	b.sees("#selection", "Heard by ")
	b.expectClean(false)
}

func TestPageTrustsAHubsClustersAndCallsOnlyWhileTheyHold(t *testing.T) {
	s := openHubStage(t, nil, func() fleet.Fleet {
		return fleet.Fleet{Rule: "soft", Refused: map[string]uint64{}, Clusters: []fleet.Cluster{
			{Head: "north", Members: []string{"north"}, CommonChannels: []string{"121.490", "121.500"}},
		}}
	})
	const clusters = "#stations [aria-label=Clusters]"
	s.visit("view=fleet")
	s.sees(clusters, "Free throughout:121.490121.500")
	beacon := event.Transmission{ID: 1, UID: "beacon", Channel: s.plan.Channels[s.plan.Nearest(band.GuardHz)], Kind: "elt"}
	s.send(event.Update{Calls: []event.Call{{Transmission: beacon}}})
	s.lists("#on-air li", "beacon")
	s.await(`!document.querySelector("#stations a[href*='121.500']")`)
	s.sees(clusters, "Free throughout:121.490")

	// The stations fall silent, and the hub has not yet given up the call.
	s.visit("channel=121.500")
	s.sees("#channel-calls", "on air")
	s.board.Observe(event.Radio{Name: "r", State: event.RadioDown})
	s.sees("#on-air", "not known")
	s.sees("#channel-calls", "not known")
	s.sees("dialog h2", "121.500unknown")
	s.sees("#band [data-state=busy]", "0 busy")
	s.visit("view=fleet")
	s.sees(clusters, "No channel is known to be free")

	s.board.Observe(event.Radio{Name: "r", State: event.RadioUp})
	s.lists("#on-air li", "beacon")
}
