//go:build cgo

package soapy

import (
	"math"
	"time"
)

const (
	// Timestamps are trusted, and a jump in them taken as loss, once provenPackets in a row have matched the count.
	provenPackets = 8
	// crystalError is how fast the sample clock may fall behind the computer's.
	crystalError = 200e-6
)

// counter gives packets their positions in the stream, counting lost samples by
// the radio's timestamps or, without them, by the monotonic clock.
type counter struct {
	rateHz       float64
	ignoreStamps bool
	// overflowed is set when the driver reports a loss, and stalled when it was
	// silent for longer than any buffer lasts. Both hold until the next packet.
	overflowed, stalled bool

	next int64
	// The latest timestamp was stampNs, at position stampAt.
	stamped          bool
	stampNs, stampAt int64
	agreed           int
	// The latest packet came at arrived, with a delay of lateS more than the least seen.
	arrived time.Time
	lateS   float64
}

// place returns the position of a packet of n samples that arrived now.
func (c *counter) place(n int, timeNs int64, timed bool, now time.Time) (first int64, gap bool) {
	timed = timed && !c.ignoreStamps
	var lost int64
	if c.next > 0 {
		elapsedS := now.Sub(c.arrived).Seconds()
		c.lateS += elapsedS*(1-crystalError) - float64(n)/c.rateHz
		gap = c.overflowed || c.stalled
		if timed && c.stamped {
			jump := int64(math.Round(float64(timeNs-c.stampNs)*1e-9*c.rateHz)) - (c.next - c.stampAt)
			if jump >= -1 && jump <= 1 {
				c.agreed++
				gap = c.overflowed
			} else if gap = gap || c.agreed >= provenPackets; gap {
				lost = max(jump, 0)
			} else {
				c.agreed = 0
			}
		} else if gap {
			// The driver's queue was empty, so this packet is fresh.
			lost = int64(max(c.lateS, 0) * c.rateHz)
		}
		c.lateS = max(0, c.lateS-float64(lost)/c.rateHz)
	}
	first = c.next + lost
	if timed {
		c.stamped, c.stampNs, c.stampAt = true, timeNs, first
	}
	c.next, c.arrived, c.overflowed, c.stalled = first+int64(n), now, false, false
	return first, gap
}
