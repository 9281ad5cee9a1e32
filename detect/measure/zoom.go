package measure

import (
	"math"

	"sensed/detect/search"
	"sensed/dsp"
)

// A zoom cuts each of three bins into zoomSteps, of about 9 Hz.
const zoomSteps, zoomPoints = shortPoints / 2, 3 * shortPoints / 2

// Tone is the strongest carrier that a zoom shows.
type Tone struct {
	// Hz is its distance above the centre, and CN0Hz its strength.
	Hz, CN0Hz float64
	// Ratio is its power over that of the noise in the zoom's bandwidth. It is 0 if there was nothing to look at.
	Ratio float64
}

// sure reports whether it is more than noise, whose highest peak in a zoom passes this about once in a hundred.
func (t Tone) sure() bool { return t.Ratio > 9.5 }

// fine is the spectrum of three bins, from a second transform along time.
type fine struct {
	// power is a C/N0 at each step, and leak what known lines account for.
	power, leak   [zoomPoints]float32
	lowHz, stepHz float64
	// noiseHz is the noise bandwidth, and lobeHz the reach of the main lobe.
	noiseHz, lobeHz float64
}

func (z *fine) step(hz float64) int { return int(math.Round((hz - z.lowHz) / z.stepHz)) }

// undroop undoes the first window's loss towards the edges of a bin.
var undroop = func() (gains [zoomSteps]float32) {
	for j := range gains {
		gains[j] = float32(math.Pow(dsp.HannResponse(float64(j)/zoomSteps-0.5), -2))
	}
	return gains
}()

// zoom transforms the three bins around bin over the frames from first up to last, or the latest of them that fit.
func (m *Meter) zoom(bin int, first, last int64) (*fine, bool) {
	const leastFrames = 12
	r, z := m.Recent, &m.fine
	first = max(first, r.Oldest, last-shortPoints)
	frames := int(last - first)
	if frames < leastFrames {
		return nil, false
	}
	resolutionHz := r.FrameHz() / float64(frames)
	z.lowHz, z.stepHz = m.gram.Hz(float64(bin)-1.5), r.BinHz/zoomSteps
	z.noiseHz, z.lobeHz = dsp.HannNoiseBins*resolutionHz, 2*resolutionHz
	gain := float64(r.Bins) * float64(frames) / 4
	scale := float32(1 / (gain * gain * m.gram.Floor.Density(bin)))
	for i := range 3 {
		column := m.columns[0][:frames]
		r.Read(column, bin+i-1, first)
		m.taper(m.short.In, column)
		m.short.Forward()
		// An odd bin's own centre lies half-way round.
		from := (bin+i-1)&1*zoomSteps - zoomSteps/2 + shortPoints
		for j, undo := range undroop {
			z.power[i*zoomSteps+j] = dsp.Power32(m.short.Out[(from+j)%shortPoints]) * undo * scale
		}
	}
	clear(z.leak[:])
	return z, true
}

// mask notes what a known line puts into the zoom: its own lobe, its skirts, and its aliases at the frame rate.
func (z *fine) mask(hz, cn0Hz, slackHz float64) {
	// A Hann window's first sidelobe is 31 dB down, and a cheap oscillator's skirts are no lower.
	const skirt, skirtLobes = 1e-3, 4
	binHz := z.stepHz * zoomSteps
	for alias := -2; alias <= 2; alias++ {
		at := hz + float64(alias)*2*binHz
		from, to := z.step(at-slackHz-skirtLobes*z.lobeHz), z.step(at+slackHz+skirtLobes*z.lobeHz)
		for j := max(from, 0); j <= min(to, zoomPoints-1); j++ {
			share := 1.0
			if alias != 0 {
				binCenterHz := z.lowHz + (float64(j/zoomSteps)+0.5)*binHz
				share = 2*math.Pow(dsp.HannResponse((hz-binCenterHz)/binHz), 2) + skirt
			}
			if math.Abs(z.lowHz+float64(j)*z.stepHz-at) > slackHz+z.lobeHz {
				share *= skirt
			}
			z.leak[j] += float32(cn0Hz * share)
		}
	}
}

// strongest returns the highest peak from lowHz to highHz that known lines do not account for.
func (z *fine) strongest(lowHz, highHz, flank float64) Tone {
	// A known line and a new one add as amplitudes, so this much power is a carrier at least 5 dB under it.
	const overLeak = 2.5
	best, p := 0, &z.power
	for j := max(z.step(lowHz), 1); j <= min(z.step(highHz), zoomPoints-2); j++ {
		if p[j] > overLeak*z.leak[j] && p[j] >= p[j-1] && p[j] >= p[j+1] && (best == 0 || p[j] > p[best]) {
			best = j
		}
	}
	if best == 0 {
		return Tone{}
	}
	peak := float64(p[best])
	return Tone{Hz: z.lowHz + (float64(best)+vertex(p[best-1], p[best], p[best+1]))*z.stepHz, CN0Hz: peak, Ratio: peak / (z.noiseHz * flank)}
}

