package report

import (
	"time"

	"sensed/internal/store/history"
)

// lastHour is a window of 60 minutes that slides over the history.
type lastHour struct {
	minutes []windowMinute
	// spanMS is the time in the window, observed or between visits, summed over channels.
	spanMS int64
	band   peak
	// peaking are the channels whose best hour so far begins with the window.
	peaking []*channel
}

type windowMinute struct {
	startMS, spanMS int64
	runs            []history.Run
	busy            []busyPart
}

type busyPart struct {
	channel *channel
	ms      int64
}

// peak follows the busy time in the window, and remembers when it was greatest.
type peak struct {
	busyMS                          int64
	bestMS, bestSpanMS, bestStartMS int64
}

// open slides the window to end with a minute, and returns that.
func (h *lastHour) open(startMS int64) *windowMinute {
	if n := len(h.minutes); n > 0 && h.minutes[n-1].startMS == startMS {
		return &h.minutes[n-1]
	}
	h.findPeaks()
	var spare windowMinute
	for ; len(h.minutes) > 0 && h.minutes[0].startMS <= startMS-time.Hour.Milliseconds(); h.minutes = h.minutes[1:] {
		h.measurePeaks()
		spare = h.minutes[0]
		h.spanMS -= spare.spanMS
		for _, b := range spare.busy {
			b.channel.peak.busyMS -= b.ms
			h.band.busyMS -= b.ms
		}
	}
	h.minutes = append(h.minutes, windowMinute{startMS: startMS, runs: spare.runs[:0], busy: spare.busy[:0]})
	return &h.minutes[len(h.minutes)-1]
}

// findPeaks looks for new peaks, once the window's last minute is whole.
func (h *lastHour) findPeaks() {
	if len(h.minutes) == 0 {
		return
	}
	startMS := h.minutes[0].startMS
	if p := &h.band; p.busyMS > p.bestMS {
		p.bestMS, p.bestSpanMS, p.bestStartMS = p.busyMS, h.spanMS, startMS
	}
	// A window that is still filling has not yet seen the quiet rest of its hour.
	if p := &h.band; p.bestMS > 0 && p.bestStartMS == startMS {
		p.bestSpanMS = h.spanMS
	}
	for _, b := range h.minutes[len(h.minutes)-1].busy {
		if p := &b.channel.peak; p.busyMS > p.bestMS {
			p.bestMS, p.bestSpanMS, p.bestStartMS = p.busyMS, 0, startMS
			if !b.channel.peaking {
				b.channel.peaking, h.peaking = true, append(h.peaking, b.channel)
			}
		}
	}
}

// measurePeaks measures the channels whose best hour begins with the minute that is about to leave, and so is whole.
func (h *lastHour) measurePeaks() {
	for _, c := range h.peaking {
		c.peaking = false
		for _, m := range h.minutes {
			for _, r := range m.runs {
				if holds(r.Channels, c.key) {
					c.peak.bestSpanMS += r.ObservedMS + r.UnseenMS
				}
			}
		}
	}
	h.peaking = h.peaking[:0]
}

func holds(c history.Channels, key history.Key) bool {
	return key >= c.First && key < c.First+c.Step*c.Count && (c.Step == 1 || (key-c.First)%c.Step == 0)
}

func (p *peak) busyHour() *BusyHour {
	if p.bestMS == 0 || p.bestSpanMS == 0 {
		return nil
	}
	return &BusyHour{Start: time.UnixMilli(p.bestStartMS).UTC(), Occupancy: roundFraction(float64(p.bestMS) / float64(p.bestSpanMS))}
}
