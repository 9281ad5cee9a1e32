package board

import (
	"slices"

	"sensed/detect/event"
)

// finding is what was last established of a channel. reason holds only while state is Unknown.
type finding struct {
	state  event.State
	reason event.UnknownReason
}

// update ignores a call that may yet be withdrawn, whose time is held back, and a radio's absence.
func (f *finding) update(t *event.Tally) {
	switch {
	case t.State == event.Busy && t.BusyS == 0:
	case t.State == event.Unknown && (t.Reason == event.Overloaded || t.Reason == event.Jammed):
		*f = finding{event.Unknown, t.Reason}
	case t.State != event.Unknown:
		*f = finding{state: t.State}
	case t.ObservedS > 0:
		*f = finding{state: event.Idle}
	}
}

// AppendListed appends the listed channels, with states that are steady enough to act on. A provisional call changes
// none, and a channel keeps what a hopping radio found for as long as it counts as watched.
func (b *Board) AppendListed(rows []Channel) []Channel {
	b.mu.Lock()
	defer b.mu.Unlock()
	cs, radios := &b.channels, b.status.Radios
	sinceS := cs.roundBeganS(radios)
	for _, c := range cs.planned {
		if !c.Listed {
			continue
		}
		row, found := cs.row(c, radios), c.found
		away := row.State == event.Unknown && row.Reason == event.NotTuned && visited(radios, c.FrequencyHz)
		switch {
		case row.State == event.Unknown && !(away && (c.judgedAtS >= sinceS || found.state == event.Unknown)):
			found = finding{event.Unknown, row.Reason}
		case c.callsOnAir > 0:
			found = finding{state: event.Busy}
		}
		row.State, row.Reason = found.state, found.reason
		rows = append(rows, row)
	}
	return rows
}

// ActiveAlerts returns them oldest first.
func (b *Board) ActiveAlerts() []event.Alert {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.alerts.active)
}
