package hub

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sensed/api"
	"sensed/detect/event"
	"sensed/fusion"
)

const (
	pulseS = 0.5
	// radioName stands for all the stations, where a station has its radio.
	radioName = "stations"
)

// picture is what the board has been told.
type picture struct {
	// originS is the time from which the board counts, or 0 before its first decision.
	originS, pulsedS float64
	// revisitS is the longest that a hopping radio leaves a channel, or 0.
	revisitS float64
	// onAir is by the Combiner's IDs.
	onAir map[uint64]*call
	// held are the events from just before the mark, and the starts of the calls on air at it.
	held    []fusion.Event
	lastID  uint64
	unknown []event.Tally
}

// call is a transmission as it was at shownS.
type call struct {
	api.Transmission
	shownS float64
	// rest says that it is what follows a part that was cut.
	rest bool
}

// show passes a decision to the board, unless it was made before the restart.
func (h *Hub) show(ctx context.Context, events []fusion.Event, ledger []event.Tally) {
	if h.nowS <= h.before.NowS {
		for _, e := range events {
			if e.Ended && h.nowS < h.before.NowS-doubtS {
				h.held = slices.DeleteFunc(h.held, func(start fusion.Event) bool { return start.ID == e.ID })
			} else {
				h.held = append(h.held, e)
			}
		}
		return
	}
	h.originS, h.resumed = cmp.Or(h.originS, h.nowS-tickS), nil
	var shown []api.Event
	events = append(h.held, events...)
	for i, e := range events {
		c, rest := h.onAir[e.ID], e
		left, wasCut := h.unstored(ctx, &rest)
		goesOn := wasCut && !slices.ContainsFunc(events, func(end fusion.Event) bool { return end.Ended && end.ID == e.ID })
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
			c = &call{h.wire(h.lastID, e), h.nowS, goesOn}
			h.onAir[e.ID], shown = c, append(shown, api.Event{Transmission: c.Transmission})
			if i < len(h.held) {
				h.resumed = append(h.resumed, c.ID)
			}
		}
		if e.Ended {
			delete(h.onAir, e.ID)
			shown = append(shown, api.Event{Transmission: h.wire(c.ID, e), Ended: true})
			for _, name := range e.HeardBy {
				h.members[name].calls++
			}
		}
	}
	h.held = nil
	h.moveMark()
	board := h.cfg.Board
	board.SetOccupancy(h.nowS-h.originS, nil)
	board.Update(h.cfg.Fusion.Plan, ledger, shown)
	if h.nowS-h.pulsedS < pulseS {
		return
	}
	h.pulsedS = h.nowS
	pulse := api.Pulse{Radio: radioName, LowHz: h.lowHz, HighHz: h.highHz, AbsenceS: h.revisitS, NowS: h.nowS - h.originS, Now: timeOf(h.nowS)}
	for _, id := range slices.Sorted(maps.Keys(h.onAir)) {
		t := h.onAir[id].Transmission
		t.DurationS = api.Round(t.DurationS+h.nowS-h.onAir[id].shownS, 1e3)
		pulse.OnAir = append(pulse.OnAir, t)
	}
	board.Pulse(pulse)
}

// cut ends the calls on air at the latest decision. After a restart, what is left of them follows.
func (h *Hub) cut() {
	var ends []api.Event
	for _, e := range h.combiner.OnAir() {
		c := h.onAir[e.ID]
		if c == nil {
			continue
		}
		if startS := unixS(c.Start); c.rest {
			e.StartS, e.DurationS, e.Partial = startS, e.StartS+e.DurationS-startS, true
		}
		e.Cut = true
		ends = append(ends, api.Event{Transmission: h.wire(c.ID, e), Ended: true})
	}
	clear(h.onAir)
	h.resumed = nil
	h.cfg.Board.Update(h.cfg.Fusion.Plan, h.unknown, ends)
}

func (h *Hub) wire(id uint64, e fusion.Event) api.Transmission {
	t := api.NewTransmission(e.Transmission)
	t.ID, t.StartS, t.Start, t.DurationS, t.HeardBy = id, api.Round(e.StartS-h.originS, 1e3), timeOf(e.StartS), api.Round(t.DurationS, 1e3), e.HeardBy
	t.Simulated = slices.ContainsFunc(e.HeardBy, func(name string) bool { return h.members[name].simulated })
	return t
}
