package classify

import (
	"sensed/detect/event"
	"sensed/dsp"
)

// ShortestCallS is longer than the faint blips that real dongles make. Nobody says anything more quickly.
const ShortestCallS = 0.3

// brief reports whether a line is faint, and has so far lasted no longer than a blip.
func (c *Case) brief() bool {
	const belowDBHz = 40
	return c.Line && c.Found.Keyed && dsp.DB(c.CN0Hz()) < belowDBHz && c.HeardS < ShortestCallS
}

// bound holds a network's verdict to what is known without it, where its training says little.
func bound(v Verdict, c *Case) Verdict {
	const (
		// Noise is never found with more evidence than this.
		noiseSigmas = 9
		// ACARS has its tones at 1,200 and 2,400 Hz, and an even level. Speech has more than bassShare of its power
		// under bassHz, or else syllables, which make its level waver by more than evenWaver.
		bassHz, bassShare, evenWaver, longestBurstS = 1100, 0.25, 0.45, 1.5
	)
	waver, _ := c.Modulation.Syllables()
	switch heard := c.Modulation.Heard(); {
	case c.brief() && c.Found.Sigmas < noiseSigmas && !heard:
		// The budget of false alarms is calibrated on what outlasts a blip.
		if v.Call = min(v.Call, 0.5); c.Gone {
			v.Call, v.Reason = 0, event.Blip
		}
	case v.Kind == event.KindVoice && c.Gone && c.HeardS < longestBurstS && heard && waver < evenWaver && c.band(0, bassHz) < bassShare:
		v.Kind = event.KindACARS
	}
	return v
}
