package station

import "sensed/detect/event"

// Holder is a party that wants whole calls from a radio that hops, such as the clip recorder or the live listeners.
// Its methods are called on the radios' goroutines, many times a second, and must not wait.
type Holder interface {
	// Holds reports whether the radio should stay for this call on air. The call may be provisional, or not even
	// announced yet, so only its Channel, Kind and CN0DBHz are sure to be set.
	Holds(call event.Transmission) bool
	// Awaited appends the frequencies of channels that somebody is waiting to hear now.
	Awaited(dst []float64) []float64
}

// AddHolder adds a party, before Run.
func (s *Station) AddHolder(h Holder) { s.holders = append(s.holders, h) }
