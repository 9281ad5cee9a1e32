package daemon

import (
	"context"

	"sensed/internal/store/history"
)

// recalledCalls of each channel show its habits, and are few enough to follow a change of its use.
const recalledCalls = 50

// recallCalls tells alerts and advice what each channel carried before the start.
func (p *process) recallCalls(store *history.Store, live bool) {
	wait := p.background(context.Background(), func(ctx context.Context) {
		// The store reports its own faults. What could be read is still of use.
		calls, _ := store.RecallLatest(ctx, recalledCalls)
		p.sources.Advice.Recall(calls)
		p.alerts.Recall(calls)
	})
	if !live {
		// A radio cannot wait for a slow disk. A recording can, and then gives the same result at any speed.
		wait()
	}
}
