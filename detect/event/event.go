// Package event is what everything downstream of detection speaks: transmissions,
// artefacts, the state of each channel, radios and alerts.
//
// One interface, Observer, carries them all. A sensor tells its station of each
// Call, Artefact and Hint. The station gathers those into an Update for the
// board, which passes that on to history, alerts, clips, advice and the hub link.
//
// Times count from the first sample. The package imports nothing of detection,
// so fusion, storage and the API can speak it too.
package event

// Event is one of this package's Call, Artefact, Hint, *Update, Radio, Coverage, Alert, Suppressed,
// Cause and Storage, or a change of advice. An observer ignores those that it has no use for.
type Event any

// Observer is told of events on their sender's goroutine, and must not wait. What an event points to is borrowed.
type Observer interface{ Observe(Event) }

// ObserverFunc makes an Observer of a function.
type ObserverFunc func(Event)

// Observe implements Observer.
func (f ObserverFunc) Observe(e Event) { f(e) }

// Discard is an Observer that keeps nothing.
var Discard = ObserverFunc(func(Event) {})
