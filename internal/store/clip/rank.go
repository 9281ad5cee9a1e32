package clip

import (
	"sensed/detect/event"
	"sensed/radio/band"
)

// Rank says how much a clip matters. None is ever given up for one of a lower rank.
type Rank int8

const (
	// unasked is a call that is gathered only in case an alert asks for it.
	unasked Rank = iota
	// Routine is a call on a chosen channel.
	Routine
	// Alerted is the cause of an alert, or interference.
	Alerted
	// Emergency is a call on 121.5 MHz.
	Emergency
)

// rankOf goes by the channel first, since an emergency's reason may be another alert, or that the channel was chosen.
func rankOf(frequencyHz float64, reason string) Rank {
	switch {
	case reason == "":
		return unasked
	case band.NearGuard(frequencyHz) && reason != event.AlertInterference:
		return Emergency
	case reason == reasonChannel:
		return Routine
	}
	return Alerted
}

// rank is Routine for a clip whose index is damaged.
func (c *Clip) rank() Rank { return max(Routine, rankOf(c.FrequencyHz, c.Reason)) }
