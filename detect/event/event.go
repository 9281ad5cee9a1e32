package event

// Event is one of this package's Call, Revision, Artefact, Hint, *Update, Radio, Coverage, Alert, Suppressed,
// Cause, InterferenceEvent, OngoingInterference, Storage, Damage and Offline, or a change of advice. An observer ignores those that it has no use for.
type Event any

// Observer is told of events on their sender's goroutine, and must not wait. What an event points to is borrowed.
type Observer interface{ Observe(Event) }

// ObserverFunc makes an Observer of a function.
type ObserverFunc func(Event)

// Observe implements Observer.
func (f ObserverFunc) Observe(e Event) { f(e) }

// Discard is an Observer that keeps nothing.
var Discard = ObserverFunc(func(Event) {})
