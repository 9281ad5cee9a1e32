package measure

import (
	"cmp"
	"math"
	"slices"

	"sensed/radio/band"
)

// Company describes the signals that may have the same cause as a faint one.
type Company struct {
	// Awaited says that a stronger one, or a carrier of the same network, began with it and may yet end with it. Matched
	// says that one has.
	Awaited, Matched bool
	// Crowded says that the spectrum around it holds more than it accounts for.
	Crowded bool
	// Rejected says that the same carrier was found in the spectrogram too, and taken for interference.
	Rejected bool
	// CombLines is as in SharedOnset, for the faint signals that began with it.
	CombLines int
	// These count the spurious faint signals: those lately within about a channel, and those that began or ended with it.
	SpuriousNear, SpuriousTogether float64
	// DormantDensity is as in Neighbours.
	DormantDensity float64
}

// UsualCallS is longer than nine calls in ten.
const UsualCallS = 6

// Most faint edges are right to togetherS.
const togetherS = 0.25

// spurious is what is remembered of a spurious faint signal.
type spurious struct {
	hz, startAt, endAt float64
	// began and ended say that those edges were seen, and are not just where listening began or has got to.
	began, ended bool
}

func spuriousOf(s *Signal) spurious {
	return spurious{s.Hz, s.StartAt, s.EndAt, !s.Faint.Start.Unseen, s.Missing && !s.Faint.End.Unseen}
}

// Company measures a faint signal's company now.
func (m *Meter) Company(s *Signal) (c Company) {
	c.Awaited, c.Matched = m.followsStronger(s)
	c.Crowded = m.crowded(s)
	c.Rejected = slices.ContainsFunc(m.Near(s.Hz, m.gram.BinHz), func(other *Signal) bool { return other.Dormant() && s.SameCarrier(other) })

	for _, other := range m.Signals {
		if other.Dormant() && !other.Gone {
			c.DormantDensity += densitySpanHz / m.gram.RateHz
		}
	}

	var coincident nearest
	slices.SortFunc(s.Faint.companions, func(a, b *Signal) int { return cmp.Compare(a.Hz, b.Hz) })
	for _, other := range s.Faint.companions {
		// The lines of a comb also go together.
		if other.Faint != nil && (!s.Gone || math.Abs(other.EndAt-s.EndAt)*m.gram.SliceS < 2*togetherS) {
			coincident.add(other, s.Hz)
		}
	}
	for _, other := range m.faint {
		if other != s && other.Faint.Spurious {
			m.countSpurious(&c, s, spuriousOf(other))
		}
	}
	for _, other := range m.spurious {
		m.countSpurious(&c, s, other)
	}
	c.CombLines, _ = combLines(s, coincident.lines[:coincident.count])
	s.Faint.combLines = c.CombLines
	return c
}

// FaintCombLines returns the CombLines of the faint signal that is the same carrier as one of the spectrogram's, or 0.
func (m *Meter) FaintCombLines(s *Signal) (most int) {
	for _, f := range m.faint {
		if f.SameCarrier(s) {
			most = max(most, f.Faint.combLines)
		}
	}
	return most
}

func (m *Meter) countSpurious(c *Company, s *Signal, other spurious) {
	// A supply wanders by up to nearHz, and comes back within memoryS.
	const nearHz, memoryS = 6000, 60
	sliceS := m.gram.SliceS
	if math.Abs(other.hz-s.Hz) < nearHz {
		c.SpuriousNear += math.Exp(-max(0, s.StartAt-other.endAt) * sliceS / memoryS)
	}
	if other.began && math.Abs(other.startAt-s.StartAt)*sliceS < togetherS || other.ended && s.Gone && math.Abs(other.endAt-s.EndAt)*sliceS < togetherS {
		c.SpuriousTogether++
	}
}

// dropFaint stops following a faint signal, and remembers it if it was spurious.
func (m *Meter) dropFaint(s *Signal) {
	// A simulated suburb has about one a second in 2.4 MHz, so this is some minutes of them.
	most := m.gram.Bins / 16
	m.faint, s.Faint.companions = slices.DeleteFunc(m.faint, func(other *Signal) bool { return other == s }), nil
	if s.Faint.Spurious {
		m.spurious = append(slices.Delete(m.spurious, 0, max(0, len(m.spurious)+1-most)), spuriousOf(s))
	}
}

// outerCarrier reports whether a faint signal and another fit an offset-carrier network, in which the faint one is an outer
// carrier. Those lie so near the centres of the next 8.33 kHz channels that they would be taken for calls there.
func (m *Meter) outerCarrier(s, other *Signal) bool {
	// Faint calls on channels side by side would often fit, so two faint lines must be a pair under wideHz from the middle.
	const wideHz = 8000
	offsetHz := m.WideOffsetHz(s.Hz)
	for _, pattern := range offsetPatterns {
		for _, ownHz := range [...]float64{pattern[0], pattern[len(pattern)-1]} {
			if other.Line && math.Abs(offsetHz-ownHz) < groupErrorHz && slices.ContainsFunc(pattern, func(otherHz float64) bool {
				return otherHz != ownHz && math.Abs(other.Hz-s.Hz-otherHz+ownHz) < pairErrorHz && (other.Faint == nil || otherHz == -ownHz && math.Abs(ownHz) < wideHz)
			}) {
				return true
			}
		}
	}
	return false
}

// followsStronger returns Company's Awaited and Matched.
func (m *Meter) followsStronger(s *Signal) (awaited, matched bool) {
	// A receiver's products are made by calls of mixingCN0Hz, 55 dB-Hz, or more.
	const mixingCN0Hz = 3e5
	// Evidence that noise gives more often than 10^marginalLog10Rate times an hour places the edges so poorly that one
	// shared edge is enough for a match. It is enough too for a signal that is too long to be a likely call.
	const marginalLog10Rate = -4
	f := s.Faint
	mixes := func(other *Signal) bool { return other.Line && other.CN0Hz() > mixingCN0Hz }
	// Sharp edges in any signal's modulation put lines on the next two channels, 20 dB or more below it.
	const besideHz, besideRatio = 2.5 * band.NarrowHz, 100
	beside := func(other *Signal) bool {
		return math.Abs(other.Hz-s.Hz) < besideHz && other.CN0Hz() > besideRatio*s.CN0Hz()
	}
	// A product of two calls begins with one, and may end with the other.
	released := s.Gone && slices.ContainsFunc(m.Signals, func(other *Signal) bool { return mixes(other) && other.Missing && f.End.Holds(other.EndAt) })
	marginal := f.Log10Rate > marginalLog10Rate || s.DurationS() > UsualCallS
	matched = released && marginal
	for _, other := range f.companions {
		switch lasted := other.EndAt > f.End.EarliestAt-togetherS/m.gram.SliceS; {
		case m.outerCarrier(s, other):
			awaited = awaited || !s.Gone && (lasted || !other.Gone)
			matched = matched || s.Gone && math.Abs(other.EndAt-s.EndAt)*m.gram.SliceS < 2*togetherS
		case other.Faint != nil, !mixes(other) && !beside(other) && (!other.Dormant() || other.CN0Hz() < JudgedCN0Hz):
		case !s.Gone:
			awaited = awaited || lasted || !other.Gone
		case f.End.Holds(other.EndAt), mixes(other) && lasted && (released || marginal):
			matched = true
		}
	}
	return awaited, matched
}
