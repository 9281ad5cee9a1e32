package board

import (
	"slices"

	"sensed/detect/event"
)

// Transmitters returns the tracked channels' ground transmitters, ascending. A hub has none.
func (b *Board) Transmitters() []event.Transmitter {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.transmitters)
}
