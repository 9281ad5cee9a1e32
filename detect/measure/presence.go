package measure

import (
	"cmp"
	"math"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// A hangover is how long a signal may be missing before it has ended.
const (
	// fadeHangoverS keeps a call open through a fade. Two rays that beat at 0.3 Hz hide one of 34 dB-Hz for up to 0.5 s.
	fadeHangoverS = 0.7
	// dropHangoverS applies after an abrupt drop, which a wing's shadow makes for up to 0.2 s.
	dropHangoverS = 0.26
	// burstHangoverS applies to data bursts, which neither fade nor pause.
	burstHangoverS = 0.04
	// visitHangoverS applies at the ends of a visit, since seconds pass unseen there.
	visitHangoverS = 0.06
	// pauseHangoverS applies to what sleeps. It bridges a pause in a broadcast's programme.
	pauseHangoverS = 1.2
	// flickerHangoverS applies to a faint spur, which sinks into the noise for seconds at a time.
	flickerHangoverS = 12
)

// sureOdds is the log-likelihood ratio at which a signal has gone, or has come back.
const sureOdds = 10

// intruderRatio times a dormant line's power in its bins is another signal's doing.
const intruderRatio = 1.7

// cutOffShare of its mean strength is more than a signal has just before a slow fade hides it.
const cutOffShare = 0.6

// fadeRange is the deepest fade that is told from an end, 25 dB.
const fadeRange = 300

// presence tests whether a signal is still there.
type presence struct {
	// gone and back are CUSUM tests for its end and for its return.
	gone, back float64
	// readings are a carrier's latest powers over the noise in its filters, half a slice apart.
	// narrow is the same for the level filter alone, which has half the noise.
	readings, narrow [32]float32
	count            int64
	// low counts the readings since it fell abruptly, which was at fellAt.
	low    int64
	fellAt float64
	// rising counts the readings that have shown it since it was missing.
	rising int
	// fellDensity is the noise density before that.
	fellDensity float64
	// It was last missing in the slice missedAt, having been heard up to leftAt.
	missedAt int64
	leftAt   float64
	// cutOff says that it was at its full strength just before it went missing.
	cutOff bool
	// returnAt is when it was last heard again after a break.
	returnAt float64
	// usualHz is its strength before the latest slice, and overrun says that this slice held far more.
	usualHz float64
	overrun bool
	// previous is its excess in the slice before.
	previous float64
}

func (p *presence) ago(n int64) float64 {
	return float64(p.readings[max(p.count-1-n, 0)%int64(len(p.readings))])
}

func (p *presence) forgetReadings() { p.count, p.low = 0, 0 }

// weigh adds the log-odds of one measurement, and reports whether the signal is present.
func (p *presence) weigh(odds float64) bool {
	odds = max(-2*sureOdds, min(odds, 2*sureOdds))
	p.gone, p.back = max(0, p.gone-odds), max(0, p.back+odds)
	if p.gone == 0 || p.back > sureOdds {
		p.gone, p.back = 0, 0
		return true
	}
	return false
}

// follow advances an awake signal by one slice. framed says that its complex frames are held.
func (m *Meter) follow(s *Signal, slice int64, framed bool) {
	g, c := m.gram, s.carrier
	if s.Gone {
		return
	}
	if c != nil && g.Row(slice).AfterBreak && float64(slice) > s.StartAt {
		c.locked, c.acquireAt, s.presence.returnAt = false, slice+2, float64(slice)
		s.Steadiness.rejoining = rejoinSlices
	}
	if s.Line && m.overrun(s, slice) {
		return
	}
	m.sum(s, slice)
	if c != nil && c.locked && framed {
		m.followCarrier(s, slice)
	} else {
		m.followPower(s, slice)
		if c != nil && slice == g.Now && slice >= c.acquireAt && !s.Missing {
			m.reacquire(s)
		}
	}
	if s.Line && !s.Missing && framed {
		s.Steadiness.note(s.Hz, g.SliceS, s.Locked())
	}
	m.checkEnd(s, slice)
}

// overrun ends a line if a far stronger carrier has come up in its own bins, and reports whether the slice must be left out.
func (m *Meter) overrun(s *Signal, slice int64) bool {
	const (
		// The level of a line that is younger than settledSlices is not yet known.
		settledSlices, sharpRatio = search.SettleSlices, 10
		// Two rays add to no more than twice their mean power, so what follows a gap at replyRatio is another station.
		replyRatio, riseSlices = 6, 3
	)
	p := &s.presence
	if s.Missing && float64(slice) > s.EndAt+2 {
		p.missedAt, p.leftAt = slice, s.EndAt
	}
	// With no gap, the two are heard together up to RivalRange.
	ratio, endAt := float64(RivalRange), min(s.EndAt, float64(slice-1))
	if p.missedAt > 0 && slice < p.missedAt+riseSlices {
		ratio, endAt = replyRatio, p.leftAt
	}
	if float64(slice) < s.StartAt+settledSlices || p.usualHz == 0 || m.wholeHz(s, slice) < ratio*p.usualHz+sharpRatio*m.flank(s, slice)*m.gram.BinHz+m.baseHz(s) {
		p.usualHz, p.overrun = max(s.LevelHz, s.CN0Hz(), s.FoundHz), false
		return false
	}
	// One slice may be a spark or a sweep.
	if !p.overrun {
		p.overrun = true
		return p.missedAt == slice
	}
	s.Missing, s.Gone = true, true
	m.endAt(s, endAt)
	// What follows its end is the other carrier, so there is no tail to measure.
	s.Edges.Fall = m.fall(s)
	return true
}

// wholeHz returns the strength in all of a signal's bins in one slice.
func (m *Meter) wholeHz(s *Signal, slice int64) float64 {
	in := s.Bins
	if s.Line {
		in = spectrogram.Around(s.middle, 1)
	}
	return m.excess(s, spectrogram.Around(slice, 0), in) * float64(in.Len()) * m.gram.BinHz
}

// staleZoomS is twice the longest time between a sleeping line's zooms.
const staleZoomS = 1

// strengthHz is wholeHz, unless only a line's filter parts it from what else is in its bins.
func (m *Meter) strengthHz(s *Signal, slice int64) float64 {
	if c := s.carrier; c != nil && c.locked && (s.Crowded() || max(s.base[0], s.base[4]) > 2 || m.search.ShadeAt(s.middle) > 2) {
		return c.levelHz
	}
	if w := &s.watch; s.carrier == nil && w.locked && w.toneHz > 0 && s.EndS < w.zoomedS+staleZoomS {
		return w.toneHz
	}
	return m.wholeHz(s, slice)
}

// sum adds a slice to a signal's pending sums.
func (m *Meter) sum(s *Signal, slice int64) {
	cn0Hz := m.strengthHz(s, slice)
	if s.Dormant() {
		// A call that has come up on it must not be taken for its own growth.
		cn0Hz = min(cn0Hz, intruderRatio*s.LevelHz+faintHz)
	}
	s.pending.add(sums{1, cn0Hz, cn0Hz * cn0Hz, m.gram.Floor.Density(s.Bins.Lo), s.Hz})
}

// Crowded reports whether a line was found on a background that rivals it.
func (s *Signal) Crowded() bool {
	return float64(max(s.base[1], s.base[2], s.base[3]))-1 > s.Found.Density/3+0.1
}

// confirm takes a signal as present up to a time.
func (m *Meter) confirm(s *Signal, at float64) {
	const levelSlices = 16
	s.Partial = s.Partial || m.gram.TouchesAbsence(slices{Lo: int64(math.Ceil(s.EndAt)), Hi: int64(math.Ceil(at)) - 1})
	if p := s.pending; p.slices > 0 {
		s.seen.add(p)
		memory := levelSlices * max(1, min(faintHz/s.LevelHz, 4))
		s.LevelHz = max(leastCN0Hz, s.LevelHz+(p.cn0Hz/p.slices-s.LevelHz)*min(1, p.slices/memory))
	}
	s.pending, s.Missing = sums{}, false
	m.endAt(s, max(s.EndAt, at))
}

func (m *Meter) endAt(s *Signal, at float64) {
	// The very end of a slice belongs to that slice, not to the next after a break.
	const inside = 1e-6
	s.EndAt = max(at, s.StartAt)
	s.EndS = max(s.StartS, m.gram.TimeS(s.EndAt-inside))
}

// followPower tests one slice's power for a signal's presence.
func (m *Meter) followPower(s *Signal, slice int64) {
	const significantSigmas, leastSigmas, regionRange, mostSlope = 3, 0.3, 30, 6
	g, p := m.gram, &s.presence
	x, spread := m.excess(s, spectrogram.Around(slice, 0), s.Bins), g.Spread(s.Bins)
	level, depth := s.LevelHz/g.BinHz/float64(s.Bins.Len()), float64(regionRange)
	clearance := float64(search.LeastContrast-1) / 2
	if !s.Line && s.Dormant() {
		x, level = m.search.Breadth(slice, s.Bins), min(level, 4)
	} else if !s.Line && m.search.Airband(s.Hz) {
		// A restless line within it must not keep it open.
		x = min(x, 2*m.search.Breadth(slice, s.Bins))
	} else if s.Line {
		flank := m.flank(s, slice)
		base := float64(max(s.base[2], 1))
		level = min(level, s.LevelHz/g.BinHz/dsp.HannNoiseBins)
		x, spread, depth = x-flank+1, spread*flank*math.Sqrt(2*base-1), fadeRange
		clearance = significantSigmas*spread + (base-1)/3
	}
	threshold := max(min(level/2, max(clearance, level/depth)), leastSigmas*spread)
	if s.Line && m.mayHaveMoved(s, slice, x > threshold, x > level/3) {
		m.followCentroid(s, slice)
		x = max(x, m.excess(s, spectrogram.Around(slice, 0), s.Bins)-m.flank(s, slice)+1)
	}
	if p.weigh(min(2*threshold/spread, mostSlope) * (x - threshold) / spread) {
		part := 1.0
		if p.previous > 10*spread && !s.Missing {
			// A strong signal ends part of the way through a slice.
			part = min(1, max(x, 0)/p.previous)
		}
		m.confirm(s, float64(slice)+part)
		if c := s.carrier; c != nil && !c.locked && float64(slice) > p.returnAt+2 {
			// It has had time to lock, so its power is not coherent.
			s.Steadiness.wholeHz += m.wholeHz(s, slice)
		}
	} else {
		s.Missing = true
	}
	p.previous = x
}

// mayHaveMoved reports whether the power around a line in a slice says where that line is.
func (m *Meter) mayHaveMoved(s *Signal, slice int64, present, inPlace bool) bool {
	around := spectrogram.Around(s.middle, 2)
	cn0Hz := m.excess(s, spectrogram.Around(slice, 0), around) * float64(around.Len()) * m.gram.BinHz
	switch {
	case m.flank(s, slice)*m.gram.BinHz > s.LevelHz/4+2*m.gram.BinHz:
		return false
	case s.Dormant() && (cn0Hz > intruderRatio*s.LevelHz+2*faintHz || s.watch.locked && (inPlace || s.LevelHz < faintHz)):
		return false
	case s.LevelHz < faintHz:
		return true
	}
	return present || cn0Hz > s.LevelHz/3
}

// followCentroid keeps a line that is not locked on its power, as that moves.
func (m *Meter) followCentroid(s *Signal, slice int64) {
	const strongGain, weakGain, moveRatio, pairRatio = 0.5, 1.0 / 48, 1.25, 0.6
	g, p := m.gram, &s.profile
	gain := min(strongGain, max(weakGain, s.LevelHz/g.BinHz/16))
	for i := range p {
		p[i] += gain * (m.excess(s, spectrogram.Around(slice, 0), spectrogram.Around(s.middle+i-2, 0)) - p[i])
	}
	if max(p[3], p[4]) > moveRatio*p[2] && p[3]+p[4] > p[1]+p[0] && m.mayMove(s, 1) {
		s.middle, *p = s.middle+1, [5]float64{p[1], p[2], p[3], p[4], 0}
	} else if max(p[1], p[0]) > moveRatio*p[2] && m.mayMove(s, -1) {
		s.middle, *p = s.middle-1, [5]float64{0, p[0], p[1], p[2], p[3]}
	}
	// A frequency that was measured finely is better than this, until the line has plainly left it.
	hz := g.Hz(float64(s.middle) + dsp.HannPeak(p[1], p[2], p[3]))
	if s.carrier != nil && s.Steadiness.Slips > 0 || s.carrier == nil && !s.watch.locked || math.Abs(hz-s.Hz) > g.BinHz/2 {
		s.Hz, s.watch.locked = hz, false
	}
	s.Bins = bins{Lo: s.middle, Hi: s.middle}
	if p[3] > pairRatio*p[2] && p[3] > p[1] {
		s.Bins.Hi++
	} else if p[1] > pairRatio*p[2] {
		s.Bins.Lo--
	}
}

// mayMove reports whether a line may step a bin up or down: not out of the span, nor towards another line.
func (m *Meter) mayMove(s *Signal, direction int) bool {
	g := m.gram
	for _, other := range m.Near(g.Hz(float64(s.middle+2*direction)), 1.5*g.BinHz) {
		if other != s && other.Line && !other.Missing && other.LevelHz > s.LevelHz {
			return false
		}
	}
	return m.search.Watched.Has(s.middle + direction)
}

// followCarrier tests one slice for a locked line's presence, in two readings, and steers its filter.
func (m *Meter) followCarrier(s *Signal, slice int64) {
	g, c := m.gram, s.carrier
	m.mix(c, m.Recent.Next-(g.Now-slice+1)*int64(g.Frames))
	c.predict(g.SliceS)
	density, noiseHz := g.Floor.Density(s.middle), m.filterHz*m.flank(s, slice)
	if math.Abs(s.Hz) < m.filterHz {
		// On the very centre, the receiver's flicker noise lies within the filter.
		noiseHz = max(noiseHz, float64(s.base[2]-1)*g.BinHz*dsp.HannNoiseBins)
	}
	// An older line cannot be seen under this one, so it is taken to stay.
	s.UnderHz = max(s.UnderHz, m.underHz(s))
	for half := range 2 {
		r, ok := m.read(c, (1-half)*g.Frames/2)
		if !ok {
			m.confirm(s, float64(slice))
			continue
		}
		levelHz, slopeHz := float64(dsp.Power32(r.level))/density, float64(dsp.Power32(r.slope))/density
		if restHz := float64(r.power)/density - levelHz - slopeHz; s.Missing && restHz > s.LevelHz/4 {
			// What has come up is on another frequency, and only its sidebands reach the filter.
			if levelHz+slopeHz < restHz/4 {
				levelHz, slopeHz = min(levelHz, noiseHz), min(slopeHz, noiseHz)
			}
		}
		if m.weighReading(s, float64(slice)+float64(half-1)/2, levelHz, slopeHz, noiseHz); s.Gone {
			return
		}
		if half == 1 && !s.Missing && s.presence.low == 0 && levelHz > 2*noiseHz {
			m.steer(s, r, levelHz, noiseHz)
		}
		if half == 1 && !s.Missing {
			s.Steadiness.coherentHz += levelHz - noiseHz
			s.Steadiness.wholeHz += m.strengthHz(s, slice)
		}
	}
	s.Hz = c.hz
	m.center(s)
	m.checkSlip(s, slice)
	m.lookCloseIn(s, false)
}

// underHz returns what older lines leak into a line's filter.
func (m *Meter) underHz(s *Signal) (sum float64) {
	// The slope filter reaches out to 1.7 times the bandwidth, and its sidelobes are 20 dB down.
	const lobes, farLobes, sidelobe = 1.7, 6, 0.01
	for _, other := range m.Near(s.Hz, farLobes*m.filterHz) {
		if other.Line && other.ID < s.ID && !other.Missing && other.Dormant() {
			apart := max(0, math.Abs(other.Hz-s.Hz)-m.slackHz(other)/4) / (lobes * m.filterHz)
			if apart < 1 {
				sum += other.LevelHz
			} else {
				sum += other.LevelHz * sidelobe / math.Pow(apart, 6)
			}
		}
	}
	return sum
}

// baseHz returns the strength of whatever lay in a line's bins before it came.
func (m *Meter) baseHz(s *Signal) float64 {
	// A background of noise alone is learned to within usualError.
	const usualError = 0.1
	return max(0, float64(max(s.base[1], s.base[2], s.base[3]))-1-usualError) * m.gram.BinHz * dsp.HannNoiseBins
}

// weighReading takes the powers in both filters at a time.
func (m *Meter) weighReading(s *Signal, at, levelHz, slopeHz, noiseHz float64) {
	const (
		// Above wideRatio the slope filter is added in. It keeps a carrier whose phase turns over in a null.
		wideRatio = 15
		// Noise passes clearRatio in one reading of twenty.
		clearRatio = 4
		// Readings overlap, so each is worth this share of its log-odds.
		worth = 0.3
		// A line on a busy background cannot be followed into a fade of more than this, 11 dB.
		crowdedRange = 12
		// What lay in its bins before may have drifted into the filter, with up to baseRatio times the power that showed.
		baseRatio     = 2.5
		levelReadings = 24
	)
	c, p := s.carrier, &s.presence
	own := c.levelHz / noiseHz
	under := max(s.UnderHz/noiseHz, min(baseRatio*m.baseHz(s)/noiseHz, own/(1.6*crowdedRange)))
	x := levelHz/noiseHz - 1
	if own > wideRatio {
		x += slopeHz/noiseHz - 1
	}
	p.fellDensity = cmp.Or(p.fellDensity, m.gram.Floor.Density(s.middle))
	latest := p.count % int64(len(p.readings))
	p.readings[latest], p.narrow[latest] = float32(x), float32(levelHz/noiseHz-1)
	p.count++
	threshold := max(min(own/2.5, max(clearRatio, own/fadeRange)), 1)
	if s.Crowded() {
		threshold = max(threshold, own/crowdedRange)
	}
	threshold = max(threshold, min(1.6*under+3*math.Sqrt(under), 0.8*own))
	if m.checkGap(s, at, own, under, s.UnderHz/noiseHz); s.Gone {
		return
	}
	if !p.weigh(worth * (x - threshold)) {
		if !s.Missing && p.low > 0 {
			m.endAt(s, p.fellAt)
		}
		s.Missing, p.rising = true, 0
		return
	}
	// What rises out of a gap may be the next key-up, which takes risingReadings to pass through the filter.
	const risingReadings = 3
	if p.rising++; s.Missing && p.low > 0 && p.rising < risingReadings {
		return
	}
	if m.confirm(s, at); p.low >= int64(len(p.readings)) {
		m.stayLow(s, max(levelHz-noiseHz, leastCN0Hz))
		return
	}
	if p.low == 0 {
		p.fellDensity += (m.gram.Floor.Density(s.middle) - p.fellDensity) / levelReadings
		c.levelHz += (max(levelHz-noiseHz, 0) - c.levelHz) / (levelReadings * max(1, wideRatio/max(own, 5)))
	}
}

// stayLow settles a carrier that fell abruptly and has not come back, yet is still heard at levelHz.
func (m *Meter) stayLow(s *Signal, levelHz float64) {
	// A step of the noise, or a strong signal that has come up, accounts for the fall. So does the end of a stronger carrier on top of it.
	const stepRatio, togetherSlices, ownShare = 1.5, 4, 0.2
	p, other := &s.presence, m.strongest
	step := m.gram.Floor.Density(s.middle) / p.fellDensity
	if (other != nil && other != s && math.Abs(other.StartAt-p.fellAt) > togetherSlices || other == nil && s.Crowded() || levelHz < 4*m.baseHz(s)) &&
		max(step, 1/step) < stepRatio && levelHz < ownShare*s.FoundHz {
		// What is left is a spur, or something that the strong signal makes.
		m.endAt(s, p.fellAt)
		s.Missing, s.Gone = true, true
	}
	p.low, s.carrier.levelHz = 0, levelHz
}

// checkGap looks for a key-down that is followed by nothing at all. That ends a
// call even if another comes at once, where a fade or a shadow does not. The powers are
// over the noise: its own, and what may lie and what is known to lie in its filter.
func (m *Meter) checkGap(s *Signal, at, own, under, surelyUnder float64) {
	const (
		// A reading is low from 11 dB under the level.
		lowRange = 12
		// A key-down passes through the filter in three readings. A fade is already falling before those.
		flatShare, leastShare = 0.55, 0.15
		// From these ratios, 41 and 52 dB-Hz, a gap is told from a dip of 20 dB: when it is over, and at once.
		gapRatio, plainRatio = 340, 4300
		// Noise passes emptyRatio in one reading of a hundred.
		emptyRatio = 5
		// A gap of 60 ms gives at least shortestGap low readings.
		shortestGap, edgeReadings = 4, 2
	)
	p := &s.presence
	// An older line that is under faintShare of the carrier is what an empty gap holds.
	const faintShare = 0.01
	left := min(surelyUnder, faintShare*own)
	left = 2*left + 3*math.Sqrt(left)
	if x := p.ago(0); x < own/lowRange+2*under {
		if p.low > 0 {
			p.low++
		} else if before := p.ago(3); p.count > 3 && p.ago(1) >= own/lowRange+2*under && before > flatShare*p.ago(6) && before > leastShare*own && own > 4*lowRange {
			// The filter gives half the amplitude at the very edge.
			back := int64(1)
			for back < 3 && p.ago(back) < before/4 {
				back++
			}
			high, low := math.Sqrt(max(p.ago(back), 0)), math.Sqrt(max(p.ago(back-1), 0))
			p.low, p.fellAt = 1, at-(float64(back)-max(0, min((high-math.Sqrt(before)/2)/max(high-low, 1e-9), 1)))/2
		}
		if p.low > 0 && p.low <= shortestGap+edgeReadings && own > plainRatio && x < max(emptyRatio, own/(3*fadeRange)) && !s.Crowded() {
			m.endAt(s, p.fellAt)
			s.Missing, s.Gone = true, true
		}
		return
	}
	gap := p.low
	if p.low = 0; gap < shortestGap || gap >= int64(len(p.readings)) || own < gapRatio || s.UnderHz > 2*faintShare*s.carrier.levelHz {
		return
	}
	least, sum, inner := math.Inf(1), 0.0, float64(gap-2*edgeReadings)
	for n := int64(1); n <= gap; n++ {
		if least = min(least, p.ago(n)); n > edgeReadings && n <= gap-edgeReadings {
			sum += float64(p.narrow[(p.count-1-n)%int64(len(p.narrow))])
		}
	}
	if limit := own / fadeRange; inner < shortestGap && least < max(emptyRatio, limit)+left || inner >= shortestGap && sum/inner < max(2+emptyRatio/inner, limit)+left {
		m.endAt(s, p.fellAt)
		s.Missing, s.Gone = true, true
	}
}

// checkSlip unlocks a line whose power has stayed in its bins and left its filter.
func (m *Meter) checkSlip(s *Signal, slice int64) {
	const keptShare, significantSigmas, slipSlices = 0.25, 4, 2
	// A carrier that has held its frequency for heldSlices, 0.8 s, does not jump. What is left in its bins is another.
	const heldSlices, heldJitterHz = 40, 10
	g, c, p := m.gram, s.carrier, &s.presence
	if held := &s.Steadiness; !s.Missing || s.Crowded() || held.Slips == 0 && held.slices > heldSlices && held.JitterHz() < heldJitterHz {
		c.lost = 0
		return
	}
	// It must never have dipped, or this is a reply on another frequency.
	around := spectrogram.Around(s.middle, 2)
	least := max(keptShare*s.LevelHz/g.BinHz/float64(around.Len()), significantSigmas*g.Spread(around)) + m.flank(s, slice) - 1
	for t := max(int64(s.EndAt)-1, int64(s.StartAt)+1, g.Oldest()); t <= slice; t++ {
		if m.excess(s, spectrogram.Around(t, 0), around) < least {
			return
		}
	}
	if c.lost++; c.lost >= slipSlices {
		c.locked, c.acquireAt, p.returnAt, p.gone, p.low = false, slice+1, s.EndAt, 0, 0
		s.Steadiness.Slips++
		for i := range s.profile {
			s.profile[i] = m.excess(s, spectrogram.Around(slice, 0), spectrogram.Around(s.middle+i-2, 0))
		}
		m.confirm(s, float64(slice+1))
	}
}

// checkEnd ends a signal that has been missing for its hangover.
func (m *Meter) checkEnd(s *Signal, slice int64) {
	g, p := m.gram, &s.presence
	if s.Line && !m.search.Watched.Widen(2).Has(g.Nearest(s.Hz)) {
		// It has drifted out of the span.
		s.Missing, s.Gone = true, true
	}
	if s.Missing && !s.Gone {
		if float64(slice) < s.EndAt+4 {
			p.cutOff = s.Line && !s.Dormant() && m.fall(s) > cutOffShare
		}
		// Clipping may only have drowned it, for as long as a strong call usually lasts.
		const longestDrownedS = 5
		drowned := s.LevelHz < g.Row(slice).ClippedHz*drownedShare && (float64(slice+1)-s.EndAt)*g.SliceS < longestDrownedS
		s.Gone = !drowned && (float64(slice+1)-s.EndAt)*g.SliceS >= m.hangoverS(s, slice) && p.gone > sureOdds && p.back < sureOdds/5
	}
	if s.Gone {
		m.measureEnd(s)
	}
}

// drownedShare of a signal that clips is about the level of the noise that the clipping makes.
const drownedShare = 1e-5

func (m *Meter) hangoverS(s *Signal, slice int64) float64 {
	switch g := m.gram; {
	case s.Dormant() && s.Line && s.LevelHz < faintHz && s.DurationS() > flickerHangoverS/4:
		return flickerHangoverS
	case s.Dormant() && (s.Found.Wide() || !s.Found.Keyed):
		return pauseHangoverS
	case s.LevelHz < faintHz:
		return fadeHangoverS
	case g.TouchesAbsence(slices{Lo: int64(s.EndAt), Hi: slice}):
		return visitHangoverS
	case !s.Line && !s.Dormant():
		return burstHangoverS
	case !s.Locked() && !s.Dormant():
		// Only its power says that what comes back is the same, so no gap is bridged that is longer than it has lasted.
		return max(burstHangoverS, min(s.DurationS(), dropHangoverS))
	case s.presence.low > 0 || s.presence.cutOff || s.Dormant():
		return dropHangoverS
	}
	return fadeHangoverS
}

// Leave says that the radio is tuning elsewhere. It ends what is already missing, and uses up the frames.
func (m *Meter) Leave() {
	for _, s := range m.Signals {
		if s.Gone {
			continue
		}
		if !s.Dormant() && s.Missing && s.LevelHz > faintHz && (float64(m.gram.Now+1)-s.EndAt)*m.gram.SliceS >= visitHangoverS {
			s.Gone = true
			m.measureEnd(s)
		}
		m.Finish(s)
	}
}

// Finish measures what is left of a signal's frames, since no more will follow them.
func (m *Meter) Finish(s *Signal) {
	if s.Attention == Asleep || m.Recent == nil {
		return
	}
	if !s.Missing && !s.Dormant() {
		// The filters lag a slice behind the samples.
		m.confirm(s, float64(m.gram.Now+1))
	}
	if s.Attention != Occasional {
		m.look(s)
	}
	if s.carrier != nil && s.carrier.locked && !s.Missing {
		m.lookCloseIn(s, true)
	}
}

// End ends a signal that is missing, without waiting for its hangover.
func (m *Meter) End(s *Signal) {
	s.Gone = true
	m.measureEnd(s)
}
