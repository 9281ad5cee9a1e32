package measure

import (
	"math"
	"math/cmplx"

	"sensed/dsp"
)

// carrier is a frequency-locked loop that mixes a line down to zero frequency, at one sample a frame. A Kalman filter
// on frequency and drift steers it, so it follows an aircraft's Doppler shift and coasts through a fade.
type carrier struct {
	hz, driftHzPerS float64
	// locked says that the line is within the passband of the level and slope filters.
	locked bool
	// variance holds the Kalman covariance: the variance of hz, its covariance with the drift, and the variance of the
	// drift.
	variance [3]float64
	// mixedHz is the mixing frequency that was used in each of the latest two slices.
	mixedHz [2]float64
	phase   float64
	// series holds the mixed samples. The first fresh of them are left over from the last close-in spectrum.
	series []complex64
	fresh  int
	// levelCN0Hz is the recent strength in the filter.
	levelCN0Hz float64
	// acquireAt is the slice in which to search for the line again, while it is not locked.
	acquireAt int64
	// lost counts the slices in which the line's bins had power but the filter did not.
	lost int
}

// reading is the output of both filters, in shares of full scale.
type reading struct {
	level, slope complex64
	// power is that of everything within about 600 Hz.
	power float32
}

// Stability describes the frequency stability of a line.
type Stability struct {
	// Drift is the line's drift in Hz a second over the last half second or less, and DriftHzPerS is its magnitude.
	DriftHzPerS, Drift float64
	// EarlyDrift is Drift for the equally long interval before that.
	EarlyDrift float64
	// FastestHzPerS is the fastest drift that has ever held its direction through both intervals. It remembers a clock
	// that drifted while warming up and has since settled.
	FastestHzPerS float64
	// course holds its latest frequencies, a slice apart.
	course [64]float32
	// Slips counts the losses of lock while the line was on air.
	Slips int
	// lowHz and highHz bound where it has been since it settled.
	lowHz, highHz float64
	// errors is the weighted sum of squared frequency errors, less what noise explains. weights is the sum of the
	// weights.
	errors, weights float64
	// coherentCN0Hz and totalCN0Hz sum its strength in the filter and in its bins.
	coherentCN0Hz, totalCN0Hz float64
	// firstHz is its frequency just after key-up, and settledHz its frequency a quarter of a second later.
	firstHz, settledHz float64
	slices             int64
	// jumpsHz is the total change of frequency across breaks in the samples, which must not count as drift. rejoining
	// counts down the slices in which the carrier may lock again after a break.
	jumpsHz, lastHz float64
	rejoining       int
}

// JitterHz is the rms deviation of the frequency from the Kalman filter's prediction.
func (s *Stability) JitterHz() float64 { return math.Sqrt(max(s.errors, 0) / max(s.weights, 1e-9)) }

// WanderHz is the range of the frequency since it settled.
func (s *Stability) WanderHz() float64 { return s.highHz - s.lowHz }

// SettlingHz is how far it moved in its first quarter of a second.
func (s *Stability) SettlingHz() float64 { return math.Abs(s.settledHz - s.firstHz) }

// Coherence is the share of its power that lies within about 20 Hz of the carrier.
func (s *Stability) Coherence() float64 { return s.coherentCN0Hz / max(s.totalCN0Hz, leastCN0Hz) }

// rejoinSlices is the time that a carrier takes to lock again after a break.
const rejoinSlices = 5

