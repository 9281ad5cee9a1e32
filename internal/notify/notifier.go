package notify

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/internal/wire"
)

const (
	// answerTimeout is how long a receiver gets for a connection or a message.
	answerTimeout = 10 * time.Second
	// flushTimeout is how long the last messages get at exit. The service has 15 s to stop.
	flushTimeout = 3 * time.Second
)

// Config says where notifications go. Webhook and Broker may be nil.
type Config struct {
	Webhook *Webhook
	Broker  *Broker
}

// Origin describes the sender.
type Origin struct {
	Station, Version string
	// Test says that its signals are not on the air now, because they are simulated or replayed.
	Test bool
}

// Present is where the broker's retained state comes from.
type Present struct {
	Board *board.Board
	// Channel gives the API's JSON for a channel.
	Channel func(board.Channel) any
}

// Notifier is an event.Observer. It is safe for concurrent use.
type Notifier struct {
	origin Origin
	// webhook and broker are nil where there is none.
	webhook *poster
	broker  *publisher

	stopping atomic.Bool
	flush    chan struct{}
	cancel   context.CancelFunc
	sending  sync.WaitGroup
}

// Start begins to send, and does not wait for any receiver.
func Start(cfg Config, origin Origin, present Present, log *slog.Logger) *Notifier {
	ctx, cancel := context.WithCancel(context.Background())
	n := &Notifier{origin: origin, flush: make(chan struct{}), cancel: cancel}
	if cfg.Webhook != nil {
		n.webhook = newPoster(cfg.Webhook, newOutbox("webhook", n.flush, log))
		n.sending.Go(func() { n.webhook.run(ctx) })
	}
	if cfg.Broker != nil {
		n.broker = newPublisher(cfg.Broker, newOutbox("mqtt", n.flush, log), origin, present)
		n.sending.Go(func() { n.broker.run(ctx) })
	}
	return n
}

// Observe implements event.Observer.
func (n *Notifier) Observe(e event.Event) {
	switch e := e.(type) {
	case event.Alert:
		notice := n.origin.notice(e, n.stopping.Load())
		for _, box := range n.outboxes() {
			box.alerts.push(notice, notice.rank())
		}
	case *event.Update:
		if n.broker == nil {
			return
		}
		for i := range e.Calls {
			if c := &e.Calls[i]; c.Completes() {
				n.broker.calls.push(n.origin.call(c.Transmission, callTopic), 0)
			}
		}
		for i := range e.Revisions {
			n.broker.calls.push(n.origin.call(e.Revisions[i].Transmission, revisionTopic), 0)
		}
	}
}

// call is the API's transmission, with its sender.
type call struct {
	wire.Transmission
	Station string `json:"station"`
	Test    bool   `json:"test"`
	topic   string
}

func (o Origin) call(t event.Transmission, topic string) *call {
	return &call{wire.NewTransmission(t), o.Station, o.Test, topic}
}

func (n *Notifier) outboxes() (all []*outbox) {
	if n.webhook != nil {
		all = append(all, n.webhook.outbox)
	}
	if n.broker != nil {
		all = append(all, n.broker.outbox)
	}
	return all
}

// Deliveries says how each receiver is doing.
func (n *Notifier) Deliveries() (all []Delivery) {
	for _, box := range n.outboxes() {
		all = append(all, box.delivery())
	}
	return all
}

// Renew puts fresh secrets in force, for the next post and the next connection. cfg must have the receivers that Start was given.
func (n *Notifier) Renew(cfg Config) {
	if n.webhook != nil {
		n.webhook.target.Store(cfg.Webhook)
	}
	if n.broker != nil {
		n.broker.target.Store(cfg.Broker)
	}
}

// Stopping says that alerts clear from now on because sensed stops, and not because their causes have gone.
func (n *Notifier) Stopping() { n.stopping.Store(true) }

// Close gives what is queued a last chance, for up to flushTimeout.
func (n *Notifier) Close() {
	close(n.flush)
	defer n.cancel()
	defer time.AfterFunc(flushTimeout, n.cancel).Stop()
	n.sending.Wait()
	for _, box := range n.outboxes() {
		box.reportUnsent()
	}
}

// Outcome is what became of a test message. Detail may be shown to the user.
type Outcome struct {
	Receiver, Detail string
	Err              error
}

// SendTest tries once to send a test message to each receiver. It leaves a running daemon's connection and retained state alone.
func SendTest(ctx context.Context, cfg Config, station string) (outcomes []Outcome) {
	origin := Origin{Station: station, Test: true}
	notice := origin.notice(event.Alert{
		UID: "test-" + rand.Text(), Kind: testKind, Severity: "info", Message: "Notifications from sensed arrive here",
		Start: time.Now().UTC().Round(time.Millisecond), Active: true, Simulated: true,
	}, false)
	if cfg.Webhook != nil {
		outcomes = append(outcomes, Outcome{"webhook", "in the format " + string(cfg.Webhook.Format), cfg.Webhook.post(ctx, notice)})
	}
	if cfg.Broker != nil {
		topic := cfg.Broker.root(Origin{Station: station}) + alertTopic
		outcomes = append(outcomes, Outcome{"mqtt", "on " + topic, cfg.Broker.publishOnce(ctx, topic, notice)})
	}
	return outcomes
}
