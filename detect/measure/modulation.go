package measure

import (
	"math"

	"sensed/dsp"
)

const (
	// lowestPoint of a segment, about 110 Hz, is the first clear of the carrier's own lobe.
	lowestPoint = 3
	// Transmitters pass speech from speechLowHz. Most of it lies below vowelHz, and most of ACARS above.
	speechLowHz, vowelHz, speechHighHz = 250, 1100, 3200
)

// Modulation is what a line's segments have shown. Powers are shares of the carrier's: m²/2 for a tone of depth m.
type Modulation struct {
	Segments int
	// Vowel and Treble are the evidence for AM below and above 1.1 kHz. They are negative for PM.
	Vowel, Treble Evidence
	// Burst is the strongest evidence that any stretch of about 0.3 s has given.
	Burst float64
	// Depth is the highest peak of the audio.
	Depth float64
	// Sweep follows the strongest sideband. On the emergency channel, Envelope does the same by the envelope alone.
	Sweep, Envelope Sweep
	// sweptTo is the first frame that Envelope has not had.
	sweptTo int64

	// am sums the AM at each point, which are stepHz apart.
	am     [audioPoints]float32
	stepHz float64
	// quadrature sums the power that is not AM, beyond the noise.
	quadrature float64
	// loud and treble follow the AM from segment to segment.
	loud, treble moments
	recent       Evidence
	// tone sums the share of the sidebands in their strongest line, with its weights.
	tone, toneWeights float64
	// detail is the last look's spectrum less its envelope. alike sums its likeness to the one before, over so many pairs.
	detail       [audioPoints]float32
	alike, pairs float64
	// lasting sums each look's likeness to the mean of all before, over the power of its own detail.
	lasting, details float64
	// syllables follows the AM from look to look.
	syllables moments
	looks     int
	// rivalHz is where the last look showed a second carrier.
	rivalHz float64
}

// Evidence sums values that noise leaves at a mean of zero, with their variance.
type Evidence struct{ sum, variance float64 }

// Sigmas returns the sum in deviations.
func (e Evidence) Sigmas() float64 { return e.sum / math.Sqrt(e.variance+1e-30) }

type moments struct{ sum, squares, most float64 }

func (m *moments) add(x float64) { *m = moments{m.sum + x, m.squares + x*x, max(m.most, x)} }

// waver returns the deviation over the mean.
func (m moments) waver(count int) float64 {
	if m.sum <= 0 {
		return 0
	}
	return math.Sqrt(max(0, m.squares*float64(count)/(m.sum*m.sum)-1))
}

// Sweeps returns whichever of Sweep and Envelope has shown more.
func (a *Modulation) Sweeps() *Sweep {
	if a.Envelope.Runs > a.Sweep.Runs {
		return &a.Envelope
	}
	return &a.Sweep
}

// Heard reports whether noise alone would show as much AM less than once in a million times.
func (a *Modulation) Heard() bool { return max(a.Vowel.Sigmas(), a.Treble.Sigmas(), a.Burst-2) > 6 }

// Power returns the mean AM from lowHz up to highHz.
func (a *Modulation) Power(lowHz, highHz float64) (sum float64) {
	for k := lowestPoint; k < audioPoints && a.Segments > 0; k++ {
		if hz := float64(k) * a.stepHz; hz >= lowHz && hz < highHz {
			sum += float64(a.am[k]) / float64(a.Segments)
		}
	}
	return sum
}

// Loudness returns the mean AM in the speech band, and Loudest that of the loudest segment.
func (a *Modulation) Loudness() (mean, loudest float64) {
	return a.loud.sum / float64(max(a.Segments, 1)), a.loud.most
}

// Quadrature returns the mean power that is in the sidebands and is not AM.
func (a *Modulation) Quadrature() float64 { return a.quadrature / float64(max(a.Segments, 1)) }

// Syllables returns how much the loudness wavers, in the whole band and in the treble. Data and tones are even.
func (a *Modulation) Syllables() (whole, treble float64) {
	return a.loud.waver(a.Segments), a.treble.waver(a.Segments)
}

