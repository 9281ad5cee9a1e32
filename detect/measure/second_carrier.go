package measure

import (
	"math"

	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// BlockingRatio is the largest ratio of powers at which one carrier blocks another: 20 dB, plus 2 dB for the error of a
// short measurement.
const BlockingRatio = 160

// HeterodyneReachHz is the largest offset at which a second carrier makes an audible whistle.
const HeterodyneReachHz = 3100

// echoReachHz is the furthest that an echo can lie from the direct ray: twice the Doppler shift at 250 m/s.
const echoReachHz = 220

// SecondCarrier is another transmitter's carrier in the same channel. Its zero value means that there is none.
type SecondCarrier struct {
	// ApartHz is its distance above the first, and Share its power over the first's.
	ApartHz, Share float64
}

// findSecondCarrier searches the audio band for a line that lasts through a batch and is on only one side of the
// carrier. A sideband would be on both.
func (m *Meter) findSecondCarrier(s *Signal, l *batch) {
	const leastSegments, overTwin, overValley, overNoise, lastingShare, sameHz = 3, 4, 3, 8, 0.2, 50
	a := &s.Modulation
	if l.count < leastSegments || !s.Locked() || s.Dormant() {
		return
	}
	var best SecondCarrier
	for side := range 2 {
		mean, least, twin := &l.sides[side], &l.least[side], &l.least[1-side]
		for k := int(echoReachHz / a.stepHz); k <= min(int(HeterodyneReachHz/a.stepHz), l.high-3); k++ {
			share := float64(mean[k-1]+mean[k]+mean[k+1]) / float64(l.count)
			if mean[k] >= max(mean[k-1], mean[k+1]) && share > max(best.Share, 1.0/BlockingRatio) && l.usable[k-1] && l.usable[k+1] &&
				least[k] > max(lastingShare*mean[k]/float32(l.count), overNoise*l.noise, overTwin*twin[k], overValley*min(least[k-3], least[k+3])) &&
				mean[k] > 2*l.sides[1-side][k] {
				best = SecondCarrier{float64(1-2*side) * (float64(k) + vertex(mean[k-1], mean[k], mean[k+1])) * a.stepHz, share}
			}
		}
	}
	if best.Share < BlockingRatio && m.isNew(s, best) && math.Abs(best.ApartHz-a.secondHz) < sameHz {
		s.SecondCarrier = best
	}
	if best.Share > 0 || s.Modulation.Segments%3 == 0 {
		a.secondHz = best.ApartHz
	}
}

// isNew reports whether a second carrier is too strong to be a spur or an intermodulation product.
func (m *Meter) isNew(s *Signal, r SecondCarrier) bool {
	// A line under weakestCN0Hz, 27 dB-Hz, may be a spur that is not yet known. One under productShare of a signal that
	// compresses the receiver may be that signal's product.
	const weakestCN0Hz, overBackground, productShare = 500, 3, 3e-4
	g := m.gram
	bin := g.Nearest(s.Hz + r.ApartHz)
	if !g.All().Has(bin) {
		return false
	}
	excess := m.search.Base(spectrogram.Around(bin, 0)) - 1
	if i := bin - s.foundBin + len(s.before)/2; i >= 0 && i < len(s.before) {
		excess = max(excess, float64(s.before[i]))
	}
	baseCN0Hz := excess * g.BinHz * dsp.HannNoiseBins
	least := max(weakestCN0Hz, overBackground*baseCN0Hz)
	if m.strongest != nil && m.strongest != s {
		least = max(least, productShare*m.strongest.RecentCN0Hz)
	}
	return r.Share*s.RecentCN0Hz > least
}

// CloseIn accumulates fine spectra of the 300 Hz to each side of a carrier. Powers are shares of the carrier's.
type CloseIn struct {
	Spectra int
	// skirt sums the power from 10 to 50 Hz out, and halo that from there to 280 Hz, beyond the noise.
	skirt, halo float64
	// mains sums the strongest pair of lines at a harmonic of 50 or 60 Hz, and pair the strongest at any rate.
	mains, pair float64
	// quiet is the lowest level that the strongest one-sided line has had in any spectrum. second is the latest such
	// line that could be a carrier.
	quiet  float64
	second SecondCarrier
	// held counts the consecutive spectra that have shown it.
	held int
}

// Means returns the mean powers from 10 to 50 Hz out (skirt) and from there to 280 Hz (halo), and those of the
// strongest pair of lines at a mains harmonic and at any offset.
func (c *CloseIn) Means() (skirt, halo, mains, pair float64) {
	n := float64(max(c.Spectra, 1))
	return c.skirt / n, c.halo / n, c.mains / n, c.pair / n
}

// measureCloseIn adds a spectrum of the carrier's series once that is long enough. With final, a shorter series will
// do.
func (m *Meter) measureCloseIn(s *Signal, final bool) {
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
	// The carrier's power is summed over its main lobe, so a line's peak is multiplied by the window's noise bandwidth
	// to match.
	width := dsp.HannNoiseBins * longPoints / float64(points)
	noise := m.flank(s, g.Now) * stepHz * g.Floor.Density(s.middle) * float64(points*points) / 4 * width / float64(carrier)
	for k := 1; k <= reach+2; k++ {
		sides[0][k], sides[1][k] = dsp.Power32(m.long.Out[k])/carrier, dsp.Power32(m.long.Out[longPoints-k])/carrier
	}
	alone := m.maskCloseIn(s, &sides, stepHz, lobe, float32(noise))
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
	in.Spectra, in.mains, in.pair = in.Spectra+1, in.mains+mains, in.pair+pair
	if alone {
		m.findCloseCarrier(s, &sides, lobe, reach, stepHz, width, noise)
	}
}

// maskCloseIn replaces the known lines and the DC offset with the noise level. It reports whether no dormant line was
// masked. Such a mask widens with time, and an echo that it covered would seem to have ended.
func (m *Meter) maskCloseIn(s *Signal, sides *[2][longPoints / 2]float32, stepHz float64, lobe int, noise float32) (alone bool) {
	exclude := func(hz, slackHz float64) {
		at, reach := int(math.Round((hz-s.Hz)/stepHz)), lobe+1+int(slackHz/stepHz)
		for k := max(at-reach, 1-longPoints/2); k <= min(at+reach, longPoints/2-1); k++ {
			if k > 0 {
				sides[0][k] = noise
			} else {
				sides[1][-k] = noise
			}
		}
	}
	exclude(0, 0)
	alone = true
	for _, other := range m.Near(s.Hz, longPoints/2*stepHz) {
		if other != s && other.Line && !other.Missing {
			exclude(other.Hz, m.slackHz(other))
			alone = alone && !other.Dormant()
		}
	}
	return alone
}

// findCloseCarrier searches for a second carrier at offsets where it could also be a Doppler-shifted echo. An echo
// lasts from key-up to key-down, so a line counts only if it starts or ends during the call.
func (m *Meter) findCloseCarrier(s *Signal, sides *[2][longPoints / 2]float32, lobe, reach int, stepHz, width, noise float64) {
	const overTwin, overNoise, overQuiet, overRest, sameHz, leastSpectra = 6, 14, 10, 5, 9, 2
	in := &s.CloseIn
	var best SecondCarrier
	var strongest, all float64
	for side := range 2 {
		p, twin := &sides[side], &sides[1-side]
		for k := lobe + 1; k <= reach; k++ {
			share := float64(p[k-1] + p[k] + p[k+1])
			strongest, all = max(strongest, float64(p[k]-twin[k])*width), all+max(0, float64(p[k]-twin[k]))
			if p[k] >= max(p[k-1], p[k+1]) && share > best.Share && p[k] > overTwin*max(twin[k-1], twin[k], twin[k+1]) && float64(p[k]) > overNoise*noise {
				best = SecondCarrier{float64(1-2*side) * (float64(k) + vertex(p[k-1], p[k], p[k+1])) * stepHz, share}
			}
		}
	}
	// Scattered multipath fills a band, whereas a carrier holds most of the one-sided power in one line.
	if !m.isNew(s, best) || best.Share < 1.0/BlockingRatio || best.Share > BlockingRatio || best.Share < overRest*(all-best.Share-float64(reach)*noise) {
		best = SecondCarrier{}
	}
	came := in.Spectra > leastSpectra && best.Share > overQuiet*in.quiet
	went := in.held >= leastSpectra && in.second.Share > overQuiet*strongest
	switch {
	case best.Share > 0 && math.Abs(math.Abs(best.ApartHz)-math.Abs(in.second.ApartHz)) < sameHz:
		if in.held++; came {
			s.SecondCarrier = best
		}
		in.second = best
	case went:
		s.SecondCarrier, in.second, in.held = in.second, SecondCarrier{}, 0
	case best.Share > 0:
		in.second, in.held = best, 1
	}
	if in.Spectra == 1 || strongest < in.quiet {
		in.quiet = strongest
	}
}
