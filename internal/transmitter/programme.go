package transmitter

import (
	"math"
	"math/bits"

	"sensed/detect/event"
)

const (
	// A broadcast is mute after muteS without speech. An ATIS or a VOLMET pauses for up to about 10 s between repeats.
	muteS = 30
	// Speech has more than leastSpeechPower, an rms depth of 4.5%. Below that lies a transmitter's own hiss.
	leastSpeechPower = 0.002
	// Silence is claimed only where speech of quietSpeechPower, 30% deep at its peaks, would have shown by 3 deviations,
	// and in at least leastSegments, about half a second in all.
	quietSpeechPower, leastSegments = 0.01, 40
	// Speech must show in speechReadings of the last eight, so that a click does not end a silence.
	speechReadings = 3
)

// programme follows the modulation of a channel's carrier.
type programme struct {
	// ageS is that of the call at its last reading.
	ageS float64
	// loud has a bit for each of the last readings, which is set if it was modulated.
	loud uint8
	// quiet sums the other readings since speech was last heard, quietS ago. On a faint carrier, speech shows only in this sum.
	quiet  event.Audio
	quietS float64
	mute   bool
}

func (p *programme) add(r *event.Reading) {
	stepS := r.AgeS - p.ageS
	if p.ageS = r.AgeS; stepS <= 0 {
		stepS = r.HeardS
	}
	if p.loud, p.quietS = p.loud<<1, p.quietS+stepS; r.Audio.Exceeds(leastSpeechPower) {
		p.loud |= 1
	} else {
		p.quiet.Add(r.Audio)
	}
	if p.loud&1 == 1 && bits.OnesCount8(p.loud) >= speechReadings || p.quiet.Exceeds(leastSpeechPower) {
		p.quiet, p.quietS, p.mute = event.Audio{}, 0, false
	}
	q := &p.quiet
	p.mute = p.mute || p.quietS >= muteS && q.Segments >= leastSegments && q.Sum+3*math.Sqrt(q.Variance) < quietSpeechPower*q.Segments
	// An hour's sum would hide the return of faint speech, so it is halved every few minutes.
	const mostSegments = 2000
	if q.Segments > mostSegments && p.mute {
		*q = event.Audio{Segments: q.Segments / 2, Sum: q.Sum / 2, Variance: q.Variance / 2}
	}
}

// spokenS is how long the call had lasted when it last carried speech.
func (p *programme) spokenS() float64 { return p.ageS - p.quietS }
