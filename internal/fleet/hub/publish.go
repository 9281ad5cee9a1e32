package hub

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
)

const (
	pulseS = 0.5
	// radioName is the one radio that a hub shows on its board, which stands for all its stations.
	radioName = "stations"
)

// published is what the board has been told.
type published struct {
	// originS is the time from which the board counts, or 0 before its first decision.
	originS, pulsedS float64
	// revisitS is the longest that a hopping radio leaves a channel, or 0.
	revisitS float64
	// onAir is by the Combiner's IDs.
	onAir map[uint64]*call
	// held are the events from just before the mark, and the starts of the calls on air at it.
	held    []fusion.Call
	lastID  uint64
	unknown []event.Tally
}

// call is a transmission as it was at shownS.
type call struct {
	event.Transmission
	shownS float64
	// rest says that it continues a call whose first part was cut short by a restart.
	rest bool
}

// publishDecision passes a decision to the board, unless it was made before the restart.
func (h *Hub) publishDecision(ctx context.Context, events []fusion.Call, ledger []event.Tally) {
	if h.nowS <= h.before.NowS {
		for _, e := range events {
			if e.Ended && h.nowS < h.before.NowS-toleranceS {
				h.held = slices.DeleteFunc(h.held, func(start fusion.Call) bool { return start.ID == e.ID })
			} else {
				h.held = append(h.held, e)
			}
		}
		return
	}
	h.originS = cmp.Or(h.originS, h.nowS-tickS)
	var shown []event.Call
	events = append(h.held, events...)
	for i, e := range events {
		c, rest := h.onAir[e.ID], e
		left, wasCut := h.trimStored(ctx, &rest)
		goesOn := wasCut && !slices.ContainsFunc(events, func(end fusion.Call) bool { return end.Ended && end.ID == e.ID })
		if left || goesOn || c != nil && c.rest {
			e = rest
		} else if c == nil {
			continue
		}
		if c == nil {
			h.lastID++
			if goesOn {
				e.DurationS = h.nowS - e.StartS
			}
			c = &call{h.dated(h.lastID, e), h.nowS, goesOn}
			h.onAir[e.ID], shown = c, append(shown, event.Call{Transmission: c.Transmission})
			if i < len(h.held) {
				shown[len(shown)-1].Resumed = true
			}
		}
		if e.Ended {
			delete(h.onAir, e.ID)
			shown = append(shown, event.Call{Transmission: h.dated(c.ID, e), Ended: true})
			for _, name := range e.HeardBy() {
				h.members[name].calls++
			}
		}
	}
	h.held = nil
	h.moveMark()
	u := event.Update{ElapsedS: h.nowS - h.originS, Ledger: ledger, Calls: shown}
	if h.nowS-h.pulsedS >= pulseS {
		h.pulsedS = h.nowS
		u.Pulse = &event.Pulse{Radio: radioName, LowHz: h.lowHz, HighHz: h.highHz, AbsenceS: h.revisitS, NowS: u.ElapsedS, Now: timeOf(h.nowS)}
		for _, id := range slices.Sorted(maps.Keys(h.onAir)) {
			t := h.onAir[id].Transmission
			t.DurationS = event.Round(t.DurationS+h.nowS-h.onAir[id].shownS, 1e3)
			u.Pulse.OnAir = append(u.Pulse.OnAir, t)
		}
	}
	h.publish(u)
}

// publish dates an update by the hub's clock, adds its mark, and tells the board.
func (h *Hub) publish(u event.Update) {
	if u.Plan = h.cfg.Fusion.Plan; h.originS != 0 {
		u.Origin, u.Mark = timeOf(h.originS), h.mark
	}
	h.cfg.Board.Observe(&u)
}

// endCalls ends the calls on air at the latest decision. After a restart, what is left of them follows.
func (h *Hub) endCalls() {
	var ends []event.Call
	for _, e := range h.combiner.OnAir() {
		c := h.onAir[e.ID]
		if c == nil {
			continue
		}
		if startS := unixS(c.Start); c.rest {
			e.StartS, e.DurationS, e.Partial = startS, e.StartS+e.DurationS-startS, true
		}
		e.Cut = true
		ends = append(ends, event.Call{Transmission: h.dated(c.ID, e), Ended: true})
	}
	clear(h.onAir)
	h.publish(event.Update{Ledger: h.unknown, Calls: ends})
}

// dated gives a fused transmission its number and its times on the board, and rounds it.
func (h *Hub) dated(id uint64, e fusion.Call) event.Transmission {
	t := e.Rounded()
	t.ID, t.StartS, t.Start, t.DurationS = id, event.Round(e.StartS-h.originS, 1e3), timeOf(e.StartS), event.Round(t.DurationS, 1e3)
	t.Simulated = slices.ContainsFunc(e.HeardBy(), func(name string) bool { return h.members[name].simulated })
	return t
}
