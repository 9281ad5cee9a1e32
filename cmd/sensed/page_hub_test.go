package main

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestPageShowsAHubsStationsAndWhoHeardACall(t *testing.T) {
	b := openBrowser(t)
	d := startDaemon(t, nil, "demo", "--stations", "2")
	b.do(chromedp.Navigate(d.url))
	b.sees("#stations header", "2 of 2 online")
	b.sees("#stations .tag", "healthy")
	b.sees("#stations [aria-label=Clusters]", "Free throughout")
	b.await(`document.querySelector("#stations canvas").checkVisibility()`)
	b.await(`["spectrum", "radios", "artefacts"].every(id => document.getElementById(id).hidden)`)
	b.sees("#recent .tag", "by ")
	evaluate[bool](b, `Boolean(location.hash = document.querySelector("#recent a").hash)`)
	b.sees("#heard-by", "Heard by ")
	b.sees("#heard-by", " dB-Hz)")
	b.expectClean(false)
}
