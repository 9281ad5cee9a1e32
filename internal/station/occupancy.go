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
}

// add counts a look that ended at nowS, and stands for at most absenceS besides
// itself. It reports whether the estimate has changed.
func (e *estimator) add(nowS, absenceS float64, look event.Tally) bool {
	e.observedS, e.busyS = e.observedS+look.ObservedS, e.busyS+look.BusyS
	if e.observedS == 0 || absenceS > 0 && e.observedS < leastLookS {
		return false
	}
	e.clockS += e.observedS + max(0, min(nowS-e.lastS-e.observedS, absenceS))
	e.occupancy.Add(e.clockS, e.observedS, e.busyS)
	e.lastS, e.observedS, e.busyS = nowS, 0, 0
	return true
}

func (e *estimator) wire(frequencyHz float64) api.Estimate {
	estimate := e.occupancy.Estimate(0, e.clockS)
	return api.Estimate{FrequencyHz: frequencyHz, Occupancy: estimate.Occupancy, Low: estimate.Low, High: estimate.High}
}
