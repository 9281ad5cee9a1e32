package measure

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp"
)

// This file measures carriers for those downstream who follow a transmitter's health. No verdict depends on it.

// gauge holds what has been measured of a line since its last reading, and its course since it began.
type gauge struct {
	level         sums
	lately, whole course
}

// audioGauge is the same for its modulation.
type audioGauge struct {
	event.Audio
	loudest, depth float64
}

// course sums what a least-squares line through a carrier's frequencies needs. They count from the first, to keep precision.
type course struct{ firstS, firstHz, n, s, ss, hz, hzhz, shz float64 }

func (c *course) add(timeS, hz float64) {
	if c.n == 0 {
		c.firstS, c.firstHz = timeS, hz
	}
	timeS, hz = timeS-c.firstS, hz-c.firstHz
	c.n, c.s, c.ss = c.n+1, c.s+timeS, c.ss+timeS*timeS
	c.hz, c.hzhz, c.shz = c.hz+hz, c.hzhz+hz*hz, c.shz+timeS*hz
}

// reading has the frequency, with RawOffsetHz counted from the centre of the span.
func (c *course) reading(sliceS float64) (r event.Reading) {
	if c.n < 2 {
		return r
	}
	ss, shz, hzhz := c.ss-c.s*c.s/c.n, c.shz-c.s*c.hz/c.n, c.hzhz-c.hz*c.hz/c.n
	r.HeardS, r.RawOffsetHz, r.DriftHzPerS = c.n*sliceS, c.firstHz+c.hz/c.n, shz/ss
	r.ScatterHz = math.Sqrt(max(0, hzhz-r.DriftHzPerS*shz) / c.n)
	return r
}

func (m *Meter) gaugeFrequency(s *Signal, slice int64) {
	if timeS := m.gram.TimeS(float64(slice)); s.Locked() {
		s.gauge.lately.add(timeS, s.Hz)
		s.gauge.whole.add(timeS, s.Hz)
	}
}

// gaugeAudio adds a segment's AM power, to which noise gives a variance.
func (m *Meter) gaugeAudio(a *audioGauge, l *batch, seg *segment, power, variance float64) {
	// The peak depth costs a transform, so it is measured only in the loudest segments so far.
	if a.Add(event.Audio{Segments: 1, Sum: power, Variance: variance}); power > a.loudest && power*power > 9*variance {
		a.loudest, a.depth = power, max(a.depth, m.peakDepth(l, seg))
	}
}

// WholeReading returns a line's figures since it began, but for its modulation. RawOffsetHz counts from the centre of the span.
func (m *Meter) WholeReading(s *Signal) event.Reading {
	r := s.gauge.whole.reading(m.gram.SliceS)
	r.CN0DBHz = dsp.DB(s.CN0Hz())
	r.PowerDBFS, r.Trusted = m.ReferredDBFS(s)
	return r
}

// TakeReading is WholeReading for the time since it was last called, with the modulation.
func (m *Meter) TakeReading(s *Signal) event.Reading {
	g, audio := &s.gauge, s.Modulation.gauge
	r, level := g.lately.reading(m.gram.SliceS), g.level
	if g.level, g.lately, s.Modulation.gauge = (sums{}), (course{}), (audioGauge{}); level.cn0Hz <= 0 {
		return event.Reading{}
	}
	r.CN0DBHz, r.Audio = dsp.DB(level.cn0Hz/level.slices), audio.Audio
	if r.Trusted = level.referred > 0; r.Trusted {
		r.PowerDBFS = dsp.DB(level.referred / level.trusted)
	} else {
		r.PowerDBFS = r.CN0DBHz + dsp.DB(level.fullScale/level.slices*m.Referral)
	}
	if r.Depth.Known = audio.Segments > 0 && level.cn0Hz/level.slices >= MeasurableCN0Hz; r.Depth.Known && audio.Exceeds(0) {
		r.Depth.Value = audio.depth
	}
	return r
}

// MeasurableCN0Hz is 38 dB-Hz, from which modulation would show, so width and depth can be reported.
const MeasurableCN0Hz = 6300
