package occupancy

import (
	"sensed/detect/event"
	"sensed/dsp"
)

// A visit shorter than leastVisitS is added to the next. Alone it would read idle, as a signal takes a moment to be found.
const leastVisitS = 0.1

// The usual gap grows by gapGrowthS a visit, so that it follows a new schedule within a minute or two, but not a row of holds.
const gapGrowthS = 0.1

// Sum is a channel's time in some period.
type Sum struct {
	ObservedS, BusyS float64
	// UnseenS is the time between visits, of which UnseenBusyS was probably busy. SquaresS2 sums the squares of those gaps.
	UnseenS, UnseenBusyS, SquaresS2 float64
}

func (s *Sum) Add(more Sum) {
	*s = Sum{s.ObservedS + more.ObservedS, s.BusyS + more.BusyS, s.UnseenS + more.UnseenS, s.UnseenBusyS + more.UnseenBusyS, s.SquaresS2 + more.SquaresS2}
}

// Estimate is an occupancy with its 95% interval, all from 0 to 1. The interval covers what was not observed, and not the detector's errors.
type Estimate struct{ Occupancy, Low, High float64 }

// Estimate treats the visits as independent trials for Wilson's interval, which errs on the wide side. ObservedS must be above 0.
func (s Sum) Estimate() Estimate {
	spanS := s.ObservedS + s.UnseenS
	share := min(1, (s.BusyS+s.UnseenBusyS)/spanS)
	if s.SquaresS2 <= 0 || s.UnseenS <= 0 {
		return Estimate{share, share, share}
	}
	// A call is credited a moment late, which may be across the period's edge.
	busyS := min(s.BusyS, s.ObservedS)
	low, high := dsp.Wilson(min(1, s.UnseenBusyS/s.UnseenS), s.UnseenS*s.UnseenS/s.SquaresS2)
	return Estimate{share, min(share, (busyS+low*s.UnseenS)/spanS), max(share, (busyS+high*s.UnseenS)/spanS)}
}

// Visits weights a hopping radio's visits to one channel. The zero value is ready to use.
type Visits struct {
	// visitS and busyS have yet to be weighted. The previous visit ended at lastS, and lastShare of it was busy.
	visitS, busyS, lastS, lastShare float64
	// usualGapS follows the shortest of the recent gaps between visits.
	usualGapS float64
	// While a call is provisional, its channel's tallies are held back. heldS is how long
	// that has lasted since lastS, and holding says that it still did at nowS.
	heldS, nowS float64
	holding     bool
}

// Add takes the tally that came at nowS, and returns the time that it stands for. That includes at most absenceS of
// unseen time, so that an outage is not filled in. calling says that a confirmed call is on the channel.
func (l *Visits) Add(nowS, absenceS float64, t *event.Tally, calling bool) Sum {
	if l.holding {
		l.heldS += nowS - l.nowS
	}
	l.nowS, l.holding = nowS, t.State == event.Busy && !calling
	s := Sum{ObservedS: t.ObservedS, BusyS: t.BusyS}
	if t.ObservedS <= 0 && t.BusyS <= 0 {
		return s
	}
	if absenceS == 0 {
		l.lastS, l.heldS = 0, 0
		return s
	}
	if l.visitS, l.busyS = l.visitS+t.ObservedS, l.busyS+t.BusyS; l.visitS < leastVisitS || t.ObservedS <= 0 {
		return s
	}
	// Visits that were held back come as one, which stands for the time between them too.
	share, withinS, betweenS := min(l.busyS/l.visitS, 1), max(0, l.heldS-l.visitS), 0.0
	if l.lastS > 0 {
		betweenS = max(0, min(nowS-l.lastS-l.visitS-withinS, absenceS))
	}
	lastOwnsS := min(betweenS, l.usualGapS) / 2
	s.UnseenS = betweenS + withinS
	s.UnseenBusyS, s.SquaresS2 = l.lastShare*lastOwnsS+share*(s.UnseenS-lastOwnsS), s.UnseenS*s.UnseenS
	*l = Visits{lastS: nowS, lastShare: share, usualGapS: min(betweenS, l.usualGapS+gapGrowthS), nowS: nowS, holding: l.holding}
	return s
}
