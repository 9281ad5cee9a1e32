package detect

import (
	"math"
	"math/cmplx"

	"sensed/dsp"
	"sensed/dsp/fft"
)

const (
	// leastImageRatio is the least by which a signal exceeds its image, 19 dB.
	leastImageRatio = 80
	// A probe lasts from shortestProbe to longestProbe slices.
	shortestProbe, longestProbe = 3, 90
	// mostProbes run at once, so that a slow verdict does not hold up the others.
	mostProbes = 8
)

// coherence measures the share of one signal's conjugate in another.
type coherence struct {
	cross              complex128
	own, parent, count float64
}

func (c *coherence) add(own, parent complex128) {
	c.cross += own * parent
	c.own, c.parent, c.count = c.own+dsp.Power(own), c.parent+dsp.Power(parent), c.count+1
}

func (c *coherence) share() complex128 { return c.cross / complex(max(c.parent, 1e-30), 0) }

// imageProbe tests whether a signal is the mirror image of a stronger one, and
// measures the IQ imbalance if it is.
//
// Imbalance adds c·conj(x) to the signal x, so X(−f)·X(f) keeps the phase of c,
// for carrier and modulation alike. Once c is known it is cancelled,
// and a real call on the mirror shows through.
type imageProbe struct {
	// bin is under test, or 0.
	bin, slices int
	startedAt   int
	// genuine is the verdict that the signal at bin is no image.
	genuine           bool
	whole, modulation coherence
	// locked is the residue while only modulation is lacking for a verdict, and lockedLevel the suspect's level then.
	locked      complex128
	lockedLevel float64
}

func (p *imageProbe) running() bool { return p.bin != 0 && !p.genuine && p.slices < longestProbe }

// add takes one slice's taps on the suspect and on its mirror.
func (p *imageProbe) add(own, mirror []fft.Tap, frames []fft.Frame) {
	const middle, reach = fft.TapBins / 2, 4
	// The carrier is what repeats from frame to frame, turning by turn.
	var advance coherence
	for f := 1; f < len(own); f++ {
		if !frames[f].Skip {
			advance.add(complex128(mirror[f][middle]), cmplx.Conj(complex128(mirror[f-1][middle])))
		}
	}
	turn := cmplx.Rect(1, cmplx.Phase(advance.cross))
	for f := 1; f < len(own); f++ {
		for k := middle - reach; k <= middle+reach && !frames[f].Skip && !frames[f-1].Skip; k++ {
			x, parent := complex128(own[f][k]), complex128(mirror[f][fft.TapBins-k])
			p.whole.add(x, parent)
			p.modulation.add(x-cmplx.Conj(turn)*complex128(own[f-1][k]), parent-turn*complex128(mirror[f-1][fft.TapBins-k]))
		}
	}
	p.slices++
}

// sharesModulation returns the log-odds that the suspect carries the parent's modulation, not its own.
func (p *imageProbe) sharesModulation() float64 {
	c, m := p.whole.share(), &p.modulation
	// Neighbouring bins and frames are not independent.
	const dependence = 4
	variance := dependence * m.own / m.count / max(m.parent, 1e-30) / dsp.Power(c) / 2
	return (real(m.share()/c) - 0.5) / variance
}

func (s *Sensor) mirror(bins span) span {
	return span{len(s.claims) - bins.hi, len(s.claims) - bins.lo}.within(s.background.all())
}

// probeAt returns the recent probe of bin, if any.
func (s *Sensor) probeAt(bin int) *imageProbe {
	const staleSlices = longestProbe + 25
	for i := range s.probes {
		if p := &s.probes[i]; around(p.bin, 1).has(bin) && s.history.now-p.startedAt <= staleSlices {
			return p
		}
	}
	return nil
}

// startProbe replaces the oldest probe that is not running, if there is one.
func (s *Sensor) startProbe(bin int) {
	var oldest *imageProbe
	for i := range s.probes {
		if p := &s.probes[i]; !p.running() && (oldest == nil || p.startedAt < oldest.startedAt) {
			oldest = p
		}
	}
	if oldest != nil {
		*oldest = imageProbe{bin: bin, startedAt: s.history.now}
	}
}

// isImage reports whether a finding is a mirror image, or that a probe has yet to tell.
func (s *Sensor) isImage(f *finding) (image, undecided bool) {
	const leastCoherentShare, sureOdds, harmlessShare, callRise = 0.35, 6, 1e-3, 3
	now, mirror := s.history.now, s.mirror(f.bins)
	bin, parent := int(math.Round(f.center)), s.view.over(mirror)-1
	p := s.probeAt(bin)
	if p != nil && p.running() && p.locked != 0 && f.density > callRise*p.lockedLevel {
		// A call has come up on the suspect, and no more can be learned under it.
		s.cancelImage(f, p.locked, 0)
		return false, false
	}
	if parent < leastImageRatio*f.density || s.outgrewItsMirror(f, parent) {
		return false, false
	}
	if s.history.mean(span{now, now}, mirror) < parent/100 {
		// The parent has ended, and the probe can learn no more.
		return p == nil || !p.genuine && (p.slices == 0 || p.sharesModulation() > -sureOdds/3), false
	}
	if p == nil {
		s.startProbe(bin)
	}
	if p == nil || p.slices < shortestProbe {
		return false, true
	}
	residue, shared := p.whole.share(), p.sharesModulation()
	density, uncancelled := f.density, f.slices.lo <= s.imbalance.changedAt
	if uncancelled {
		// Cancelling another image has changed this one, and the probe sees only what is left.
		density = s.history.mean(span{max(now-p.slices+1, s.history.oldest()), now}, f.bins) - average(s.background.base, f.bins)
	}
	ratio := density * s.floor.density(bin) / (parent * s.floor.density(len(s.claims)-bin))
	switch {
	case uncancelled && density < f.density/2:
		p.bin = 0
		return true, false
	case p.genuine || dsp.Power(residue) < leastCoherentShare*ratio || shared < -sureOdds:
		p.genuine = true
		return false, false
	case shared < sureOdds && p.running():
		if p.slices >= 2*shortestProbe && f.slices.len() > p.slices {
			p.locked, p.lockedLevel = residue, density
		}
		return false, true
	case shared < sureOdds && dsp.Power(residue) > harmlessShare:
		// Cancelling what may be a real call would give every other call an image.
		p.bin = 0
		return true, false
	}
	p.bin = 0
	s.cancelImage(f, residue, parent)
	return true, false
}

// outgrewItsMirror reports whether a finding rose while its supposed parent did not.
func (s *Sensor) outgrewItsMirror(f *finding, parent float64) bool {
	const margin, noiseSigmas = 4, 2
	before := span{max(f.since, s.imbalance.changedAt+1, f.slices.lo-4*confirmSlices), f.slices.lo - 2}
	if before.len() < confirmSlices {
		return false
	}
	noise := noiseSigmas / math.Sqrt(s.history.looks(before)*f.bins.independent())
	own := max(0, s.history.mean(before, f.bins)-average(s.background.base, f.bins)) + noise
	return f.density*(s.history.mean(before, s.mirror(f.bins))-1) > margin*own*parent
}