// Tone returns the usual share of the sidebands that lies in one line.
func (a *Modulation) Tone() float64 { return a.tone / max(a.toneWeights, 1e-12) }

// Fixed returns how alike the lines of one look are to those of the next, from 0 for speech to 1 for hum.
func (a *Modulation) Fixed() float64 { return a.alike / max(a.pairs, 1e-30) }

// Lasting returns the share of a look's lines that stay in place for the whole signal. A voice moves its pitch.
func (a *Modulation) Lasting() float64 { return a.lasting / max(a.details, 1e-30) }

// Phrasing returns how much the loudness wavers over times as long as a syllable, which noise spoils less.
func (a *Modulation) Phrasing() float64 { return a.syllables.waver(a.looks) }

// WidthHz returns the width that holds 99% of the power, carrier included.
func (a *Modulation) WidthHz() float64 {
	const outsideShare = 0.01
	total, outside := 1+max(a.Power(0, math.Inf(1)), 0), 0.0
	for k := audioPoints - 1; k >= lowestPoint && a.Heard(); k-- {
		if outside += float64(a.am[k]) / float64(a.Segments); outside > outsideShare*total {
			return 2 * float64(k) * a.stepHz
		}
	}
	// A bare carrier is narrower than a segment can show.
	return 2 * a.stepHz
}

// look holds one look's sums at each point.
type look struct {
	// open marks the points that no known line lies on.
	open [audioPoints]bool
	// am sums the AM. sides sums the upper and the lower power, and least keeps their lowest.
	am           [audioPoints]float32
	sides, least [2][audioPoints]float32
	count        int
	// scale turns a power into a share of the carrier's, and noise is one point's in that unit.
	scale, noise float32
	// The speech band runs from low to high, and its treble from vowel.
	low, vowel, high int
}

// hear adds segments to a line's modulation. joined says that they follow the last without a break.
func (m *Meter) hear(s *Signal, cut *segments, joined bool) {
	// A segment with less than fadedShare of the usual carrier is an edge or a null.
	const fadedShare = 0.2
	g, a := m.gram, &s.Modulation
	a.stepHz = g.BinHz * channelBins / longPoints
	var carrier, whole float32
	for i := range cut.count {
		if seg := &cut.store[i]; seg.whole {
			carrier, whole = carrier+seg.carrier*seg.carrier, whole+1
		}
	}
	if whole == 0 || !(carrier > 0) {
		return
	}
	carrier /= whole
	// An unlocked line is not in the middle point, and its sidebands are then set against its whole power.
	gain := float64(g.Bins) * longPoints / 2
	unit := gain * gain * g.Floor.Density(s.middle)
	reference := max(float64(carrier), fadedShare*s.LevelHz*unit)
	l := look{
		scale: float32(1 / (dsp.HannNoiseBins * reference)), noise: float32(m.flank(s, g.Now) * a.stepHz * unit / reference),
		low: int(speechLowHz/a.stepHz) + 1, vowel: int(vowelHz / a.stepHz), high: min(int(speechHighHz/a.stepHz), audioPoints-1),
	}
	m.openPoints(s, &l)
	for i := range cut.count {
		seg := &cut.store[i]
		if !seg.whole || seg.carrier*seg.carrier < fadedShare*carrier && s.Locked() {
			joined = false
			continue
		}
		m.hearSegment(a, &l, seg, joined)
		joined = true
	}
	a.compare(&l)
	m.hearRival(s, &l)
}

// openPoints leaves out the points on which known lines lie, the DC offset among them.
func (m *Meter) openPoints(s *Signal, l *look) {
	stepHz := s.Modulation.stepHz
	for k := lowestPoint; k < audioPoints; k++ {
		l.open[k] = true
	}
	shut := func(hz, slackHz float64) {
		apartHz := math.Abs(hz - s.Hz)
		for k := max(0, int((apartHz-slackHz)/stepHz)-1); k <= min(int((apartHz+slackHz)/stepHz)+2, audioPoints-1); k++ {
			l.open[k] = false
		}
	}
	shut(0, 0)
	for _, other := range m.Near(s.Hz, audioPoints*stepHz) {
		if other != s && other.Line && (!other.Missing || other.Dormant() && !other.Gone) {
			shut(other.Hz, m.slackHz(other))
		}
	}
}

