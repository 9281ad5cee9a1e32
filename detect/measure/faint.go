package measure

import (
	"math"

	"sensed/detect/event"
	"sensed/detect/faint"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// This file presents the coherent search's carriers as signals, so that they are explained and tracked as the others are.
// They are kept apart from Signals, and change nothing that is measured of those.

const (
	// From JudgedCN0Hz, 25 dB-Hz, the spectrogram shows enough of a carrier for a verdict on it to be trusted.
	JudgedCN0Hz = 316
	// From plainCN0Hz, 28 dB-Hz, it finds one within about a third of a second.
	plainCN0Hz = 630
	// The spectrogram places the faintest lines to within FaintLineErrorHz.
	FaintLineErrorHz = 350
)

// Faint is what only a signal from the coherent search has.
type Faint struct {
	*faint.Carrier
	// StrongestCN0Hz is the strength of the strongest signal that was on with it.
	StrongestCN0Hz float64
	// Product says that its latest verdict took it for a product or a part of another signal.
	Product bool
	// companions are the signals that began when it may have, of those with an ID up to comparedID.
	companions   []*Signal
	comparedID   uint64
	surroundings surroundings
	// combLines is that of its latest Company.
	combLines int
}

// HideFromFaint keeps the coherent search out of the signals that are plain to see.
func (m *Meter) HideFromFaint(f *faint.Search) {
	for _, s := range m.Signals {
		if s.Line && s.RecentCN0Hz < plainCN0Hz {
			continue
		}
		in := m.reach(s)
		if s.Line && s.Dormant() {
			in = m.leakage(s)
		}
		f.Hide(in, s.StartAt, s.EndAt+search.SettleSlices)
	}
}

// OpenFaint starts to follow a carrier of the coherent search.
func (m *Meter) OpenFaint(c *faint.Carrier) *Signal {
	g := m.gram
	m.lastID++
	s := &Signal{ID: m.lastID, Faint: &Faint{Carrier: c}, StartAt: c.Start.At, StartS: g.TimeS(c.Start.At)}
	m.search.DescribeZoomed(c.Hz, c.CN0Hz, g.Latest(g.Now+1-int64(c.Start.At)), &s.Found)
	s.BriefSignals = m.briefsAround(s.Found.Bins.Lo)
	m.updateFaint(s)
	m.faint = append(m.faint, s)
	return s
}

// FollowFaint brings the faint signals up to date, after the coherent search has taken a step.
func (m *Meter) FollowFaint() {
	for _, s := range m.faint {
		if !s.Gone {
			m.updateFaint(s)
		}
	}
}

func (m *Meter) updateFaint(s *Signal) {
	c := s.Faint
	s.Missing, s.Gone = c.Missing, c.Gone
	m.placeFaint(s, c.Hz, c.MeanHz, c.CN0Hz, c.End.At)
	m.survey(s)
	for _, other := range m.Signals {
		if other.RecentCN0Hz > c.StrongestCN0Hz && other.StartAt < s.EndAt && other.EndAt > s.StartAt {
			c.StrongestCN0Hz = other.RecentCN0Hz
		}
	}
	// Whatever began with it is found within foundS.
	const foundS = 5
	if s.StartAt < float64(m.gram.Now-m.gram.SlicesIn(foundS)) {
		return
	}
	for _, others := range [...][]*Signal{m.Signals, m.faint} {
		for _, other := range others {
			if other.ID > c.comparedID && other.Found.Keyed && c.Start.Holds(other.StartAt) && other != s && !s.SameCarrier(other) {
				c.companions = append(c.companions, other)
			}
		}
	}
	c.comparedID = m.lastID
}

func (m *Meter) placeFaint(s *Signal, hz, meanHz, cn0Hz, endAt float64) {
	cn0Hz = max(cn0Hz, leastCN0Hz)
	s.Line, s.watch.locked, s.Hz, s.RecentCN0Hz, s.InitialCN0Hz = true, true, hz, cn0Hz, cn0Hz
	s.middle = m.gram.Nearest(hz)
	s.Bins = spectrogram.Around(s.middle, 0)
	m.endAt(s, endAt)
	s.seen = sums{slices: 1, cn0Hz: cn0Hz, fullScale: m.gram.Floor.Density(s.middle), hz: meanHz}
	if !m.Untrusted {
		s.seen.referred, s.seen.trusted = cn0Hz*s.seen.fullScale*m.Referral, 1
	}
	s.seen.scale(max(s.EndAt-s.StartAt, 1))
}

// Suppose describes a hint as a signal, so that it can be explained, and reports whether its surroundings are crowded.
// The signal is borrowed until the next call.
func (m *Meter) Suppose(hint event.Hint) (s *Signal, crowded bool) {
	g, s := m.gram, &m.supposed
	endAt := float64(g.Now + 1)
	s.StartAt, m.supposedFaint = max(0, endAt-hint.LengthS/g.SliceS), Faint{}
	s.StartS, s.Faint = g.TimeS(s.StartAt), &m.supposedFaint
	m.placeFaint(s, hint.FrequencyHz, hint.FrequencyHz, dsp.FromDB(hint.CN0DBHz), endAt)
	s.Found.Bins = s.Bins
	m.survey(s)
	return s, m.crowded(s)
}

// Supposed reports whether it is only a hint, which may have been on for any part of its time.
func (s *Signal) Supposed() bool { return s.Faint != nil && s.Faint.Carrier == nil }

// SameCarrier reports whether a signal that the spectrogram showed is this faint one.
func (s *Signal) SameCarrier(other *Signal) bool {
	// The spectrogram gives the strength of the faintest lines to within a ratio of levelRange.
	const lockedHz, levelRange = 40, 8
	apartHz := math.Abs(other.Hz - s.Hz)
	return other.Line && (apartHz < lockedHz || apartHz < FaintLineErrorHz && other.CN0Hz() < plainCN0Hz) && other.CN0Hz() < levelRange*s.CN0Hz() &&
		other.StartAt < s.EndAt && other.EndAt > s.StartAt
}

// Cut ends a signal at a time, if not before.
func (m *Meter) Cut(s *Signal, at float64) {
	if s.Missing, s.Gone = true, true; at < s.EndAt {
		s.seen.scale(max(at-s.StartAt, 1) / max(s.EndAt-s.StartAt, 1))
		m.endAt(s, at)
	}
}
