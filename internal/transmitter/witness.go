package transmitter

import (
	"math"
	"slices"

	"sensed/detect/event"
)

const (
	// A witness to a carrier must have been heard within togetherS of it, in which a warming crystal moves under 1 ppm.
	togetherS = 30
	// A verdict waits up to patienceS for the transmitters that have been heard within regularS.
	patienceS, regularS = 120, 900
	// The antenna is blamed only with leastWitnesses, since two transmitters often share a mast and its power.
	leastWitnesses = 2
)

// receiver holds the ground transmitters that one radio hears.
type receiver struct {
	name    string
	records []*record
	// scratch is reused by testimony.
	scratch []float64
}

// testimony returns in order what the other transmitters show that have been heard since a time. It is valid until the next call.
func (rx *receiver) testimony(of *record, sinceS float64, show func(*record) (value float64, counts bool)) []float64 {
	rx.scratch = rx.scratch[:0]
	for _, other := range rx.records {
		if other == of || !other.heard || other.Samples < leastCalls || other.latest.startS < sinceS {
			continue
		}
		if value, counts := show(other); counts {
			rx.scratch = append(rx.scratch, value)
		}
	}
	slices.Sort(rx.scratch)
	return rx.scratch
}

func carrierMoved(r *record) (float64, bool) { return r.movedPPM(), !r.drifting }
func powerLost(r *record) (float64, bool)    { return r.lossDB(), r.latest.trusted }

// sharedPPM returns how far the carriers of a record's witnesses had moved at about some time. Of two in the middle,
// it takes what is nearer to the record's own.
func (rx *receiver) sharedPPM(r *record, atS float64) (ppm float64, witnessed bool) {
	moved := rx.testimony(r, atS-togetherS, carrierMoved)
	if len(moved) == 0 {
		return 0, false
	}
	return min(max(r.movedPPM(), moved[(len(moved)-1)/2]), moved[len(moved)/2]), true
}

// witness finds what the others say of a record's latest carrier.
func (rx *receiver) witness(r *record) {
	if ppm, witnessed := rx.sharedPPM(r, r.latest.endS); witnessed {
		r.sharedPPM, r.witnessed = ppm, true
	}
}

// add gives a record a sample.
func (rx *receiver) add(r *record, s sample) {
	stepS := r.take(s)
	rx.witness(r)
	r.compare()
	r.learn(stepS)
}

// judge decides whether a transmitter that has left its usual figures is at fault itself.
func (rx *receiver) judge(r *record, nowS float64) {
	rx.judgeLevel(r, nowS)
	rx.judgeCarrier(r, nowS)
	r.unjudged = false
}

func (rx *receiver) judgeLevel(r *record, nowS float64) {
	if !r.low.isFault(nowS) {
		r.weakness = ""
		return
	} else if r.weakness == event.AllWeak && (!r.unjudged || r.low.within > 0) {
		// After a repair of the antenna, the others are heard to recover before this one is heard at all.
		return
	}
	awaited := len(rx.testimony(r, nowS-regularS, powerLost)) >= leastWitnesses && nowS-r.low.sinceS < patienceS
	lost := rx.testimony(r, r.low.sinceS, powerLost)
	switch shared := len(lost) == 0 || r.lossDB()-lost[(len(lost)-1)/2] < soundDB; {
	case r.low.within > 0:
	case shared && len(lost) >= leastWitnesses:
		r.weakness = event.AllWeak
	case !shared || !awaited:
		r.weakness = event.Weak
	}
}

func (rx *receiver) judgeCarrier(r *record, nowS float64) {
	if r.astray.beyond > 0 && !r.witnessed && nowS < r.latest.endS+togetherS {
		if rx.witness(r); r.witnessed && math.Abs(r.ownPPM()) < settledPPM {
			r.astray = excursion{}
		}
	}
	if !r.astray.isFault(nowS) {
		r.drifting = false
	} else if !r.drifting && r.astray.within == 0 {
		r.drifting = r.witnessed || nowS-r.astray.sinceS >= patienceS || len(rx.testimony(r, nowS-regularS, carrierMoved)) == 0
	}
}
