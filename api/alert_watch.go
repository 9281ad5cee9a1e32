package api

import (
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Pulse is what one tuning hears now. It comes twice in each second of the
// stream and after each visit of a hopping radio, so at the same samples at any speed.
type Pulse struct {
	Radio string
	// TuningHz tells a radio's tunings apart.
	TuningHz float64
	// LowHz and HighHz are the first and the last channel that it reports on.
	LowHz, HighHz float64
	// NowS counts from the first sample. Now is the same in UTC, where known.
	NowS float64
	Now  time.Time
	// AbsenceS is the longest time between visits, or 0 while it is parked.
	AbsenceS float64
	// NoiseDBFS is 0 unless there is a level.
	NoiseDBFS float64
	// OverloadedShare is of the samples since the tuning's last pulse.
	OverloadedShare float64
	// OnAir has the figures so far of its calls, and Artefacts those of what it is rejecting. Both are borrowed.
	OnAir     []Transmission
	Artefacts []Artefact
}

// Watcher follows a Board. Its methods are called on the radios' goroutines,
// after the change and without the board's lock.
type Watcher interface {
	Update(plan *band.Plan, ledger []event.Tally, events []Event)
	Pulse(Pulse)
	Radio(Radio)
	// Storage says why a store cannot be written to, or with nil that it can.
	Storage(store string, err error)
}

// watchers passes each change on to several, in order.
type watchers []Watcher

func (ws watchers) update(plan *band.Plan, ledger []event.Tally, events []Event) {
	for _, w := range ws {
		w.Update(plan, ledger, events)
	}
}

func (ws watchers) radio(r Radio) {
	for _, w := range ws {
		w.Radio(r)
	}
}

// Watch adds a watcher, before anything else uses the board.
func (b *Board) Watch(w Watcher) { b.watchers = append(b.watchers, w) }

// Pulse refreshes the figures of the calls on air.
func (b *Board) Pulse(p Pulse) {
	b.mu.Lock()
	for _, t := range p.OnAir {
		if _, started := b.onAir[t.ID]; started {
			b.onAir[t.ID] = t
			if !t.Provisional {
				b.series.touch(b.byHz[t.FrequencyHz], t.Clear)
			}
		}
	}
	b.mu.Unlock()
	for _, w := range b.watchers {
		w.Pulse(p)
	}
}

// SetStorageError says why the history cannot be written, or with nil that it can.
func (b *Board) SetStorageError(err error) {
	for _, w := range b.watchers {
		w.Storage("history", err)
	}
}

// ReasonStopping is why a radio is down when the daemon stops, which is no fault.
const ReasonStopping = "sensed is stopping"
