package advice

import (
	"math"

	"sensed/radio/band"
)

const (
	// A channel within adjacentHz of a used one is not offered.
	adjacentHz = 12.5e3
	// UsedForS is how long a channel counts as used after a transmission.
	UsedForS = 15 * 60
)

// Bar is why a channel is not offered.
type Bar uint8

// A channel has the first Bar that applies.
const (
	Free Bar = iota
	Guard
	Listed
	OutOfBand
	Used
	// Spur holds a narrow artefact, which a user of the channel would hear too.
	Spur
	Unknown
	// Adjacent is within adjacentHz of a channel that is used or listed, or unknown and so may be used.
	Adjacent
	// BusyClass is of the class Missed or TrueBusy.
	BusyClass
	barCount
)

func (b Bar) String() string {
	return [...]string{"free", "guard", "listed", "out_of_band", "used", "spur", "unknown", "adjacent", "busy_class"}[b]
}

// guards are the distress and search-and-rescue frequencies, with the room left around them.
var guards = []struct{ centerHz, halfHz float64 }{{band.GuardHz, 100e3}, {123.1e6, 25e3}, {243e6, 100e3}, {156.8e6, 37.5e3}, {406.05e6, 50e3}}

// fixedBar applies the rules that need no listening. A station that watches the airband offers no channel outside it.
func fixedBar(c band.Channel, onAirband bool) Bar {
	for _, g := range guards {
		if math.Abs(c.FrequencyHz-g.centerHz) <= g.halfHz {
			return Guard
		}
	}
	switch {
	case c.Listed:
		return Listed
	case onAirband && !band.InAirband(c.FrequencyHz):
		return OutOfBand
	}
	return Free
}

func (a *Adviser) used(h *history) bool { return h.provisional || a.nowS-h.usedAtS < UsedForS }

func (a *Adviser) bar(i int) Bar {
	h := &a.channels[i]
	switch {
	case h.fixed != Free:
		return h.fixed
	case a.used(h):
		return Used
	case h.spur:
		return Spur
	case !h.settled(a.nowS):
		return Unknown
	}
	for j := h.low; j <= h.high; j++ {
		if near := &a.channels[j]; a.used(near) || !near.known || a.plan.Channels[j].Listed {
			return Adjacent
		}
	}
	if h.class != TrueIdle && h.class != FalseAlarm {
		return BusyClass
	}
	return Free
}

func (a *Adviser) barred(i int) bool { return a.bar(i) != Free }

// Disturbed returns the channel at or beside channel i that the latest observations found busy.
func (a *Adviser) Disturbed(i int) (by int, disturbed bool) {
	for j := a.channels[i].low; j <= a.channels[i].high; j++ {
		if near := &a.channels[j]; (near.provisional || near.usedAtS == a.nowS) && (!disturbed || j == i) {
			by, disturbed = j, true
		}
	}
	return by, disturbed
}
