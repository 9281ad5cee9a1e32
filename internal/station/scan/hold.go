package scan

import "slices"

const (
	// wholeHoldS, after a dwell, takes in a call of 4 s. The scheduler keeps that much slack while a hold is expected.
	wholeHoldS = 3.9
	// A hold begins only with leastHoldS of slack, since most calls end within that time of being found. With less, it
	// would probably be cut short, and would take the slack from a call that could be heard out.
	leastHoldS = 2
	// longestAbsenceS bounds how long holds may keep the radio from a hop. A sensor gives its calls up after 20 s.
	longestAbsenceS = 16
	// verdictS is how long the radio waits to learn whether a signal is a call.
	verdictS = 0.4
	// It waits for a reply for replyS, but only while replySlackS is left, which is nine tenths of a reply of 4 s.
	replyS, replySlackS = 1.2, 3.6
)

// Demand is the reason that the radio has to stay on a hop.
type Demand uint8

// The demands, in rising order.
const (
	NoDemand Demand = iota
	// Undecided is a signal that somebody would want if it proved to be a call.
	Undecided
	// Wanted is a call that somebody wants to hear.
	Wanted
)

// Course is what a radio does once its dwell is over.
type Course uint8

const (
	// Leave ends the visit.
	Leave Course = iota
	// Hold keeps it on the hop. That time was chosen because a channel is busy, so it must not count towards occupancy.
	Hold
	// Sample is a dwell within a hold that does count, because a visit would have been due then anyway.
	Sample
)

// holds is a Scheduler's state for holds and for awaited channels.
type holds struct {
	// expected says that slack is kept for a hold, as it is until expectedUntilS.
	expected       bool
	expectedUntilS float64
	// awaiting says that the awaited hops get more visits.
	awaiting bool
	// stay is the present visit's, and last the latest in which a call was held.
	stay, last stay
	// refused says that a call on another hop has had to go without a hold since the last.
	refused bool
}

// stay is how one visit was drawn out.
type stay struct {
	hop int
	// waitedS is the time from the hop's visit before to this one.
	waitedS float64
	// It began at fromS, and a call was last wanted at wantedS. Each is 0 until then.
	fromS, wantedS float64
	// outlasted says that the slack ran out before the call did.
	outlasted bool
}

// Expect says whether anybody could ask for a hold, and which channels people are waiting to hear. Call it before Next.
func (s *Scheduler) Expect(nowS float64, mayHold bool, awaitedHz []float64) {
	if mayHold {
		// A stretched revisit time must stand until the hops that the last hold has delayed were visited.
		s.holds.expectedUntilS = nowS + longestAbsenceS
	}
	s.holds.expected = nowS < s.holds.expectedUntilS && len(s.hops) > 1
	awaited := 0
	for _, i := range s.others {
		h := &s.hops[i]
		if h.awaited = slices.ContainsFunc(awaitedHz, h.Contains); h.awaited {
			awaited++
		}
	}
	// Hops that took more than half of the free visits would only delay each other.
	s.holds.awaiting = awaited > 0 && 2*awaited <= s.free
}

// MayHold reports whether Stay can return anything but Leave.
func (s *Scheduler) MayHold() bool { return s.holds.expected }

// Stay says whether the radio stays on its hop. Ask at the end of the dwell, and then after each block until it says Leave.
func (s *Scheduler) Stay(nowS, settleS float64, demand Demand) Course {
	y, h := &s.holds.stay, &s.hops[s.current]
	if !s.holds.expected || demand == NoDemand && y.fromS == 0 {
		return Leave
	}
	slackS := s.holdSlackS(nowS, settleS)
	if y.fromS == 0 {
		if !s.grants(slackS, settleS, demand) {
			return Leave
		}
		y.fromS = nowS
	}
	if demand == Wanted {
		y.wantedS, y.outlasted = nowS, slackS <= 0
	}
	awaitsVerdict := demand == Undecided && nowS < max(y.fromS, y.wantedS+replyS)+verdictS
	awaitsReply := y.wantedS > 0 && nowS < y.wantedS+replyS && slackS >= replySlackS
	if slackS <= 0 || demand != Wanted && !awaitsVerdict && !awaitsReply {
		return Leave
	}
	if nowS >= h.lastS+max(y.waitedS, s.stepS(settleS)) {
		h.visit(nowS)
	}
	if h.lastS >= y.fromS && nowS < h.lastS+s.schedule.DwellS {
		return Sample
	}
	return Hold
}

