package notify

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// poster empties an outbox into a webhook.
type poster struct {
	*outbox
	target atomic.Pointer[Webhook]
	post   func(*Webhook, context.Context, *notice) error
	// refusedSince is when the present run of refusals began, and patience is what they are allowed. That is 0 between runs.
	refusedSince time.Time
	patience     time.Duration
}

func newPoster(w *Webhook, box *outbox) *poster {
	p := &poster{outbox: box, post: (*Webhook).post}
	p.target.Store(w)
	return p
}

func (p *poster) run(ctx context.Context) {
	for {
		last := p.flushing()
		if n := p.alerts.head(); n != nil {
			if settled, asked := p.try(ctx, n); !settled && !p.backOff(ctx, asked) {
				return
			}
		} else if last {
			return
		} else {
			select {
			case <-p.pushed:
			case <-p.flush:
			}
		}
	}
}

// try posts the head of the queue, and settles it if it is delivered or given up. asked is the receiver's Retry-After.
func (p *poster) try(ctx context.Context, n *notice) (settled bool, asked time.Duration) {
	err := p.post(p.target.Load(), ctx, n)
	p.record(err)
	patience, refused := time.Duration(0), false
	if r, is := errors.AsType[*rejection](err); is {
		patience, refused = r.patience()
		asked = r.retryAfter
	}
	if patience != p.patience {
		p.refusedSince, p.patience = time.Now(), patience
	}
	if settled = err == nil || refused && time.Since(p.refusedSince) >= patience; settled {
		p.alerts.settle(err == nil)
		p.backoff = 0
	}
	return settled, asked
}