func (s *Stability) note(hz, sliceS float64, locked bool) {
	const settleSlices, longestSlices = 12, 24
	if s.rejoining > 0 && s.slices > 0 {
		if s.rejoining--; !locked && s.rejoining > 0 {
			return
		}
		s.jumpsHz, s.rejoining = hz-s.lastHz, 0
	}
	hz -= s.jumpsHz
	s.lastHz = hz
	if s.slices++; s.slices <= 2 {
		s.firstHz = hz
	}
	const kept = int64(len(s.course))
	ago := func(slices int64) float64 { return float64(s.course[(s.slices-slices)%kept]) }
	s.course[s.slices%kept] = float32(hz - s.firstHz)
	if n := min((s.slices-2)/2, longestSlices); n > 0 {
		s.Drift, s.EarlyDrift = (ago(0)-ago(n))/(float64(n)*sliceS), (ago(n)-ago(2*n))/(float64(n)*sliceS)
		if s.DriftHzPerS = math.Abs(s.Drift); n >= settleSlices && s.Drift*s.EarlyDrift > 0 {
			s.FastestHzPerS = max(s.FastestHzPerS, min(s.DriftHzPerS, math.Abs(s.EarlyDrift)))
		}
	}
	if s.slices <= settleSlices {
		s.settledHz, s.lowHz, s.highHz = hz, hz, hz
	}
	s.lowHz, s.highHz = min(s.lowHz, hz), max(s.highHz, hz)
}

func (m *Meter) newCarrier(s *Signal, tone Tone) *carrier {
	c := &carrier{}
	if last := len(m.spare) - 1; last >= 0 {
		c, m.spare = m.spare[last], m.spare[:last]
	} else {
		c.series = make([]complex64, 0, longPoints+3*m.gram.Frames)
	}
	*c = carrier{series: c.series[:0], hz: s.Hz, levelCN0Hz: s.RecentCN0Hz, acquireAt: m.gram.Now + 1}
	m.lock(s, c, tone)
	return c
}

// lock tunes the loop to a tone, if that is significant and holds enough of the signal's power.
func (m *Meter) lock(s *Signal, c *carrier, tone Tone) {
	// An aircraft's Doppler shift moves by 10 Hz a second, and a transmitter settles faster at key-up.
	const leastShare, errorHz, driftHzPerS = 0.15, 6, 60
	if c.locked = tone.significant() && tone.CN0Hz > leastShare*s.RecentCN0Hz; c.locked {
		c.hz, c.driftHzPerS, c.levelCN0Hz, c.lost = tone.Hz, 0, tone.CN0Hz, 0
		c.variance = [3]float64{errorHz * errorHz, 0, driftHzPerS * driftHzPerS}
		c.restart()
		s.Hz = tone.Hz
		m.center(s)
	}
}

func (c *carrier) restart() { c.series, c.fresh = c.series[:0], 0 }

// center puts a locked line's bins on its carrier.
func (m *Meter) center(s *Signal) {
	s.middle = max(m.search.Watched.Lo, min(m.gram.Nearest(s.Hz), m.search.Watched.Hi))
	s.Bins = bins{Lo: s.middle, Hi: s.middle}
}

// mix mixes one slice of the line down to zero frequency, starting at the frame first, and appends it to the series.
func (m *Meter) mix(c *carrier, first int64) {
	g := m.gram
	hz := c.hz + 1.5*c.driftHzPerS*g.SliceS
	if len(c.series) == 0 {
		c.mixedHz[1] = hz
	}
	c.mixedHz = [2]float64{c.mixedHz[1], hz}
	// Three bins, interpolated, give what a bin centred on the line would.
	bin := g.Nearest(hz)
	d := g.Bin(hz) - float64(bin)
	weights := [3]float64{d * (d - 1) / 2, 1 - d*d, d * (d + 1) / 2}
	// This polynomial is within 0.1% of the interpolator's gain for every d.
	gain := (1 - 0.39*d*d + 0.5*d*d*d*d) * float64(g.Bins) / 2 * float64(1-bin&1*2)
	below, peak, above := m.columns[0][:g.Frames], m.columns[1][:g.Frames], m.columns[2][:g.Frames]
	m.Recent.Read(below, bin-1, first)
	m.Recent.Read(peak, bin, first)
	m.Recent.Read(above, bin+1, first)
	// Neighbouring bins have opposite signs.
	wb, wp, wa := float32(-weights[0]/gain), float32(weights[1]/gain), float32(-weights[2]/gain)
	advance := -math.Pi * hz / g.BinHz
	turn, step := complex64(cmplx.Rect(1, c.phase)), complex64(cmplx.Rect(1, advance))
	for f := range peak {
		c.series = append(c.series, dsp.Times(dsp.Scaled(below[f], wb)+dsp.Scaled(peak[f], wp)+dsp.Scaled(above[f], wa), turn))
		turn = dsp.Times(turn, step)
	}
	c.phase = dsp.Wrap(c.phase+advance*float64(g.Frames), 2*math.Pi)
}

