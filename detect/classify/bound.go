package classify

import (
	"math"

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
		// The receiver's flicker noise lies within centerHz, and spoils a carrier's steadiness and skirts.
		// Hum has the same lines from one look to the next, which makes their likeness pass humLikeness.
		centerHz, humLikeness = 25, 0.7
		// The network is not told the frequency. The top of the band is set aside for VDL2, which is 12 kHz wide,
		// so a lone burst of that width on a channel there is one.
		vdl2LowHz, vdl2OffsetHz, vdl2WidthHz, vdl2Churn, vdl2Chance = 136.64e6, 800, 12e3, 2, 0.95
		// What is over within fragmentS, on top of something at least as strong, is a piece of that.
		fragmentS, hostShare = 0.5, 0.5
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
	case c.Line && math.Abs(c.Hz) < centerHz && c.Found.Keyed && c.Locked() && heard && c.Modulation.Fixed() < humLikeness:
		v.Call, v.Proved = 1, true
	case !c.Line && c.Found.Keyed && c.FrequencyHz > vdl2LowHz && math.Abs(c.OffsetHz) < vdl2OffsetHz && c.HeardS < longestBurstS &&
		math.Abs(c.Texture.WidthHz-vdl2WidthHz) < vdl2WidthHz/3 && c.Churn.Near < vdl2Churn:
		v.Call, v.Kind = max(v.Call, vdl2Chance), event.KindVDL2
	case c.Gone && !v.Proved && c.HeardS < fragmentS && (c.Line && c.Crowded() || c.Neighbours.Host > hostShare):
		v.Call = 0
	case v.Kind == event.KindVoice && c.Gone && c.HeardS < longestBurstS && heard && waver < evenWaver && c.band(0, bassHz) < bassShare:
		v.Kind = event.KindACARS
	}
	return v
}
