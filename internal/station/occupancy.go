package station

import (
	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/scan"
)

// A visit that saw less than leastLookS of a channel joins the next. Such a
// glimpse is mostly the moment before a signal is found, and reads idle.
const leastLookS = 0.1

// estimator weighs the looks at one channel by the time that each stands for.
// Its clock skips outages, about which the looks at either end say nothing.
type estimator struct {
	occupancy     scan.Occupancy
	clockS, lastS float64
	// observedS and busyS are not yet counted.
	observedS, busyS float64
	// heldS is the time since lastS for which a provisional call has held its looks back.
	heldS float64
}

// hold notes that no look has come from fromS to nowS, for want of a verdict.
func (e *estimator) hold(fromS, nowS float64) { e.heldS = nowS - max(fromS, e.lastS) }

// add counts a look that ended at nowS, and stands for at most absenceS besides
// itself. It reports whether the estimate has changed.
func (e *estimator) add(nowS, absenceS float64, look event.Tally) bool {
	e.observedS, e.busyS = e.observedS+look.ObservedS, e.busyS+look.BusyS
	if e.observedS == 0 || absenceS > 0 && e.observedS < leastLookS {
		return false
	}
	// Looks that were held back come as one, which stands for the time between them too.
	withinS := max(0, e.heldS-e.observedS)
	e.clockS += max(0, min(nowS-e.lastS-e.observedS-withinS, absenceS))
	for _, gapS := range [...]float64{0, withinS} {
		e.clockS += gapS + e.observedS/2
		e.occupancy.Add(e.clockS, e.observedS/2, e.busyS/2)
	}
	e.lastS, e.observedS, e.busyS, e.heldS = nowS, 0, 0, 0
	return true
}

func (e *estimator) wire(frequencyHz float64) api.Estimate {
	estimate := e.occupancy.Estimate(0, e.clockS)
	return api.Estimate{FrequencyHz: frequencyHz, Occupancy: estimate.Occupancy, Low: estimate.Low, High: estimate.High}
}