// vertex returns how far from the middle one of three powers their peak lies, by a parabola through the magnitudes.
func vertex(below, peak, above float32) float64 {
	a, b, c := math.Sqrt(float64(below)), math.Sqrt(float64(peak)), math.Sqrt(float64(above))
	if curve := 2*b - a - c; curve > 0 {
		return max(-0.5, min((c-a)/curve/2, 0.5))
	}
	return 0
}

// maskKnown masks every line near a zoom but one.
func (m *Meter) maskKnown(z *fine, except *Signal) {
	binHz := m.gram.BinHz
	for _, other := range m.Near(z.lowHz+1.5*binHz, 5*binHz) {
		if other != except && other.Line && !other.Missing {
			z.mask(other.Hz, other.LevelHz, m.slackHz(other))
		}
	}
}

// slackHz is how far a line may be from where it was last measured.
func (m *Meter) slackHz(s *Signal) float64 {
	// Spurs in public captures drift by up to 8 Hz a second.
	const unlockedHz, lockedHz, driftHzPerS = 150, 6, 8
	switch {
	case !s.Locked():
		return unlockedHz
	case s.carrier != nil:
		return lockedHz
	}
	return min(unlockedHz, lockedHz+(driftHzPerS+math.Abs(s.watch.driftHzPerS))*(m.gram.TimeS(float64(m.gram.Now))-s.watch.zoomedS))
}

// Acquire finds the carrier of a line that the search has found, among the lines that are known.
func (m *Meter) Acquire(f *search.Finding) Tone {
	g := m.gram
	// A brief signal may be over already.
	last, least := g.Now, m.search.Base(f.Bins)+f.Density/4
	for f.Density > 1 && last > f.Slices.Lo && g.At(last, f.Bins) < least {
		last--
	}
	z, ok := m.zoom(f.Bins.Lo, m.frameAt(float64(f.Slices.Lo)), m.frameAt(float64(last+1))+1)
	if !ok {
		return Tone{}
	}
	m.maskKnown(z, nil)
	// The power of a faint line places it only roughly, and a known line beside it pulls that.
	reachHz := 0.75 * g.BinHz
	if len(m.Near(f.Hz, 2*g.BinHz)) > 0 {
		reachHz *= 2
	}
	return z.strongest(f.Hz-reachHz, f.Hz+reachHz, max(f.Flank, m.search.ShadeAt(f.Bins.Lo)))
}

// carrierOf returns the line whose sidebands a region is, if any.
func (m *Meter) carrierOf(f *search.Finding) *Signal {
	for _, s := range m.Near(f.Hz, search.SidebandHz+f.WidthHz/2) {
		within := !f.Wide() && math.Abs(s.Hz-f.Hz) < search.SidebandHz+f.WidthHz/8
		if s.Line && !s.Missing && (within || !m.search.Airband(s.Hz)) && s.LevelHz > f.Power*m.gram.BinHz {
			return s
		}
	}
	return nil
}

// Owner returns the line that a finding is no more than a part of, if any.
func (m *Meter) Owner(f *search.Finding, tone Tone) *Signal {
	if !f.Line {
		return m.carrierOf(f)
	}
	// Two transmitters seldom lie within sameHz. A new carrier holds at least ownShare of the new power.
	const sameHz, ownShare = 22, 0.25
	g := m.gram
	distinct := tone.sure() && tone.CN0Hz > ownShare*f.Power*g.BinHz
	var owner *Signal
	for _, s := range m.Near(f.Hz, search.SidebandHz) {
		apartHz := math.Abs(s.Hz - f.Hz)
		switch {
		case !s.Line || s.Gone:
		case s.Missing && distinct && s.Locked() && !g.TouchesAbsence(slices{Lo: int64(s.EndAt), Hi: g.Now}):
			// It may have drifted, or come back out of a fade on another ray.
			if math.Abs(s.Hz-tone.Hz) < sameHz+s.Steadiness.JitterHz()*3+s.Steadiness.DriftHzPerS*(g.TimeS(float64(g.Now))-s.EndS) && !s.Dormant() {
				return s
			}
		case s.Missing && apartHz < 2*g.BinHz && f.Power*g.BinHz < 3*s.LevelHz && (s.Dormant() || !distinct || !s.Locked()),
			!distinct && apartHz < 2*g.BinHz && f.Power*g.BinHz < 3*s.LevelHz,
			!distinct && s.LevelHz > 4*f.Power*g.BinHz && s.LevelHz > sidebandsShowHz:
			if owner == nil || apartHz < math.Abs(owner.Hz-f.Hz) {
				owner = s
			}
		}
	}
	return owner
}
