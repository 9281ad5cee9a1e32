package main

import (
	"context"
	"fmt"
	"net"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/detect/event"
	"sensed/fusion/advice"
	"sensed/internal/board"
	"sensed/internal/fleet"
	"sensed/internal/spectrum"
	"sensed/radio/band"
)

// stage is a browser that shows a board, which the test feeds by hand. Its radio is up, and its channels are idle.
type stage struct {
	*browser
	board    *board.Board
	plan     *band.Plan
	ledger   []event.Tally
	elapsedS float64
	url      string
	stop     func()
}

// openStage takes the labels of channels, by name.
func openStage(t *testing.T, labels map[string]string) *stage { return openHubStage(t, labels, nil) }

// openHubStage also takes what a hub would say of its stations.
func openHubStage(t *testing.T, labels map[string]string, stations func() fleet.Fleet) *stage {
	s := &stage{browser: openBrowser(t), board: board.New(board.Settings{}, true)}
	var listed []band.Channel
	for name, label := range labels {
		c, err := band.ParseChannel(name)
		if err != nil {
			t.Fatal(err)
		}
		c.Label = label
		listed = append(listed, c)
	}
	var err error
	if s.plan, err = band.NewPlan(126e6, 128e6, 0, listed); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s.url, s.ledger = "http://"+listener.Addr().String(), make([]event.Tally, len(s.plan.Channels))
	s.board.Observe(event.Radio{Name: "r", State: event.RadioUp})
	s.tally(0, band.Count, event.Tally{State: event.Idle})
	sources := api.Sources{Board: s.board, Advice: advice.Start(s.board, 300, true), Spectra: spectrum.NewLive(), Fleet: stations}
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- api.Serve(ctx, listener, sources, api.Access{}) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil {
			t.Error(err)
		}
		sources.Advice.Close()
	})
	t.Cleanup(s.stop)
	s.do(chromedp.Navigate(s.url))
	s.sees("#on-air", "Nothing is on air")
	// Without a history, the request for the heat map fails.
	s.awaitFailedRequest()
	t.Cleanup(func() { s.expectClean(true) })
	return s
}

func (s *stage) send(u event.Update) {
	u.Plan, u.Ledger, u.ElapsedS = s.plan, s.ledger, s.elapsedS
	s.board.Observe(&u)
}

// tally reports on the channels from first up to end, and says that no radio is tuned to the rest.
func (s *stage) tally(first, end int, tally event.Tally) {
	clear(s.ledger)
	for i := first; i < end; i++ {
		s.ledger[i] = tally
	}
	s.send(event.Update{})
}

// whole sends the start and the end of a call.
func (s *stage) whole(t event.Transmission) {
	s.send(event.Update{Calls: []event.Call{{Transmission: t}, {Transmission: t, Ended: true}}})
}

func (b *browser) visit(hash string) { evaluate[string](b, fmt.Sprintf("location.hash = %q", hash)) }

// lists waits until the elements that a selector picks have these keys, in order.
func (b *browser) lists(selector, keys string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.dataset.key).join(" ") === %q`, selector, keys))
}
