package board

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Snapshot is a copy of the present state, taken at one instant.
type Snapshot struct {
	Status
	// Channels holds those of every plan so far, ascending. OnAir and Alerts, which are active, are oldest first.
	Channels []Channel
	OnAir    []event.Transmission
	Alerts   []event.Alert
	Counts   Counts
	Totals   Totals
}

// Counts are totals since the start. Forgotten and evicted mean pushed out of a bounded list.
type Counts struct {
	Calls, CallsForgotten, SeriesEvicted, ArtefactsForgotten, AlertsSuppressed uint64
	ArtefactsBegun, ArtefactsOngoing                                           map[event.Reason]uint64
	AlertsRaised                                                               map[string]uint64
	InterferenceBegun, InterferenceOngoing                                     map[event.Reason]uint64
}

func (b *Board) Status() Status {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.describe()
}

func (b *Board) describe() Status {
	s := b.status
	s.Uptime, s.Radios = time.Since(b.started), slices.Clone(s.Radios)
	return s
}

func (b *Board) Snapshot() *Snapshot { return b.SnapshotIf(func() bool { return true }) }

// SnapshotIf calls wanted under the board's lock, and returns the state at that instant, or nil if wanted returns false.
func (b *Board) SnapshotIf(wanted func() bool) *Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !wanted() {
		return nil
	}
	s := &Snapshot{
		Status: b.describe(), Channels: b.channels.rows(b.status.Radios), Alerts: slices.Clone(b.alerts.active), Totals: b.channels.sum(),
		OnAir: slices.SortedFunc(maps.Values(b.calls.onAir), func(x, y event.Transmission) int { return cmp.Compare(x.ID, y.ID) }),
		Counts: Counts{
			b.calls.begun, b.calls.forgotten(), b.channels.series.evicted, b.artefacts.forgotten, b.alerts.suppressed,
			maps.Clone(b.artefacts.begun), map[event.Reason]uint64{}, maps.Clone(b.alerts.raised),
			maps.Clone(b.interference.begun), map[event.Reason]uint64{},
		},
	}
	for _, a := range b.artefacts.ongoing {
		s.Counts.ArtefactsOngoing[a.Reason]++
	}
	for _, e := range b.interference.ongoing {
		s.Counts.InterferenceOngoing[e.Class]++
	}
	return s
}

// Find returns the channel with a name or a frequency, and the width of its step in the plan.
func (b *Board) Find(text string) (_ band.Channel, widthHz float64, found bool) {
	// A text that cannot be parsed gives 0 Hz, which matches no channel.
	frequencyHz, _ := band.ParseAnyChannel(text)
	b.mu.Lock()
	defer b.mu.Unlock()
	if c := b.channels.byHz[frequencyHz]; c != nil {
		return c.Channel.Channel, b.channels.plan.WidthHz(frequencyHz), true
	}
	return band.Channel{}, 0, false
}

// Search returns the channels that a person may mean by text, as band.Search does.
func (b *Board) Search(text string) []band.Match {
	b.mu.Lock()
	all := make([]band.Channel, len(b.channels.all))
	for i, c := range b.channels.all {
		all[i] = c.Channel.Channel
	}
	b.mu.Unlock()
	return band.Search(all, text)
}

// Transmissions returns a page of those that have lately ended, last ended first, and
// the cursor of the next page, or 0. New transmissions do not move a cursor.
func (b *Board) Transmissions(f event.Filter) (page []event.Transmission, next uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.calls.page(f)
}

// Transmission returns the call with a UID, if it is on air or has lately ended.
func (b *Board) Transmission(uid string) (_ event.Transmission, found bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, t := range b.calls.onAir {
		if t.UID == uid {
			return t, true
		}
	}
	if t := b.calls.find(uid); t != nil {
		return *t, true
	}
	return event.Transmission{}, false
}

// Artefacts returns those that go on and those that have lately ended, in no order.
func (b *Board) Artefacts() (ongoing, ended []event.Artefact) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.artefacts.ongoing), slices.Concat(slices.Collect(maps.Values(b.artefacts.ended))...)
}

// Alerts returns the active alerts and then those that have lately cleared, each newest first.
func (b *Board) Alerts() []event.Alert {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := slices.Concat(b.alerts.ended, b.alerts.active)
	slices.Reverse(all)
	return all
}

// Interference returns the events that go on and those that have lately ended, in no order.
func (b *Board) Interference() []event.InterferenceEvent {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Concat(b.interference.ongoing, b.interference.ended)
}
