package board

import (
	"slices"

	"sensed/detect/event"
)

// Transmitters returns the tracked channels' ground transmitters, ascending. A hub has none.
func (b *Board) Transmitters() []event.Transmitter {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := slices.Clone(b.transmitters)
	if slices.ContainsFunc(b.status.Radios, func(r event.Radio) bool { return r.State != event.RadioDown }) {
		return all
	}
	// No report comes while every radio is down, and the last must not pass for the present.
	for i, t := range all {
		all[i] = event.Transmitter{Channel: t.Channel, Radio: t.Radio, Broadcast: t.Broadcast, Usual: t.Usual, Condition: event.Unheard}
		if t.Condition == event.Unidentified {
			all[i].Condition = t.Condition
		}
	}
	return all
}
