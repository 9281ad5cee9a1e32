package api

import (
	"sensed/detect/event"
)

// Estimate is a channel's occupancy and its 95% interval, with each look
// weighted by the time that it stands for.
type Estimate struct {
	FrequencyHz, Occupancy, Low, High float64
}

// SetOccupancy gives the time since the first sample, and the estimates that
// include the next Update's seconds. A channel without one has the plain ratio.
func (b *Board) SetOccupancy(elapsedS float64, estimates []Estimate) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.elapsedS = max(b.elapsedS, elapsedS)
	for _, e := range estimates {
		if c := b.byHz[e.FrequencyHz]; c != nil {
			c.estimate = e
		}
	}
}

func (c *channel) weighted() bool { return c.estimate.FrequencyHz != 0 }

// accrue adds seconds. A scheduler comes more often in busy hours, so busy time
// follows the estimate, as far as a counter can: it never falls.
func (c *channel) accrue(t event.Tally) {
	c.ObservedS += t.ObservedS
	if !c.weighted() {
		c.BusyS += t.BusyS
	} else if t.ObservedS > 0 || t.BusyS > 0 {
		c.BusyS = max(c.BusyS, min(c.estimate.Occupancy*c.ObservedS, c.BusyS+max(t.BusyS, t.ObservedS)))
	}
}

// describeOccupancy fills in the row of a channel that was observed.
func (c *channel) describeOccupancy(row *Channel, elapsedS float64) {
	share := func(v float64) float64 { return micro(min(v, 1)) }
	e := c.estimate
	if !c.weighted() {
		ratio := c.BusyS / c.ObservedS
		e = Estimate{Occupancy: ratio, Low: ratio, High: ratio}
	}
	row.Occupancy, row.OccupancyLow, row.OccupancyHigh = new(share(e.Occupancy)), new(share(e.Low)), new(share(e.High))
	row.Coverage = share(c.ObservedS / elapsedS)
}