// read applies both filters to two slices of the series, ending ago samples before its end.
func (m *Meter) read(c *carrier, ago int) (r reading, ok bool) {
	from := len(c.series) - ago - len(m.level)
	if from < 0 {
		return r, false
	}
	slope := m.slope[:len(m.level)]
	kept := float32(1)
	for i, z := range c.series[from:][:len(m.level)] {
		if z == 0 {
			// The impulse blanker removed this frame.
			kept -= m.level[i]
		}
		r.power += dsp.Power32(z) * m.level[i]
		r.level += dsp.Scaled(z, m.level[i])
		r.slope += dsp.Scaled(z, slope[i])
	}
	r.level, r.power = dsp.Scaled(r.level, 1/max(kept, 0.5)), r.power/max(kept, 0.5)
	return r, true
}

// predict is the Kalman filter's prediction step, over one slice.
func (c *carrier) predict(sliceS float64) {
	// In a second, the frequency may walk by about 5 Hz and the drift by about 30 Hz a second.
	const walk, driftWalk = 25, 900
	v := &c.variance
	c.hz += c.driftHzPerS * sliceS
	*v = [3]float64{v[0] + sliceS*(2*v[1]+sliceS*v[2]+walk), v[1] + sliceS*v[2], v[2] + sliceS*driftWalk}
}

// steer is the Kalman filter's update step. powerCN0Hz is the reading's strength, and noiseHz the noise in the filter
// on the same scale.
func (m *Meter) steer(s *Signal, r reading, powerCN0Hz, noiseHz float64) {
	// In a fade the phase swings, so the reading is trusted less. Even outside one, multipath moves the frequency by
	// pathHz.
	const reachHz, pathHz = 45, 3
	c, v := s.carrier, &s.carrier.variance
	offHz := float64(imag(dsp.Times(r.slope, dsp.Conj(r.level)))/dsp.Power32(r.level)) * m.slopeHz
	errorHz := (c.mixedHz[0]+c.mixedHz[1])/2 + max(-reachHz, min(offHz, reachHz)) - c.hz
	fade := max(1, c.levelCN0Hz/powerCN0Hz)
	noise := m.slopeHz * m.slopeHz * noiseHz / powerCN0Hz / 2
	total := v[0] + 2*noise + pathHz*pathHz*fade*fade
	hzGain, driftGain := v[0]/total, v[1]/total
	c.hz, c.driftHzPerS = c.hz+hzGain*errorHz, c.driftHzPerS+driftGain*errorHz
	*v = [3]float64{v[0] * (1 - hzGain), v[1] * (1 - hzGain), v[2] - driftGain*v[1]}

	steady, weight := &s.Stability, 1/(noise+pathHz*pathHz*fade*fade)
	steady.errors, steady.weights = steady.errors+weight*(errorHz*errorHz-noise), steady.weights+weight
}

// reacquire searches for an unlocked line with a zoom FFT and, if it locks, refills its series from the recent frames.
func (m *Meter) reacquire(s *Signal) {
	const everySlices = 4
	g, c := m.gram, s.carrier
	c.acquireAt = g.Now + everySlices
	z, ok := m.zoom(s.middle, m.frameAt(max(s.StartAt, s.presence.returnAt)), m.Recent.Next)
	if !ok {
		return
	}
	m.maskKnown(z, s)
	if m.lock(s, c, z.strongest(s.Hz-g.BinHz, s.Hz+g.BinHz, m.flank(s, g.Now))); c.locked {
		s.presence.forgetReadings()
		for first := max(m.Recent.Oldest, m.Recent.Next-2*int64(g.Frames)); first < m.Recent.Next; first += int64(g.Frames) {
			m.mix(c, first)
		}
	}
}