func (m *Meter) hearSegment(a *Modulation, l *look, seg *segment, joined bool) {
	// Neighbouring points and segments overlap, which doubles the variance of a sum. keep gives a memory of 0.3 s.
	const dependence, keep = 2.1, 0.955
	var both, inPhase [audioPoints]float32
	var sums [2]float32
	var all, points float32
	for k := lowestPoint; k <= l.high; k++ {
		if !l.open[k] {
			continue
		}
		u, d := seg.upper[k], seg.lower[k]
		upper, lower := dsp.Power32(u)*l.scale, dsp.Power32(d)*l.scale
		am := 2 * (real(u)*real(d) - imag(u)*imag(d)) * l.scale
		l.am[k], l.sides[0][k], l.sides[1][k] = l.am[k]+am, l.sides[0][k]+upper, l.sides[1][k]+lower
		if l.count == 0 || upper < l.least[0][k] {
			l.least[0][k] = upper
		}
		if l.count == 0 || lower < l.least[1][k] {
			l.least[1][k] = lower
		}
		if k >= l.low {
			band := 0
			if k >= l.vowel {
				band = 1
			}
			sums[band], inPhase[k] = sums[band]+am, (upper+lower+am)/2
			both[k], all, points = upper+lower, all+upper+lower, points+1
		}
	}
	l.count++
	a.Segments++
	vowel, treble := l.weigh(&both, &inPhase, l.low, l.vowel), l.weigh(&both, &inPhase, l.vowel, l.high+1)
	a.Vowel = Evidence{a.Vowel.sum + vowel.sum, a.Vowel.variance + vowel.variance}
	a.Treble = Evidence{a.Treble.sum + treble.sum, a.Treble.variance + treble.variance}
	a.recent = Evidence{keep*a.recent.sum + vowel.sum + treble.sum/2, keep*keep*a.recent.variance + vowel.variance + treble.variance/4}
	a.Burst = max(a.Burst, a.recent.Sigmas())
	loud, excess := float64(sums[0]+sums[1]), float64(all-2*points*l.noise)
	a.quadrature += (excess - loud) / 2
	// Only a segment that is nearly the loudest so far can hold a higher peak.
	if loud > 0.8*a.loud.most && loud > 3*math.Sqrt(dependence*2*float64(points))*float64(l.noise) {
		a.Depth = max(a.Depth, m.peakDepth(l, seg))
	}
	a.loud.add(loud)
	a.treble.add(float64(sums[1]))
	a.hearTone(l, &both, excess, joined)
}

// weigh returns one segment's evidence for AM between two points.
//
// Speech puts its power in a few harmonics at a time, so a plain sum would be
// mostly noise. This sums only what stands out, in phase less in quadrature.
// Whatever favours neither, however strong, leaves it at a mean of zero.
func (l *look) weigh(both, inPhase *[audioPoints]float32, from, to int) (e Evidence) {
	// A point counts from least times the noise, and for no more than most.
	const least, most = 2.5, 10
	// In noise each point adds 4·exp(−least) to the variance, and the overlap of points and of segments half as much again.
	const variance = 0.5
	// A point that is crowded times the noise both in phase and in quadrature holds something else, and adds crowdedVariance.
	const crowded, crowdedVariance = 4, 25
	// However strong a carrier, points under strayShare of it, a depth of about 3%, are only what the receiver puts on it.
	const strayShare = 2e-5
	var lesser, points, crowds float32
	for k := from; k < to; k++ {
		if l.open[k] {
			x := min(inPhase[k], both[k]-inPhase[k])
			if x > crowded*l.noise {
				x, crowds = crowded*l.noise, crowds+1
			}
			lesser, points = lesser+x, points+1
		}
	}
	if points == 0 {
		return e
	}
	// The lesser of two noise powers averages half of one.
	scale := 1 / max(l.noise, 1.6*lesser/points, strayShare)
	var sum float32
	for k := from; k < to; k++ {
		if x := both[k] * scale; x > least {
			am := inPhase[k] * scale
			sum += min(max(am-least, 0), most) - min(max(x-am-least, 0), most)
		}
	}
	return Evidence{float64(sum), variance*float64(points) + crowdedVariance*float64(crowds*crowds/points)}
}

