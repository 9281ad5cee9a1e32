package measure

import (
	"math"

	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// RivalRange is the most by which two carriers may differ for one to block the other: 20 dB, and 2 for the error of a short look.
const RivalRange = 160

// RivalReachHz is the furthest at which a second carrier's whistle is in the audio.
const RivalReachHz = 3100

// echoReachHz is the furthest that an echo can lie from the direct ray: twice the Doppler shift at 250 m/s.
const echoReachHz = 220

// Rival is a second carrier. Its zero value is none.
type Rival struct {
	// ApartHz is its distance above the first, and Share its power over the first's.
	ApartHz, Share float64
}

// hearRival looks for a line that lasts through a look and has no twin across the carrier, as a sideband has.
func (m *Meter) hearRival(s *Signal, l *look) {
	const leastSegments, overTwin, overValley, overNoise, lastingShare, sameHz = 3, 4, 3, 8, 0.2, 50
	a := &s.Modulation
	if l.count < leastSegments || !s.Locked() || s.Dormant() {
		return
	}
	var best Rival
	for side := range 2 {
		mean, least, twin := &l.sides[side], &l.least[side], &l.least[1-side]
		for k := int(echoReachHz / a.stepHz); k <= min(int(RivalReachHz/a.stepHz), l.high-3); k++ {
			share := float64(mean[k-1]+mean[k]+mean[k+1]) / float64(l.count)
			if mean[k] >= max(mean[k-1], mean[k+1]) && share > max(best.Share, 1.0/RivalRange) && l.open[k-1] && l.open[k+1] &&
				least[k] > max(lastingShare*mean[k]/float32(l.count), overNoise*l.noise, overTwin*twin[k], overValley*min(least[k-3], least[k+3])) &&
				mean[k] > 2*l.sides[1-side][k] {
				best = Rival{float64(1-2*side) * (float64(k) + vertex(mean[k-1], mean[k], mean[k+1])) * a.stepHz, share}
			}
		}
	}
	if best.Share < RivalRange && m.isNew(s, best) && math.Abs(best.ApartHz-a.rivalHz) < sameHz {
		s.Rival = best
	}
	if best.Share > 0 || s.Modulation.Segments%3 == 0 {
		a.rivalHz = best.ApartHz
	}
}

// isNew reports whether a rival is more than a line of the background.
func (m *Meter) isNew(s *Signal, r Rival) bool {
	// A line under leastHz, 27 dB-Hz, may be a spur that is not yet known.
	// One under productShare of a signal that drives the receiver may be made there.
	const leastHz, overBackground, productShare = 500, 3, 3e-4
	g := m.gram
	bin := g.Nearest(s.Hz + r.ApartHz)
	if !g.All().Has(bin) {
		return false
	}
	excess := m.search.Base(spectrogram.Around(bin, 0)) - 1
	if i := bin - s.foundBin + len(s.before)/2; i >= 0 && i < len(s.before) {
		excess = max(excess, float64(s.before[i]))
	}
	baseHz := excess * g.BinHz * dsp.HannNoiseBins
	least := max(leastHz, overBackground*baseHz)
	if m.strongest != nil && m.strongest != s {
		least = max(least, productShare*m.strongest.LevelHz)
	}
	return r.Share*s.LevelHz > least
}

// CloseIn is what lies within 300 Hz of a carrier. Powers are shares of the carrier's.
type CloseIn struct {
	Looks int
	// skirt sums the power from 10 to 50 Hz out, and halo that from there to 280 Hz, beyond the noise.
	skirt, halo float64
	// mains sums the strongest pair of lines at a harmonic of 50 or 60 Hz, and pair the strongest at any rate.
	mains, pair float64
	// quiet is the least that the strongest one-sided line of a look has been, and rival the last that could be a carrier.
	quiet float64
	rival Rival
	// held counts the looks in a row that have shown that rival.
	held int
}

// Means returns the skirt, the halo, the pair of lines at a mains rate and the strongest pair.
func (c *CloseIn) Means() (skirt, halo, mains, pair float64) {
	n := float64(max(c.Looks, 1))
	return c.skirt / n, c.halo / n, c.mains / n, c.pair / n
}

// lookCloseIn transforms a carrier's series once it is long enough, or with final whatever there is.
func (m *Meter) lookCloseIn(s *Signal, final bool) {
	const skirtHz, haloHz, leastPoints = 50, 280, 96
	g, c, in := m.gram, s.carrier, &s.CloseIn
	if fresh := len(c.series) - c.fresh; len(c.series) < longPoints && !(final && fresh >= leastPoints) {
		return
	}
	x := c.series[max(0, len(c.series)-longPoints):]
	m.taper(m.long.In, x)
	points := len(x)
	c.fresh = copy(c.series, c.series[len(c.series)-2*g.Frames:])
	c.series = c.series[:c.fresh]
	if s.Missing || s.presence.low > 0 || (float64(g.Now)-s.StartAt)*float64(g.Frames) < 0.7*float64(points) {
		return
	}
	m.long.Forward()
	stepHz := m.Recent.FrameHz() / longPoints
	lobe, reach := 2*longPoints/points, int(haloHz/stepHz)
	var sides [2][longPoints / 2]float32
	var carrier float32
	for k := -lobe; k <= lobe; k++ {
		carrier += dsp.Power32(m.long.Out[(longPoints+k)%longPoints])
	}
	if !(carrier > 0) {
		return
	}
	// In a share of the carrier, a line reads its peak times the window's noise bandwidth.
	width := dsp.HannNoiseBins * longPoints / float64(points)
	noise := m.flank(s, g.Now) * stepHz * g.Floor.Density(s.middle) * float64(points*points) / 4 * width / float64(carrier)
	for k := 1; k <= reach+2; k++ {
		sides[0][k], sides[1][k] = dsp.Power32(m.long.Out[k])/carrier, dsp.Power32(m.long.Out[longPoints-k])/carrier
	}
	alone := m.shutCloseIn(s, &sides, stepHz, lobe, float32(noise))
	var mains, pair float64
	for k := lobe + 1; k <= reach; k++ {
		hz, both := float64(k)*stepHz, float64(sides[0][k]+sides[1][k])-2*noise
		if hz < skirtHz {
			in.skirt += both
		} else {
			in.halo += both
		}
		twins := (float64(min(sides[0][k], sides[1][k])) - 2*noise) * width
		if pair = max(pair, twins); min(math.Abs(dsp.Wrap(hz, 50)), math.Abs(dsp.Wrap(hz, 60))) < stepHz*0.6 && hz < 130 {
			mains = max(mains, twins)
		}
	}
	in.Looks, in.mains, in.pair = in.Looks+1, in.mains+mains, in.pair+pair
	if alone {
		m.hearCloseRival(s, &sides, lobe, reach, stepHz, width, noise)
	}
}

// shutCloseIn puts noise in place of the known lines, and of the DC offset. It reports whether
// no line was in the way: as the gap for one widens, an echo would seem to go.
func (m *Meter) shutCloseIn(s *Signal, sides *[2][longPoints / 2]float32, stepHz float64, lobe int, noise float32) (alone bool) {
	shut := func(hz, slackHz float64) {
		at, reach := int(math.Round((hz-s.Hz)/stepHz)), lobe+1+int(slackHz/stepHz)
		for k := max(at-reach, 1-longPoints/2); k <= min(at+reach, longPoints/2-1); k++ {
			if k > 0 {
				sides[0][k] = noise
			} else {
				sides[1][-k] = noise
			}
		}
	}
	shut(0, 0)
	alone = true
	for _, other := range m.Near(s.Hz, longPoints/2*stepHz) {
		if other != s && other.Line && !other.Missing {
			shut(other.Hz, m.slackHz(other))
			alone = alone && !other.Dormant()
		}
	}
	return alone
}

// hearCloseRival looks for a second carrier within the reach of an echo. An echo
// is there from key-up to key-down, so a line counts only if it came or went by itself.
func (m *Meter) hearCloseRival(s *Signal, sides *[2][longPoints / 2]float32, lobe, reach int, stepHz, width, noise float64) {
	const overTwin, overNoise, overQuiet, overRest, sameHz, leastLooks = 6, 14, 10, 5, 9, 2
	in := &s.CloseIn
	var best Rival
	var strongest, all float64
	for side := range 2 {
		p, twin := &sides[side], &sides[1-side]
		for k := lobe + 1; k <= reach; k++ {
			share := float64(p[k-1] + p[k] + p[k+1])
			strongest, all = max(strongest, float64(p[k]-twin[k])*width), all+max(0, float64(p[k]-twin[k]))
			if p[k] >= max(p[k-1], p[k+1]) && share > best.Share && p[k] > overTwin*max(twin[k-1], twin[k], twin[k+1]) && float64(p[k]) > overNoise*noise {
				best = Rival{float64(1-2*side) * (float64(k) + vertex(p[k-1], p[k], p[k+1])) * stepHz, share}
			}
		}
	}
	// Scattered rays fill a band, and a carrier stands alone in it.
	if !m.isNew(s, best) || best.Share < 1.0/RivalRange || best.Share > RivalRange || best.Share < overRest*(all-best.Share-float64(reach)*noise) {
		best = Rival{}
	}
	came := in.Looks > leastLooks && best.Share > overQuiet*in.quiet
	went := in.held >= leastLooks && in.rival.Share > overQuiet*strongest
	switch {
	case best.Share > 0 && math.Abs(math.Abs(best.ApartHz)-math.Abs(in.rival.ApartHz)) < sameHz:
		if in.held++; came {
			s.Rival = best
		}
		in.rival = best
	case went:
		s.Rival, in.rival, in.held = in.rival, Rival{}, 0
	case best.Share > 0:
		in.rival, in.held = best, 1
	}
	if in.Looks == 1 || strongest < in.quiet {
		in.quiet = strongest
	}
}
