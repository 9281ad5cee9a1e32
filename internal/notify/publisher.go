package notify

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/eclipse/paho.golang/paho"
)

// refreshEvery is how often the board's state is read, and so the fastest that a channel's topic changes.
const refreshEvery = 250 * time.Millisecond

// publisher empties an outbox into a broker, and keeps the broker's retained state true.
type publisher struct {
	*outbox
	target atomic.Pointer[Broker]
	state  *mirror
}

func newPublisher(b *Broker, box *outbox, origin Origin, present Present) *publisher {
	p := &publisher{outbox: box, state: &mirror{retained: newRetained(), origin: origin, present: present, root: b.root(origin), log: box.log}}
	if b.Discovery != "" {
		p.state.device = &device{origin, b.Discovery, p.state.root}
	}
	p.target.Store(b)
	return p
}

func (p *publisher) run(ctx context.Context) {
	for {
		err := p.connectAndSend(ctx)
		if err == nil {
			return
		}
		if p.record(err); !p.backOff(ctx, 0) {
			return
		}
	}
}

// connectAndSend returns nil once all is sent at exit.
func (p *publisher) connectAndSend(ctx context.Context) error {
	root := p.state.root
	// The client's name stays the same, so the broker ends a dead connection, and sends its will, before it takes this one.
	will := &paho.WillMessage{Topic: root + statusTopic, Payload: []byte("offline"), QoS: 1, Retain: true}
	s, err := p.target.Load().connect(ctx, safeName(root), will, p.state.found)
	if err != nil {
		return err
	}
	defer s.close()
	defer func(began time.Time) {
		// A connection that is soon lost again, as when two stations have one name, must not be retried at full pace.
		if time.Since(began) > longestBackoff {
			p.backoff = 0
		}
	}(time.Now())
	p.state.refresh()
	for _, filter := range p.state.filters() {
		s.survey(ctx, filter)
	}
	// This comes last, or what an earlier run left at the broker would pass for the present.
	p.state.set(will.Topic, []byte("online"))
	p.state.resend(will.Topic)
	if err := p.follow(ctx, s); err != nil {
		return err
	}
	if p.state.refresh(); p.state.origin.Test {
		// A test leaves no entities behind.
		p.state.clear()
	}
	for sent := true; sent && err == nil; {
		sent, err = p.sendNext(ctx, s)
	}
	return err
}

// follow sends what comes, until the exit begins or the connection fails.
func (p *publisher) follow(ctx context.Context, s *session) error {
	for refresh := time.Tick(refreshEvery); !p.flushing(); {
		sent, err := p.sendNext(ctx, s)
		if err != nil {
			return err
		}
		wake := p.pushed
		if sent {
			wake = atOnce
		}
		select {
		case <-wake:
		case <-p.flush:
		case <-refresh:
			p.state.refresh()
		case <-s.client.Done():
			return errLost
		}
	}
	return nil
}

// atOnce is always ready.
var atOnce = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// sendNext sends an alert if one waits. Otherwise it sends a state and a call, so that neither can starve the other.
func (p *publisher) sendNext(ctx context.Context, s *session) (sent bool, _ error) {
	if n := p.alerts.head(); n != nil {
		err := s.publishJSON(ctx, p.state.root+alertTopic, n)
		if err != nil && !isRefusal(err) {
			return true, err
		}
		// A broker that turns an alert away counts as failing.
		p.record(err)
		p.alerts.settle(err == nil)
		return true, nil
	}
	topic, payload := p.state.next()
	if topic != "" {
		// If this fails, the next connection sends it again.
		if err := p.note(s.publish(ctx, topic, payload, true)); err != nil {
			return true, err
		}
	}
	if c := p.calls.head(); c != nil {
		outcome := s.publishJSON(ctx, p.state.root+c.topic, c)
		if err := p.note(outcome); err != nil {
			return true, err
		}
		p.calls.settle(outcome == nil)
		return true, nil
	}
	return topic != "", nil
}

// note records a success or a refusal, and returns any other error.
func (p *publisher) note(outcome error) error {
	if isRefusal(outcome) {
		p.recordRefusal(outcome)
		return nil
	} else if outcome == nil {
		p.record(nil)
	}
	return outcome
}