// holdSlackS returns how much longer the radio can stay, less the block that it would hear before it asked again.
func (s *Scheduler) holdSlackS(nowS, settleS float64) float64 {
	revisitS := s.RevisitS(settleS)
	// Only a Sample counts as a visit, so the held hop has its deadline too. It is back within a pass.
	ownS := s.hops[s.current].lastS + s.schedule.DwellS + revisitS - s.passS(settleS) - nowS
	return min(ownS, s.slackS(s.current, nowS, s.turn, settleS)) - max(0, revisitS-longestAbsenceS) - overheadS
}

// grants reports whether a hold may begin.
func (s *Scheduler) grants(slackS, settleS float64, demand Demand) bool {
	h := &s.holds
	if h.last.outlasted && h.last.hop == s.current && h.refused {
		// The slack is whole again just as the radio comes back, so an endless call would always take it first.
		h.last.outlasted = false
		return false
	}
	granted := slackS > 0 && slackS >= min(leastHoldS, s.reserveS(settleS)/2)
	h.refused = h.refused || !granted && demand == Wanted && s.current != h.last.hop
	return granted
}

// beginStay forgets the former visit, unless it held a call.
func (s *Scheduler) beginStay(hop int, waitedS float64) {
	if h := &s.holds; h.stay.wantedS > 0 {
		h.last, h.refused = h.stay, false
	}
	s.holds.stay = stay{hop: hop, waitedS: waitedS}
}

// revisitForHoldS is the revisit time that leaves room for a hold, or 0 if none is expected.
func (s *Scheduler) revisitForHoldS(passS float64) float64 {
	if !s.holds.expected {
		return 0
	}
	return min(passS+wholeHoldS, longestAbsenceS)
}

// reserveS is the slack that free visits must leave for a hold.
func (s *Scheduler) reserveS(settleS float64) float64 {
	if !s.holds.expected {
		return 0
	}
	// holdSlackS takes off what lies beyond longestAbsenceS.
	revisitS := s.RevisitS(settleS)
	return min(wholeHoldS+max(0, revisitS-longestAbsenceS), revisitS-s.passS(settleS))
}

// rests reports whether a priority hop should miss its turn, because it was held and the other hops have yet to make
// up for that. A call that it found now could not be held.
func (s *Scheduler) rests(hop int, nowS, settleS float64) bool {
	last, stepS := &s.holds.last, s.stepS(settleS)
	if s.holds.stay.wantedS > 0 {
		last = &s.holds.stay
	}
	return s.holds.expected && last.hop == hop && s.hops[s.byWait()[0]].lastS < last.fromS &&
		s.slackS(hop, nowS+stepS, s.turn+1, settleS) < s.reserveS(settleS) &&
		nowS+float64(s.round()-1)*stepS+settleS < s.hops[hop].lastS+s.RevisitS(settleS)
}

// dueAwaited returns an awaited hop that has waited for a round, or else the hop that has waited longest.
func (s *Scheduler) dueAwaited(nowS, settleS float64) int {
	// Half a visit is allowed, since none takes just as long as planned.
	roundS := (float64(s.round()) - 0.5) * (settleS + s.schedule.DwellS)
	for _, i := range s.byWait() {
		if h := &s.hops[i]; h.awaited && nowS+settleS-h.lastS > roundS {
			return i
		}
	}
	return s.others[0]
}
