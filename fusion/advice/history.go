package advice

import (
	"math"

	"sensed/detect/event"
)

// These are the time constants of three exponential averages, in seconds of observed time.
const (
	// recentS is 50 frames of 0.2 s.
	recentS = 10
	mediumS = 2 * 3600
	longS   = 24 * 3600
)

// Observation is a channel's state, and what has accrued since the last one.
type Observation struct {
	State event.State
	// Provisional says that it is Busy only with what may yet be withdrawn, and Spur that a narrow artefact lies in it.
	Provisional, Spur bool
	ObservedS         float64
	// LocalBusyS is the busy time by the decision under test, and BusyS that by the reference. At a station these are the
	// quick energy test and the full detector. At a hub they are the stations' mean and the fused result.
	LocalBusyS, BusyS float64
	// LevelS integrates the channel's power over the noise floor.
	LevelS float64
	// Calls counts the transmissions that began.
	Calls int
}

// history is what is remembered of a channel.
type history struct {
	// fixed is a Bar that needs no listening. The channels from low to high lie within adjacentHz of this one.
	fixed     Bar
	low, high int

	known bool
	// provisional and spur are as last observed. They bar it only while they last.
	provisional, spur bool
	// It has been known since knownAtS, for watchedS of listening, and last had a state at seenAtS.
	knownAtS, seenAtS, watchedS float64
	// heardAtS is when listening time last came in, and usedAtS when it was last busy.
	heardAtS, usedAtS float64
	recent            struct{ observedS, localS, busyS, levelS float64 }
	medium            struct{ observedS, busyS float64 }
	long              struct{ observedS, coveredS, busyS, calls float64 }
	users             int
	class             Class
	weight            float64
}

func (h *history) add(nowS float64, o *Observation) {
	// A hopping radio also catches calls that begin between its visits, so their rate counts that time too.
	coveredS := o.ObservedS
	if h.known && o.ObservedS > 0 {
		coveredS = max(coveredS, nowS-h.heardAtS)
	}
	if !h.known || o.ObservedS > 0 {
		h.heardAtS = nowS
	}
	h.provisional, h.spur = o.Provisional, o.Spur || h.spur && o.State == event.Unknown
	if o.State == event.Busy && !o.Provisional || o.BusyS > 0 || o.Calls > 0 {
		h.usedAtS = nowS
	}
	if o.ObservedS > 0 || o.State != event.Unknown {
		if !h.known {
			h.known, h.knownAtS, h.watchedS = true, nowS, 0
		}
		h.seenAtS, h.watchedS = nowS, h.watchedS+o.ObservedS
	}
	r, keep := &h.recent, recentS/(recentS+o.ObservedS)
	r.observedS, r.levelS = r.observedS*keep+o.ObservedS, r.levelS*keep+o.LevelS
	r.localS, r.busyS = decay(r.localS, keep)+o.LocalBusyS, decay(r.busyS, keep)+o.BusyS
	m, keep := &h.medium, mediumS/(mediumS+o.ObservedS)
	m.observedS, m.busyS = m.observedS*keep+o.ObservedS, decay(m.busyS, keep)+o.BusyS
	l, keep := &h.long, longS/(longS+o.ObservedS)
	l.observedS, l.busyS, l.calls = l.observedS*keep+o.ObservedS, decay(l.busyS, keep)+o.BusyS, decay(l.calls, keep)+float64(o.Calls)
	l.coveredS = l.coveredS*keep + coveredS
}

// utilisation is the mean of two averages: the long one is precise, and the medium one follows a change of use.
func (h *history) utilisation() float64 {
	return (share(h.medium.busyS, h.medium.observedS) + share(h.long.busyS, h.long.observedS)) / 2
}

// decay scales a sum by keep. It flushes tiny sums to zero, since arithmetic on subnormal numbers is slow.
func decay(sum, keep float64) float64 {
	if sum < 1e-9 {
		return 0
	}
	return sum * keep
}

// settled reports whether a weak call or a steady carrier has had time to show: 2 s of listening, or visits spread over 5
// s. The wait also keeps an intermittent radio from making the advice flap.
func (h *history) settled(nowS float64) bool {
	return h.known && (h.watchedS >= 2 || h.watchedS >= 0.1 && nowS-h.knownAtS >= 5)
}

func share(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return min(part/whole, 1)
}

// capacity returns the share of its Shannon capacity that a 15 dB link keeps at the channel's mean noise level.
func capacity(levelS, observedS float64) float64 {
	if levelS <= observedS {
		return 1
	}
	return math.Log1p(linkSNR*observedS/levelS) / math.Log1p(linkSNR)
}
