package detect

import (
	"sensed/detect/event"
	"sensed/dsp"
)

// Audience listens to signals as a Sensor finds them, on the Sensor's goroutine.
type Audience interface {
	// Listening reports whether Hear is wanted.
	Listening() bool
	// Hear borrows the signals and the frames of a slice that ends at endS of the stream.
	Hear(signals []event.Signal, recent *dsp.Recent, endS float64)
}

// SetAudience sets who is told of each slice's signals.
func (s *Sensor) SetAudience(a Audience) { s.audience = a }

// tellAudience must come between the verdicts and the dropping of what has gone, since a brief call is declared only as it ends.
func (s *Sensor) tellAudience() {
	if s.audience != nil && s.audience.Listening() {
		s.signals = s.tracker.Signals(s.signals[:0])
		s.audience.Hear(s.signals, s.scratch.recent, s.gram.TimeS(float64(s.gram.Now+1)))
	}
}
