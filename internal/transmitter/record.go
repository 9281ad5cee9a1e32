package transmitter

import (
	"math"

	"sensed/detect/event"
)

const (
	// A transmitter is weak weakDB below its usual level, which is more than a standby or the weather takes from a short
	// path over the ground. It is sound again within soundDB.
	weakDB, soundDB = 10, 7
	// It has drifted at driftPPM, three times the tolerance of an 8.33 kHz ground transmitter. With no witness the limit
	// is aloneDriftPPM, since a cheap receiver's crystal moves by 3 ppm as it warms. It is back within settledPPM.
	driftPPM, aloneDriftPPM, settledPPM = 3, 5, 2
	// A fault must show in faultSamples in a row, over faultS. It is over after mendedSamples without it.
	faultSamples, faultS, mendedSamples = 3, 30, 2
	// The usual figures begin as the mean of the first samples: leastCalls for the frequency, and youngSamples for the level, which fades.
	youngSamples = 20
	// They then follow with the time constant usualS, but only while they are within half of a limit.
	usualS = 24 * 3600
	// A change that has lasted acceptS, a week, becomes the usual.
	acceptS = 7 * 24 * 3600
	// A sample stands for the time since the last, up to longestStepS.
	longestStepS = 3600
)

// record is a ground transmitter's past and present, as one radio hears it.
type record struct {
	event.Past
	// latest is its last sample in this run, if heard.
	latest sample
	heard  bool

	low, astray excursion
	// weakness is empty, event.Weak or event.AllWeak. unjudged says that a sample has come since it was decided.
	weakness event.Condition
	unjudged bool
	drifting bool
	// sharedPPM is how far its witnesses had last moved. witnessed says that this holds for the latest sample.
	sharedPPM float64
	witnessed bool
}

// excursion is a run of samples beyond a limit.
type excursion struct {
	sinceS         float64
	beyond, within int
}

func (e *excursion) add(beyond bool, startS float64) {
	if beyond {
		if e.beyond == 0 {
			e.sinceS = startS
		}
		e.beyond, e.within = e.beyond+1, 0
	} else if e.within++; e.within >= mendedSamples || e.beyond < faultSamples {
		*e = excursion{}
	}
}

// isFault reports whether it has gone on for long enough.
func (e *excursion) isFault(nowS float64) bool {
	return e.beyond >= faultSamples && nowS-e.sinceS >= faultS
}

// dropDB is how far a level lies below another. A fall in gain leaves C/N0 as it was, and a rise in the noise leaves
// the power, so only what both show is counted.
func dropDB(from, to event.Signature) float64 {
	return nearerZero(from.LevelDB-to.LevelDB, from.CN0DBHz-to.CN0DBHz)
}

func (r *record) hz(ppm float64) float64 { return ppm * 1e-6 * r.FrequencyHz }

// movedPPM is how far its carrier is from the usual, and ownPPM the part of that which its witnesses do not share.
func (r *record) movedPPM() float64 { return (r.Latest.RawOffsetHz - r.Usual.RawOffsetHz) / r.hz(1) }
func (r *record) ownPPM() float64   { return nearerZero(r.movedPPM(), r.movedPPM()-r.sharedPPM) }

// lossDB is how far its power is below the usual.
func (r *record) lossDB() float64 { return r.Usual.LevelDB - r.Latest.LevelDB }

func (r *record) isLow() bool {
	if r.low.beyond >= faultSamples {
		return dropDB(r.Usual, r.Latest) >= soundDB
	}
	return dropDB(r.Usual, r.Latest) >= weakDB
}

func (r *record) isAstray() bool {
	switch own := math.Abs(r.ownPPM()); {
	case r.astray.beyond >= faultSamples:
		return own >= settledPPM
	case r.witnessed:
		return own >= driftPPM
	default:
		return own >= aloneDriftPPM
	}
}

// take makes a sample the latest, and returns the time that it stands for.
func (r *record) take(s sample) (stepS float64) {
	if r.Network = r.Network || s.network; !s.figures.OffsetHz.Known && r.Samples > 0 {
		s.RawOffsetHz = r.Latest.RawOffsetHz
	}
	if r.heard {
		stepS = min(max(0, s.endS-r.latest.endS), longestStepS)
	}
	r.latest, r.Latest, r.heard, r.unjudged, r.witnessed = s, s.Signature, true, true, false
	return stepS
}

// compare holds the latest sample against the usual.
func (r *record) compare() {
	if r.Samples < leastCalls {
		return
	}
	// Clipping can only make a level read low.
	if low := r.isLow(); r.latest.trusted || !low {
		r.low.add(low, r.latest.startS)
	}
	r.astray.add(r.isAstray(), r.latest.startS)
}

// learn moves the usual figures towards the latest sample, unless that is far from them.
func (r *record) learn(stepS float64) {
	r.Samples++
	usual, latest := &r.Usual, r.Latest
	levelGain, carrierGain, drop := stepS/usualS, stepS/usualS, dropDB(*usual, latest)
	if r.Samples <= youngSamples {
		levelGain = 1 / float64(r.Samples)
	}
	levelIsUsual, carrierIsUsual := math.Abs(drop) < weakDB/2, math.Abs(r.ownPPM()) < driftPPM/2.0
	if r.Samples <= leastCalls {
		// All of a radio's records then count from one state of its crystal, whenever each was begun.
		latest.RawOffsetHz -= r.hz(r.sharedPPM)
		carrierGain, levelIsUsual, carrierIsUsual = levelGain, true, true
	}
	if r.UnusualS += stepS; levelIsUsual && carrierIsUsual {
		r.UnusualS = max(0, r.UnusualS-2*stepS)
	} else if r.UnusualS >= acceptS {
		r.forget()
		r.learn(0)
		return
	}
	if levelIsUsual {
		usual.LevelDB += levelGain * (latest.LevelDB - usual.LevelDB)
		usual.CN0DBHz += levelGain * (latest.CN0DBHz - usual.CN0DBHz)
	}
	if carrierIsUsual {
		usual.RawOffsetHz += carrierGain * (latest.RawOffsetHz - usual.RawOffsetHz)
	}
	if depth := r.latest.figures.Depth.Value; depth > 0 && r.Depth == 0 {
		r.Depth = depth
	} else if depth > 0 {
		r.Depth += levelGain * (depth - r.Depth)
	}
}

// forget has the usual figures learned afresh.
func (r *record) forget() {
	r.Samples, r.UnusualS, r.Depth, r.low, r.astray = 0, 0, 0, excursion{}, excursion{}
}