// hearTone follows the strongest line of the sidebands.
func (a *Modulation) hearTone(l *look, both *[audioPoints]float32, excess float64, joined bool) {
	// Noise on both sides passes clearRatio times one side's mean in about one segment of a hundred.
	const clearRatio = 11
	peak := l.low
	for k := l.low; k < l.high; k++ {
		if both[k] > both[peak] {
			peak = k
		}
	}
	if both[peak] < clearRatio*l.noise {
		a.Sweep.add(0, joined)
		return
	}
	line := float64(both[peak-1] + both[peak] + both[peak+1] - 6*l.noise)
	a.tone, a.toneWeights = a.tone+line, a.toneWeights+max(excess, line)
	a.Sweep.add((float64(peak)+vertex(both[peak-1], both[peak], both[peak+1]))*a.stepHz, joined)
}

// peakDepth returns the audio's highest peak in the middle of a segment, from the points that stand clear of the noise.
func (m *Meter) peakDepth(l *look, seg *segment) float64 {
	// The highest of many peaks has about noiseSigmas of the noise in those points on top of it.
	const clearRatio, noiseSigmas = 5, 2
	clear(m.long.In)
	var noise float32
	for k := lowestPoint; k <= l.high; k++ {
		if audio := seg.upper[k] + dsp.Conj(seg.lower[k]); l.open[k] && dsp.Power32(audio)*l.scale > 2*clearRatio*l.noise {
			m.long.In[longPoints-k], noise = audio, noise+l.noise
		}
	}
	m.long.Forward()
	var peak float32
	for n := longPoints * 5 / 16; n < longPoints*11/16; n++ {
		v := real(m.long.Out[n]) / m.hann[n]
		peak = max(peak, v, -v)
	}
	return min(float64(peak/seg.carrier/2)-noiseSigmas*math.Sqrt(float64(noise)), 1)
}

// compare sets a look's lines beside those of the looks before, and adds it to them.
func (a *Modulation) compare(l *look) {
	const reach = 3
	if l.count == 0 {
		return
	}
	detailAt := func(am *[audioPoints]float32, k int) float32 {
		return am[k] - (am[max(k-reach, lowestPoint)]+am[min(k+reach, l.high)])/2
	}
	var cross, own, earlier, lasting, loud float32
	for k := lowestPoint; k <= l.high; k++ {
		detail := detailAt(&l.am, k) / float32(l.count)
		cross, own, earlier = cross+detail*a.detail[k], own+detail*detail, earlier+a.detail[k]*a.detail[k]
		a.detail[k], lasting, loud = detail, lasting+detail*detailAt(&a.am, k), loud+l.am[k]
	}
	for k := lowestPoint; k <= l.high; k++ {
		a.am[k] += l.am[k]
	}
	if earlier > 0 {
		a.alike, a.pairs = a.alike+float64(cross), a.pairs+float64(own+earlier)/2
		a.lasting, a.details = a.lasting+float64(lasting), a.details+float64(own)*float64(a.Segments-l.count)
	}
	a.syllables.add(float64(loud) / float64(l.count))
	a.looks++
}

// Faintly reports whether there is AM at all, on a line that is known to be a call.
func (a *Modulation) Faintly() bool { return max(a.Vowel.Sigmas(), a.Treble.Sigmas(), a.Burst-2) > 3 }
