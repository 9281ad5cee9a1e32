package api

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxClients = 128
	// greetingLasts no longer than the totals in it stay current.
	greetingLasts = 100 * time.Millisecond
)

// header begins every message. A snapshot has the seq of the last message that
// it includes, and each later message has one more.
type header struct {
	Type string `json:"type"`
	Seq  uint64 `json:"seq"`
}

type snapshotMessage struct {
	header
	Status
	Channels []Channel      `json:"channels"`
	OnAir    []Transmission `json:"on_air"`
	Advice   Advice         `json:"advice"`
	Alerts   []Alert        `json:"alerts"`
}

type startMessage struct {
	header
	Transmission
}

// endMessage gives withdrawn even where it is false.
type endMessage struct {
	header
	Transmission
	Withdrawn bool `json:"withdrawn"`
}

type coverageMessage struct {
	header
	Simulated bool   `json:"simulated"`
	Coverage  []Span `json:"coverage"`
}

type radioMessage struct {
	header
	Simulated bool `json:"simulated"`
	Radio
}

// stream fans messages out to clients. The board's lock guards it.
type stream struct {
	seq              uint64
	clients          map[*client]struct{}
	closed           bool
	dropped, refused uint64
	serving          sync.WaitGroup
	greeting         greeting
}

// greeting is the latest snapshot. Clients that come together share it: one takes a
// megabyte to make, and after an outage all return at once. Its lock is taken before the board's.
type greeting struct {
	mu   sync.Mutex
	seq  uint64
	text []byte
}

func (g *greeting) forget() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.text = nil
}

func (s *stream) next(messageType string) header {
	s.seq++
	return header{messageType, s.seq}
}

// publish queues a message for every client, and drops those with no room.
func (s *stream) publish(message any) {
	if len(s.clients) == 0 || s.closed {
		return
	}
	text, err := json.Marshal(message)
	if err != nil {
		slog.Error("cannot encode a stream message", "error", err)
		return
	}
	for c := range s.clients {
		if !c.offer(text) {
			delete(s.clients, c)
			s.dropped++
			c.drop()
		}
	}
}

// subscribe adds a client, unless there is no room. It returns a snapshot, unless
// no message has been published since known.
func (b *Board) subscribe(c *client, known *greeting) (snapshot *snapshotMessage, added bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stream.closed || len(b.stream.clients) >= maxClients {
		b.stream.refused++
		return nil, false
	}
	b.stream.clients[c] = struct{}{}
	b.stream.serving.Add(1)
	if known.text != nil && known.seq == b.stream.seq {
		return nil, true
	}
	return &snapshotMessage{header{"snapshot", b.stream.seq}, b.status(), b.channelRows(), b.onAirRows(), b.advice(), b.activeAlerts()}, true
}

func (b *Board) unsubscribe(c *client, slow bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, present := b.stream.clients[c]; present && slow {
		b.stream.dropped++
	}
	delete(b.stream.clients, c)
	b.stream.serving.Done()
}

// closeStream lets clients take what is queued until ctx is done, then cuts
// them off.
func (b *Board) closeStream(ctx context.Context) {
	b.mu.Lock()
	b.stream.closed = true
	for c := range b.stream.clients {
		close(c.due)
		defer context.AfterFunc(ctx, c.drop)()
	}
	b.mu.Unlock()
	b.stream.serving.Wait()
}

// greet subscribes a client with a snapshot first in its queue, unless there is no room.
func (b *Board) greet(c *client) (subscribed bool, err error) {
	g := &b.stream.greeting
	g.mu.Lock()
	defer g.mu.Unlock()
	snapshot, subscribed := b.subscribe(c, g)
	if !subscribed {
		return false, nil
	}
	if snapshot != nil {
		g.seq = snapshot.Seq
		g.text, err = json.Marshal(snapshot)
		time.AfterFunc(greetingLasts, g.forget)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue = slices.Insert(c.queue, 0, g.text)
	return true, err
}

func (b *Board) serveStream(w http.ResponseWriter, r *http.Request) {
	ctx, drop := context.WithCancel(context.Background())
	defer drop()
	c := &client{due: make(chan struct{}, 1), drop: drop}
	subscribed, err := b.greet(c)
	if !subscribed {
		http.Error(w, "too many stream clients: close one and try again", http.StatusServiceUnavailable)
		return
	}
	var conn *websocket.Conn
	if err == nil {
		// The default upgrader refuses a page from another origin.
		conn, err = new(websocket.Upgrader).Upgrade(w, r, nil)
	}
	if err == nil {
		err = relay(ctx, conn, c.feed)
	}
	var timeout interface{ Timeout() bool }
	b.unsubscribe(c, errors.As(err, &timeout) && timeout.Timeout())
}
