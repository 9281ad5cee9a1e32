package advice

import (
	"math"
	"slices"

	"sensed/radio/band"
)

// The expected handoff delay assumes that a change of channel takes SwitchS, and that a session lasts SessionS.
const (
	SwitchS  = 0.05
	SessionS = 60
	// usualCallS stands for the length of calls until some have been heard.
	usualCallS = 3.5
)

// Candidate is a free channel, with what its weight rests on.
type Candidate struct {
	band.Channel
	Class  Class
	Weight float64
	// Utilisation and Users take in the channels within adjacentHz.
	Utilisation float64
	Users       int
	// Capacity is the share of a 15 dB link's capacity that the channel's noise leaves.
	Capacity  float64
	ObservedS float64
	// QuietS is how long it and its neighbours have been watched without a break, up to UsedForS. No call was heard in that time.
	QuietS float64
	// HandoffDelayS is what a session of SessionS can expect to lose to handoffs.
	HandoffDelayS float64
	// Place is where it came in the last probing, from 1, or 0 if it took no part.
	Place int
}

// Advice is the recommended channels, and the figures behind the choice.
type Advice struct {
	// Offers holds the advised channel, then its backups. It is empty if nothing is free.
	Offers []Candidate
	// Candidates holds the offers and the sensed channels.
	Candidates []Candidate
	Cardinality
	// Bars counts the plan's channels by Bar, and Classes the known ones by Class.
	Bars    [barCount]int
	Classes [classCount]int
	// A Service adds its listening budget, and the reasons for people.
	BudgetS float64
	Reasons []string
}

// Advice describes the offers as of the latest Observe.
func (a *Adviser) Advice() Advice {
	advice := Advice{Cardinality: a.probe.chosen}
	busyS, calls := usualCallS, 1.0
	for i := range a.channels {
		h := &a.channels[i]
		advice.Bars[a.bar(i)]++
		if h.known {
			advice.Classes[h.class]++
		}
		// A broadcast that never ends says nothing of the length of calls.
		if h.long.busyS < h.long.observedS/2 {
			busyS, calls = busyS+share(h.long.busyS, h.long.observedS)*h.long.coveredS, calls+h.long.calls
		}
	}
	for n, i := range slices.Concat(a.offers, a.sensed) {
		if n < len(a.offers) || !a.barred(i) && !slices.Contains(a.offers, i) {
			advice.Candidates = append(advice.Candidates, a.candidate(i, busyS/calls))
		}
	}
	advice.Offers = advice.Candidates[:len(a.offers)]
	return advice
}

func (a *Adviser) candidate(i int, callS float64) Candidate {
	h := &a.channels[i]
	c := Candidate{
		Channel: a.plan.Channels[i], Class: h.class, ObservedS: h.long.observedS,
		Capacity: capacity(h.recent.levelS, h.recent.observedS), Place: slices.Index(a.probe.order, i) + 1, QuietS: UsedForS,
	}
	c.Utilisation, c.Users = a.loadAround(i)
	c.Weight = a.weigh(i, c.Capacity)
	// A prior of half a call in one session keeps a short silence from predicting no delay at all.
	calls := 0.5
	for j := h.low; j <= h.high; j++ {
		calls, c.QuietS = calls+a.channels[j].long.calls, min(c.QuietS, a.nowS-a.channels[j].knownAtS)
	}
	const mostLoad = 0.99
	perS := min(calls/(h.long.coveredS+SessionS), mostLoad/callS)
	c.HandoffDelayS = Load{perS, float64(c.Users) / SessionS, callS, SessionS}.HandoffDelayS(SwitchS)
	return c
}

// Load is the traffic on a channel, as a pre-emptive priority queue.
type Load struct {
	// PrimaryPerS and SecondaryPerS are arrival rates.
	PrimaryPerS, SecondaryPerS float64
	// CallS and SessionS are the mean lengths of a primary's call and a secondary's session.
	CallS, SessionS float64
}

// HandoffDelayS returns the mean time that one session loses to all its
// handoffs, each of which takes switchS. It is infinite on a saturated channel.
func (l Load) HandoffDelayS(switchS float64) float64 {
	rho := l.PrimaryPerS * l.CallS
	if rho >= 1 {
		return math.Inf(1)
	}
	return l.PrimaryPerS * l.SessionS * (switchS + l.CallS*(rho+l.SecondaryPerS*l.SessionS)/(1-rho))
}
