// Package event is what detection tells everything downstream: transmissions,
// artefacts, the state of each channel and the status of the radio.
//
// Times count from position 0 of the stream. The package holds no logic, so
// fusion, storage and the API can speak it without importing detection.
package event

// Observer receives a sensor's findings while it processes samples. It must not block.
//
// A transmission is Started once and Ended once. One that starts Provisional is
// either Confirmed before its end, or ends Withdrawn.
type Observer interface {
	// Started reports a transmission on air, as measured so far.
	Started(Transmission)
	// Confirmed reports that a provisional transmission has proved to be a call.
	Confirmed(Transmission)
	// Ended reports its final figures.
	Ended(Transmission)
	// Noticed reports an artefact that has begun.
	Noticed(Artefact)
	// Rejected reports its final figures, when it is over or listening stops.
	Rejected(Artefact)
}

// Discard is an Observer that keeps nothing. One that wants only some findings embeds it.
type Discard struct{}

// Started implements Observer.
func (Discard) Started(Transmission) {}

// Confirmed implements Observer.
func (Discard) Confirmed(Transmission) {}

// Ended implements Observer.
func (Discard) Ended(Transmission) {}

// Noticed implements Observer.
func (Discard) Noticed(Artefact) {}

// Rejected implements Observer.
func (Discard) Rejected(Artefact) {}
