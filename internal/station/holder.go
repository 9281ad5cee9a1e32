package station

import "sensed/detect/event"

// Holder is a party that wants whole calls from a radio that hops, such as the clip recorder or the live listeners.
// Its methods are called on the radios' goroutines, many times a second, and must not wait.
type Holder interface {
	// MayHold reports whether it would want any call now. While one does, the scheduler keeps the time for a hold in
	// hand, which costs the bandit most of its freedom. Holds is asked only then.
	MayHold() bool
	// Holds reports whether the radio should stay for this call on air. The call may be provisional, or not even
	// announced yet, so only its Channel, Kind and CN0DBHz are sure to be set.
	Holds(call event.Transmission) bool
	// Awaited appends the frequencies of channels that somebody is waiting to hear now.
	Awaited(dst []float64) []float64
}

// AddHolder adds a party, before Run.
func (s *Station) AddHolder(h Holder) { s.holders = append(s.holders, h) }
