package board

import "sensed/detect/event"

// MaxSeries bounds the unlisted channels that have metrics of their own.
const MaxSeries = 300

// series chooses the channels that have metrics of their own, so that false
// alarms and passing aircraft cannot grow a Prometheus database for ever.
type series struct {
	// lastBusy orders the unlisted ones by their latest event.
	lastBusy map[*channel]uint64
	events   uint64
	evicted  uint64
}

func (s *series) has(c *channel) bool { return c.Listed || s.lastBusy[c] != 0 }

// touch notes an event on c. A significant call gives c its own series.
func (s *series) touch(c *channel, significant bool) {
	if c.Listed || !significant && !s.has(c) {
		return
	}
	s.events++
	s.lastBusy[c] = s.events
	if len(s.lastBusy) <= MaxSeries {
		return
	}
	// The channel that has been idle longest is evicted. One that is busy now is never chosen, however old its call.
	idlest := c
	for other, last := range s.lastBusy {
		if other.State != event.Busy && last < s.lastBusy[idlest] {
			idlest = other
		}
	}
	delete(s.lastBusy, idlest)
	s.evicted++
}
