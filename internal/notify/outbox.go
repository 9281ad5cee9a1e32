package notify

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// The wait after a failure doubles between these. The longest is also the most that an alert is late once a receiver is back.
const firstBackoff, longestBackoff = 500 * time.Millisecond, 15 * time.Second

// Delivery says how one receiver is doing. The API serves it as this JSON.
type Delivery struct {
	Receiver  string `json:"receiver" enum:"webhook,mqtt"`
	Failing   bool   `json:"failing" doc:"It could not be reached, or did not take an alert, and has taken nothing since"`
	Failures  uint64 `json:"failures" doc:"Tries that failed"`
	LastError string `json:"last_error,omitempty" doc:"It stays after delivery has recovered"`
	Alerts    Counts `json:"alerts"`
	Calls     Counts `json:"calls" doc:"Only MQTT carries them"`
}

// outbox holds what waits for one receiver, and how sending has gone.
type outbox struct {
	alerts queue[notice]
	calls  queue[call]
	pushed chan struct{}
	// flush is closed at exit.
	flush <-chan struct{}
	log   *slog.Logger

	// These belong to the goroutine that sends.
	backoff time.Duration
	seldom  rate.Sometimes

	mu     sync.Mutex
	status Delivery
}

func newOutbox(receiver string, flush <-chan struct{}, log *slog.Logger) *outbox {
	o := &outbox{
		pushed: make(chan struct{}, 1), flush: flush, log: log.With("receiver", receiver),
		seldom: rate.Sometimes{Interval: 10 * time.Minute}, status: Delivery{Receiver: receiver},
	}
	o.alerts.pushed, o.calls.pushed = o.pushed, o.pushed
	return o
}

func (o *outbox) delivery() Delivery {
	o.mu.Lock()
	defer o.mu.Unlock()
	d := o.status
	d.Alerts, d.Calls = o.alerts.count(), o.calls.count()
	return d
}

// record notes how a try went. It logs only changes, so a long outage takes few lines.
func (o *outbox) record(err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	s := &o.status
	switch {
	case err == nil && s.Failing:
		o.log.Info("notifications are delivered again")
	case err != nil && !s.Failing:
		o.log.Warn("notifications are failing, but sensing goes on", "error", err)
	case err != nil && s.LastError != err.Error():
		o.seldom.Do(func() { o.log.Warn("notifications still fail", "error", err) })
	}
	if s.Failing = err != nil; s.Failing {
		s.Failures, s.LastError = s.Failures+1, err.Error()
	}
}

// recordRefusal notes that one message was refused by a receiver that may take others, as under a broker's access rules.
func (o *outbox) recordRefusal(err error) {
	o.seldom.Do(func() { o.log.Warn("a notification was refused", "error", err) })
	o.mu.Lock()
	defer o.mu.Unlock()
	o.status.Failures, o.status.LastError = o.status.Failures+1, err.Error()
}

func (o *outbox) flushing() bool {
	select {
	case <-o.flush:
		return true
	default:
		return false
	}
}

// backOff waits after a failure, for no less than the receiver has asked, and reports whether to try again.
// At exit the wait is cut short for one last try.
func (o *outbox) backOff(ctx context.Context, asked time.Duration) bool {
	if o.flushing() && asked == 0 {
		return false
	}
	o.backoff = min(max(2*o.backoff, firstBackoff), longestBackoff)
	// The jitter keeps stations from returning in step.
	own := time.After(o.backoff/2 + rand.N(o.backoff/2))
	select {
	case <-time.After(asked):
	case <-ctx.Done():
		return false
	}
	select {
	case <-own:
	case <-o.flush:
	}
	return ctx.Err() == nil
}

func (o *outbox) reportUnsent() {
	if d := o.delivery(); d.Alerts.Queued+d.Calls.Queued > 0 {
		o.log.Warn("notifications were not delivered before the exit", "alerts", d.Alerts.Queued, "calls", d.Calls.Queued)
	}
}
