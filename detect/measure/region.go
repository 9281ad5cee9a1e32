package measure

import (
	"math"
	"math/cmplx"
	"slices"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// Texture describes a region of energy. VDL2 fills its width evenly in every
// frame, where FSK and FM put their power in one place at a time.
type Texture struct {
	Frames int
	// power holds the moments of the region's power over frames, and concentration sums each frame's Concentration.
	power         moments
	concentration float64
	// Flatness is the mean of its spectrum divided by the peak, and Dip is the middle divided by the mean. WidthHz
	// holds 99% of its power.
	Flatness, Dip, WidthHz float64
	// envelope holds the moments of the IQ's power. samples counts the samples in it, and noise sums their expected
	// noise power.
	envelope       moments
	samples, noise float64
	// symbols sums, over batches, the power of the envelope's spectral line at VDL2's symbol rate. Noise gives 1 a
	// batch.
	symbols, batches float64
	// spectrum sums the power in its middle bins.
	spectrum [regionBins]float32
}

// regionBins is the widest part of a region that is measured. VDL2 fills about 24.
const regionBins = 48

// Flicker returns the coefficient of variation of its power from frame to frame.
func (t *Texture) Flicker() float64 { return t.power.variation(t.Frames) }

// Concentration is about 2 where each frame's power is spread like noise, and more where it is in few bins.
func (t *Texture) Concentration() float64 { return t.concentration / float64(max(t.Frames, 1)) }

// Kurtosis is 1 for a constant envelope, about 1.3 for VDL2, and 2 for noise. The receiver's noise is allowed for.
func (t *Texture) Kurtosis() float64 {
	if t.samples == 0 {
		return 0
	}
	noise := t.noise / t.samples
	signal := max(t.envelope.sum/t.samples-noise, noise/10)
	return (t.envelope.squares/t.samples - 4*signal*noise - 2*noise*noise) / (signal * signal)
}

// Symbols returns the evidence for VDL2's symbol rate in deviations, and the line's amplitude as a share of the envelope's own scatter.
func (t *Texture) Symbols() (sigmas, share float64) {
	excess := t.symbols - t.batches
	return excess / math.Sqrt(max(t.batches, 1)), math.Sqrt(max(excess, 0) / max(t.samples, 1))
}

// measureEnvelope measures the envelope of a region's IQ, over so many frames.
func (m *Meter) measureEnvelope(s *Signal, first int64, frames int) {
	// VDL2 sends symbolHz symbols a second, in a band that reaches reachHz to each side.
	const symbolHz, reachHz = 10500, 8000
	g, t, bin := m.gram, &s.Texture, m.gram.Nearest(s.Found.Hz)
	passed := 0.0
	for i := range m.gains {
		m.gains[i] = 0
		// Bins that hold a steady line are left out, since the line would beat with the signal.
		if in := spectrogram.Around(bin+i-regionBins/2, 0).Within(g.All()); math.Abs(float64(i-regionBins/2))*g.BinHz <= reachHz && in.Len() > 0 &&
			m.search.Base(in) < 1+s.Found.Density {
			m.gains[i], passed = float32(1/math.Sqrt(g.Floor.Density(bin)*g.BinHz)/float64(g.Bins)), passed+1
		}
	}
	m.iq = m.wide.Extract(m.iq[:0], m.Recent, bin, first, frames, m.gains[:])
	turn, step := complex(1, 0), cmplx.Rect(1, 2*math.Pi*symbolHz/(regionBins*g.BinHz))
	var envelope moments
	var line, level complex128
	for _, x := range m.iq {
		power := float64(dsp.Power32(x))
		envelope.add(power)
		line, level, turn = line+turn*complex(power, 0), level+turn, turn*step
	}
	n := float64(len(m.iq))
	t.envelope.sum, t.envelope.squares = t.envelope.sum+envelope.sum, t.envelope.squares+envelope.squares
	t.samples, t.noise = t.samples+n, t.noise+n*passed*m.search.WidebandAt(bin)
	if scatter := envelope.squares - envelope.sum*envelope.sum/n; scatter > 0 {
		t.symbols, t.batches = t.symbols+dsp.Power(line-level*complex(envelope.sum/n, 0))/scatter, t.batches+1
	}
}

// measureRegion adds a region's new frames to its texture.
func (m *Meter) measureRegion(s *Signal) {
	// A burst of data rises and falls within edgeFrames.
	const mostFrames, edgeFrames = 512, 2
	g, r, t := m.gram, m.Recent, &s.Texture
	first, last := max(s.listenedTo, r.Oldest, m.frameAt(s.StartAt)+edgeFrames), min(m.frameAt(s.EndAt)-edgeFrames, r.Next-1)
	if t.Frames > mostFrames || last-first < 4 {
		return
	}
	s.listenedTo = last
	if !s.Found.Wide() {
		m.measureEnvelope(s, first, int(last-first))
	}
	lo := s.Found.Bins.Middle() - regionBins/2
	own := s.Found.Bins.Within(bins{Lo: lo, Hi: lo + regionBins - 1})
	noise := float32(g.FrameNoise(s.Bins.Middle()))
	for n := first; n < last; n++ {
		var run [regionBins]complex64
		r.ReadRuns(run[:], lo, regionBins, n)
		var sum, squares float32
		for i := range t.spectrum {
			power := dsp.Power32(run[i]) / noise
			if t.spectrum[i] += power; own.Has(lo + i) {
				sum, squares = sum+power, squares+power*power
			}
		}
		if sum > 0 {
			t.Frames++
			t.power.add(float64(sum))
			t.concentration += float64(squares) * float64(own.Len()) / float64(sum*sum)
		}
	}
	t.describe(bins{Lo: own.Lo - lo, Hi: own.Hi - lo}, g.BinHz)
	if s.Bins.Len() > regionBins {
		t.WidthHz = float64(s.Bins.Len()) * g.BinHz
	}
}

func (t *Texture) describe(own bins, binHz float64) {
	const outsideShare = 0.01
	frames := float64(max(t.Frames, 1))
	excess := func(in bins) float64 {
		return spectrogram.Average(t.spectrum[:], in.Within(bins{Hi: regionBins - 1}))/frames - 1
	}
	mean, peak := max(excess(own), 1e-3), 1e-3
	for k := own.Lo; k <= own.Hi; k++ {
		peak = max(peak, excess(spectrogram.Around(k, 1)))
	}
	t.Flatness, t.Dip = mean/peak, excess(spectrogram.Around(own.Middle(), 1))/mean
	in := own.Widen(4).Within(bins{Hi: regionBins - 1})
	spare := outsideShare / 2 * excess(in) * float64(in.Len())
	for sum := 0.0; in.Len() > 1; in.Lo++ {
		if sum += excess(spectrogram.Around(in.Lo, 0)); sum > spare {
			break
		}
	}
	for sum := 0.0; in.Len() > 1; in.Hi-- {
		if sum += excess(spectrogram.Around(in.Hi, 0)); sum > spare {
			break
		}
	}
	t.WidthHz = float64(in.Len()) * binHz
}

// Absorb adds a new region to the known one that it adjoins, if any, and returns that.
// Broadcast FM spreads and shrinks with the loudness of its programme.
func (m *Meter) Absorb(f *search.Finding) *Signal {
	// A finding no wider than a call stays a separate signal if it is apartRatio above the dormant interference.
	const apartRatio = 3
	g := m.gram
	for _, s := range m.Signals {
		if s.Line || s.Gone || !s.Bins.Widen(3+s.Bins.Len()/3).Overlaps(f.Bins) {
			continue
		}
		overWideband := f.Density > apartRatio*(m.search.WidebandAt(f.Bins.Middle())-1)
		if !f.Wide() && s.Dormant() && (overWideband && f.Density > apartRatio*s.Found.Density || s.Found.Wide() && (overWideband || f.Keyed && f.Contrast > apartRatio*apartRatio)) {
			continue
		}
		if s.Missing && (!s.Dormant() || !s.Found.Wide()) {
			continue
		}
		// A faint skirt is absorbed without widening the region.
		if (f.Wide() || s.Dormant()) && m.densityBeyond(f, s.Bins) > max(s.Found.Density/8, search.LeastContrast) {
			s.Bins = s.Bins.Join(f.Bins)
			s.Hz, s.Found.WidthHz = g.Hz(float64(s.Bins.Lo+s.Bins.Hi)/2), float64(s.Bins.Len())*g.BinHz
			m.mergeDormant(s)
		}
		return s
	}
	return nil
}

// mergeDormant ends the smaller dormant regions that lie within a region that has grown.
func (m *Meter) mergeDormant(s *Signal) {
	for _, other := range m.Near(s.Hz, s.Found.WidthHz/2) {
		if other != s && !other.Line && other.Dormant() && !other.Gone && other.Bins.Len() <= s.Bins.Len() {
			other.Repeat, other.Gone = true, true
		}
	}
}

// densityBeyond returns a finding's mean excess outside some bins.
func (m *Meter) densityBeyond(f *search.Finding, known bins) float64 {
	shared := f.Bins.Within(known)
	if shared.Len() < 1 || shared == f.Bins {
		return f.Density
	}
	return (f.Power - (m.gram.Mean(f.Slices, shared)-m.search.Base(shared))*float64(shared.Len())) / float64(f.Bins.Len()-shared.Len())
}

// Transient is the cause of a finding that is too brief to be a transmission.
type Transient uint8

// An Impulse fills all its bins at once. A SweptTone passes through them in turn.
const (
	NoTransient Transient = iota
	Impulse
	SweptTone
)

// Transient examines the single frames of a finding to see whether it is too brief for a transmission. It catches the
// impulses that are too narrow in frequency for the impulse blanker.
func (m *Meter) Transient(f *search.Finding) Transient {
	const (
		// VDL2's shortest burst is a few times shortestS. Sensors in other bands send shorter ones.
		shortestS, foreignS = 0.007, 0.002
		// A signal weaker than framedLevel cannot be timed from single frames.
		framedLevel = 2
		// A wide finding, or one under wide interference, is no transient if it holds steadyShare of its peak for three
		// slices in a row, or for the last two.
		steadyShare = 0.25
	)
	g := m.gram
	over := sliceSpan{Lo: max(f.Slices.Lo-1, g.Now+1-int64(m.Recent.Held()/g.Frames), g.Now-5), Hi: g.Now}
	var levels [6]float64
	// Only the middle bins are examined, because a swept tone is somewhere in the finding in every slice but passes
	// each bin only once.
	heart := spectrogram.Around(f.Bins.Middle(), 4).Within(f.Bins)
	base, strongest := m.search.Base(heart), 0.0
	for t := over.Lo; t <= over.Hi; t++ {
		levels[t-over.Lo] = g.At(t, heart) - base
		strongest = max(strongest, levels[t-over.Lo])
	}
	run := 0
	for i, level := range levels {
		if run++; level < steadyShare*strongest {
			run = 0
		} else if (run > 2 || run == 2 && i == over.Len()-1) && (f.Wide() || m.search.WidebandAt(f.Bins.Middle()) > 2) {
			return NoTransient
		}
	}
	if over.Len() < 1 || strongest < max(f.Density, framedLevel*base*max(1, f.Flank/2)) && f.Line || strongest < base/2 {
		return NoTransient
	}
	first, quarter := m.Recent.Next-int64(over.Len()*g.Frames), f.Bins.Len()/4
	lowS, lowPeak := m.effectiveDurationS(f.Bins.Middle()-quarter, first, base)
	highS, highPeak := m.effectiveDurationS(f.Bins.Middle()+quarter, first, base)
	switch {
	case lowS+highS > 2*shortestS, !m.search.Airband(f.Hz) && (lowS+highS > 2*foreignS || m.toneDurationS(f, first) > foreignS):
		return NoTransient
	case f.Wide() && max(lowPeak-highPeak, highPeak-lowPeak) > 2 && !m.besideWide(f):
		return SweptTone
	}
	return Impulse
}

// toneDurationS returns how long the strongest tone of a finding lasted, or 0 if it has none. Between and beyond the tones
// of FSK there may be only the clicks of its ends.
func (m *Meter) toneDurationS(f *search.Finding, first int64) float64 {
	// No bin of an impulse or a sweep holds toneShare of its power.
	const toneShare = 0.05
	tone, most := 0, toneShare*f.Power
	for k := f.Bins.Lo; k <= f.Bins.Hi && f.Wide(); k++ {
		in := spectrogram.Around(k, 0)
		if excess := m.gram.Mean(f.Slices, in) - m.search.Base(in); excess > most && !m.search.Covered(in) {
			tone, most = k, excess
		}
	}
	if tone == 0 {
		return 0
	}
	durationS, _ := m.effectiveDurationS(tone, first, m.search.Base(spectrogram.Around(tone, 1)))
	return durationS
}

// besideWide reports whether a finding lies where the swings of known broadcast FM could reach.
func (m *Meter) besideWide(f *search.Finding) bool {
	const deviationHz = 75e3
	return slices.ContainsFunc(m.Near(f.Hz, deviationHz), func(s *Signal) bool { return s.Found.Wide() && s.DurationS() > pauseHangoverS/4 })
}

// effectiveDurationS returns the equivalent duration, (Σx)²/Σx², of the excess power x around a bin in the frames from
// first on. It also returns the index of the strongest frame.
func (m *Meter) effectiveDurationS(bin int, first int64, base float64) (durationS float64, peak int) {
	g := m.gram
	frames := int(m.Recent.Next - first)
	for i := range m.columns {
		m.Recent.Read(m.columns[i][:frames], bin+i-1, first)
	}
	noise := 3 * base * g.FrameNoise(bin)
	var sum, squares, most float64
	for n := range frames {
		x := float64(dsp.Power32(m.columns[0][n])+dsp.Power32(m.columns[1][n])+dsp.Power32(m.columns[2][n]))/noise - 1
		// The noise in three neighbouring bins has about this variance.
		const variance = 0.55
		if sum, squares = sum+x, squares+x*x-variance; x > most {
			most, peak = x, n
		}
	}
	if sum <= 0 || squares <= 0 {
		return math.Inf(1), peak
	}
	return sum * sum / squares / m.Recent.FrameHz(), peak
}
