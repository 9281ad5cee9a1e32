package detect

const (
	// longestAbsenceS is the longest time between visits that a call stays open across.
	longestAbsenceS = 20
	// visitHangS replaces a longer hang at the ends of a visit: seconds pass unseen there.
	visitHangS = 0.06
)

// Leave says that the radio is tuning elsewhere, and will be back. Channels are
// unknown until Process resumes. The floor, the spurs and the calls on air are
// kept, so a call heard on several visits is one transmission.
func (s *Sensor) Leave() {
	if !s.listening {
		return
	}
	s.visitStart = s.history.now + 1
	for _, t := range s.tracks {
		if !t.closed && t.role == call && s.hasGone(t) {
			s.close(t)
		}
	}
	s.listening, s.away, s.resumed, s.overloadedTo = false, true, false, s.history.now
	// A young candidate may be a spark, and only its samples can tell.
	if !s.waiting {
		s.returnKit()
	}
}

// resume starts over after a break in the samples.
func (s *Sensor) resume(first int64) {
	longestS := bridgedGapS
	if s.away {
		longestS = longestAbsenceS
	}
	if lostS := float64(first-s.next) / s.config.RateHz; lostS < 0 || lostS > longestS {
		s.stop()
	}
	s.resumed = true
	s.equip()
	s.kit.slicer.Restart(first)
	s.stopListeners()
	s.assignListeners()
}

// touchesAbsence reports whether slices run up to, across or on from time spent on other tunings.
func (s *Sensor) touchesAbsence(slices span) bool {
	for t := max(slices.lo, s.history.oldest()); t <= min(slices.hi+1, s.history.now); t++ {
		if s.history.at(t).firstOfVisit {
			return true
		}
	}
	return s.visitStart > s.history.now && slices.hi == s.history.now
}

// owns reports whether this Sensor is the one that reports on a channel.
func (s *Sensor) owns(frequencyHz float64) bool {
	c := &s.config
	return c.OwnHighHz == 0 || frequencyHz >= c.OwnLowHz && frequencyHz < c.OwnHighHz
}
