package hub

import (
	"cmp"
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
	unknown  []event.Tally
}

func (h *Hub) publishDecision(events []fusion.Call, ledger []event.Tally, marked bool) {
	h.originS = cmp.Or(h.originS, h.nowS-tickS)
	amended := h.combiner.Amendments()
	u := event.Update{ElapsedS: h.nowS - h.originS, Ledger: ledger, Credits: amended.Credits}
	for i := range u.Credits {
		u.Credits[i].EndS -= h.originS
	}
	for _, e := range events {
		u.Calls = append(u.Calls, event.Call{Transmission: h.dated(e), Ended: e.Ended, Resumed: e.Resumed})
		if e.Ended && !e.Resumed {
			h.countHearers(e.Hearers, nil)
		}
	}
	for _, e := range amended.Revisions {
		u.Revisions = append(u.Revisions, event.Revision{Transmission: h.dated(e.Call), MadeClear: e.Significant && !e.Was.Significant})
		h.countHearers(e.Hearers, e.Was.HeardBy())
	}
	if h.nowS-h.pulsedS >= pulseS {
		h.pulsedS = h.nowS
		u.Pulse = &event.Pulse{Radio: radioName, LowHz: h.lowHz, HighHz: h.highHz, AbsenceS: h.revisitS, NowS: u.ElapsedS, Now: h.date(h.nowS)}
		for _, e := range h.combiner.OnAir() {
			u.Pulse.OnAir = append(u.Pulse.OnAir, h.dated(e))
			h.noteFused(&e)
		}
	}
	if marked {
		u.Mark = h.mark()
	}
	h.publish(u)
}

// countHearers adds a call to the total of each hearer that has not been counted for it.
func (h *Hub) countHearers(hearers []event.Hearer, counted []string) {
	for _, hearer := range hearers {
		if s := h.members[hearer.Station]; s != nil && !slices.Contains(counted, hearer.Station) {
			s.calls++
		}
	}
}

// publish dates an update, and tells the board.
func (h *Hub) publish(u event.Update) {
	if u.Plan = h.cfg.Fusion.Plan; h.originS != 0 {
		u.Origin = h.date(h.originS)
	}
	h.cfg.Board.Observe(&u)
}

// stop ends the calls on air as cut, and leaves a mark. After a restart, they are taken up again.
func (h *Hub) stop() {
	if h.originS != 0 {
		events, ledger := h.combiner.Interrupt()
		h.publishDecision(events, ledger, h.history != nil)
	}
	h.publish(event.Update{Ledger: h.unknown})
}

// dated gives a fused transmission its times on the board, and rounds it.
func (h *Hub) dated(e fusion.Call) event.Transmission {
	t := e.Rounded()
	t.SteadyS, t.StartS, t.Start, t.DurationS = e.StartS, event.Round(e.StartS-h.originS, 1e3), h.date(e.StartS), event.Round(t.DurationS, 1e3)
	t.Simulated = t.Simulated || h.rehearsal
	return t
}
