package hub

import (
	"context"
	"errors"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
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
	if h.cfg.PlanFor != nil {
		if fresh, err := h.cfg.PlanFor(listed); err != nil || !fresh.SameChannels(h.cfg.Fusion.Plan) {
			h.cfg.Log.Warn("the list adds or removes a channel off the grid, which needs a restart of the hub")
		}
	}
	h.cfg.Board.SetListed(listed)
	// Once decisions have begun, the next one carries the new plan to the board.
	if h.originS == 0 {
		h.publish(event.Update{Ledger: h.unknown})
	}
}

// checkPlan warns once of a station whose channels are not the hub's, as its calls get the wrong names or none.
func (h *Hub) checkPlan(r *fusion.Report) {
	s := h.members[r.Station]
	for i := 0; i < len(r.Calls) && !s.offPlan; i++ {
		hz := r.Calls[i].Channel.FrequencyHz
		// With a range of its own, a hub leaves the rest to others.
		ours := h.cfg.Parts == nil || hz >= h.lowHz && hz <= h.highHz
		if s.offPlan = ours && !h.cfg.Fusion.Plan.Has(hz); s.offPlan {
			h.cfg.Log.Warn("a station heard a channel that the hub lacks: give the hub its --range, --spacing, --origin and --channels",
				"station", r.Station, "channel", band.ChannelAt(hz).Name)
		}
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
