package measure

import (
	"math"

	"sensed/dsp"
)

// Sweep follows the pitch of a tone from segment to segment, to recognise an emergency beacon. A beacon sweeps over at
// least 700 Hz, two to four times a second, which is 15 to 80 Hz a segment.
type Sweep struct {
	// Runs counts the sweeps: stretches in which the pitch moved one way for longer and further than a voice's does.
	Runs int

	pitchHz float64
	// The present run began at fromHz. steps counts its moves in direction, and misses the segments since that did not
	// fit.
	fromHz, direction float64
	steps, misses     int
	counted           bool
	// Of the pairs of consecutive segments, these count those whose pitch rose or fell at a beacon's rate, or stood
	// still.
	pairs, up, down, still float64
}

// Shares returns three shares of the pairs of consecutive segments: those that moved at a beacon's rate, the net share
// that moved one way, and those that stood still.
func (s *Sweep) Shares() (sweeping, oneWay, still float64) {
	pairs := max(s.pairs, 1)
	return (s.up + s.down) / pairs, math.Abs(s.up-s.down) / pairs, s.still / pairs
}

// add takes the next segment's pitch, which is 0 if it has none.
func (s *Sweep) add(pitchHz float64, joined bool) {
	const (
		leastStepHz, mostStepHz = 7, 130
		// A run survives a few segments that noise or an impulse has spoiled.
		mostMisses = 3
		// A voice's strongest harmonic seldom glides for more than leastSteps, or further than leastRunHz.
		leastSteps, leastRunHz = 8, 420
	)
	if !joined {
		s.misses++
	}
	stepHz := (pitchHz - s.pitchHz) / float64(s.misses+1)
	sweeps := pitchHz > 0 && s.pitchHz > 0 && math.Abs(stepHz) > leastStepHz && math.Abs(stepHz) < mostStepHz
	s.pairs++
	switch {
	case sweeps && stepHz > 0:
		s.up++
	case sweeps:
		s.down++
	case pitchHz > 0 && math.Abs(stepHz) <= leastStepHz:
		s.still++
	}
	switch {
	case sweeps && stepHz*s.direction >= 0:
		s.direction, s.steps, s.misses, s.pitchHz = stepHz, s.steps+1, 0, pitchHz
		if !s.counted && s.steps >= leastSteps && math.Abs(pitchHz-s.fromHz) > leastRunHz {
			s.Runs, s.counted = s.Runs+1, true
		}
	case s.steps > 1 && s.misses < mostMisses && !(s.counted && pitchHz > 0 && math.Abs(pitchHz-s.pitchHz) > leastRunHz):
		s.misses++
	default:
		s.pitchHz, s.fromHz, s.direction, s.steps, s.misses, s.counted = pitchHz, pitchHz, 0, 0, 0, false
	}
}

// followEnvelopePitch follows the pitch of a signal's envelope, up to the frame last.
// An old beacon may have so much FM that it has no carrier to measure sidebands against.
func (m *Meter) followEnvelopePitch(s *Signal, last int64) {
	// A beacon sweeps within these limits. Its tone stands clearRatio above the mean of the band, as noise seldom does.
	const lowHz, highHz, clearRatio = 250, 1750, 6
	a := &s.Modulation
	first := max(a.sweptTo, m.Recent.Oldest, m.frameAt(s.StartAt)+keyClickFrames)
	count := min(int(last-first)/hopFrames-1, mostSegments-1)
	if count < 1 {
		return
	}
	for _, other := range m.Near(s.Hz, channelBins/2*m.gram.BinHz) {
		// The envelope is that of everything in the channel, so a spur beside a beacon must not be credited with the
		// beacon's sweep.
		if stronger := other.RecentCN0Hz > s.RecentCN0Hz; !other.Missing && (!other.Dormant() && (s.Dormant() || stronger) || stronger && other.Modulation.Envelope.Runs > 0) {
			a.Envelope = Sweep{}
			return
		}
	}
	m.extract(s.Hz, first, count)
	stepHz := m.gram.BinHz * channelBins / longPoints
	low, high := int(lowHz/stepHz), int(highHz/stepHz)
	for i := range count {
		for n, x := range m.iq[i*longPoints/2:][:longPoints] {
			m.long.In[n] = complex(dsp.Power32(x)*m.hann[n], 0)
		}
		m.long.Forward()
		power := func(k int) float32 { return dsp.Power32(m.long.Out[k]) }
		peak, sum, pitchHz := low, float32(0), 0.0
		for k := low; k <= high; k++ {
			if sum += power(k); power(k) > power(peak) {
				peak = k
			}
		}
		if power(peak)*float32(high-low+1) > clearRatio*sum {
			pitchHz = (float64(peak) + vertex(power(peak-1), power(peak), power(peak+1))) * stepHz
		}
		a.Envelope.add(pitchHz, i > 0 || first == a.sweptTo)
	}
	a.sweptTo = first + int64(count*hopFrames)
}

// Beacon reports whether the pitch has swept repeatedly, in one direction and for much of the time, which speech does
// not.
func (s *Sweep) Beacon() bool {
	const leastRuns, leastShare = 3, 0.45
	_, oneWay, _ := s.Shares()
	return s.Runs >= leastRuns && oneWay > leastShare
}
