package hub

import (
	"context"
	"errors"
	"slices"

	"sensed/detect/event"
	"sensed/internal/fleet"
	"sensed/radio/band"
)

// do has Run call task between two messages, and reports whether it did.
func (h *Hub) do(ctx context.Context, task func()) bool {
	select {
	case h.tasks <- task:
		return true
	case <-h.stopped:
	case <-ctx.Done():
	}
	return false
}

// Responds waits for Run to come round its loop. It reports false if ctx is done first.
// A fault of NATS does not count, as a restart would not cure it.
func (h *Hub) Responds(ctx context.Context) bool { return h.do(ctx, func() {}) }

// Relist puts other listed channels in force. Totals and calls on air stay.
func (h *Hub) Relist(listed []band.Channel) error {
	if !h.do(context.Background(), func() { h.relist(listed) }) {
		return errors.New("the hub has stopped")
	}
	return nil
}

func (h *Hub) relist(listed []band.Channel) {
	h.cfg.Fusion.Plan = h.combiner.Relist(listed)
	h.cfg.Board.SetListed(listed)
	// Once decisions have begun, the next one carries the new plan to the board.
	if h.originS == 0 {
		h.publish(event.Update{Ledger: h.unknown})
	}
}

// Retire forgets a station that is offline. If it reports again, it is taken as a new one.
func (h *Hub) Retire(ctx context.Context, name string) error {
	done := make(chan error, 1)
	if !h.do(ctx, func() { done <- h.retire(name) }) {
		return errors.New("the hub has stopped")
	}
	return <-done
}

func (h *Hub) retire(name string) error {
	switch s := h.members[name]; {
	case s == nil:
		return fleet.ErrNoStation
	case h.online(s):
		return fleet.ErrOnline
	}
	delete(h.members, name)
	h.combiner.Forget(name)
	// The next decision forms the clusters without it, and leaves a mark.
	h.clusterAtS, h.markedS = h.nowS, 0
	h.advance(h.nowS + 1.5*tickS)
	h.publishFleet()
	return nil
}

// Unwatched returns the channels that lie outside the hub's share of the spectrum.
func (h *Hub) Unwatched(channels []band.Channel) []band.Channel {
	return slices.DeleteFunc(slices.Clone(channels), func(c band.Channel) bool { return c.FrequencyHz >= h.lowHz && c.FrequencyHz <= h.highHz })
}
