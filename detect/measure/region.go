package measure

import (
	"math"
	"math/cmplx"
	sorting "slices"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// Texture describes a region of energy. VDL2 fills its width evenly in every
// frame, where FSK and FM put their power in one place at a time.
type Texture struct {
	Frames int
	// power follows the region's power from frame to frame, and gathered sums how few bins hold it.
	power    moments
	gathered float64
	// Flatness is the mean of its spectrum over the peak, Dip its middle over the mean, and WidthHz holds 99% of it.
	Flatness, Dip, WidthHz float64
	// envelope sums the power of its IQ over so many samples, and noise that of the noise in it.
	envelope       moments
	samples, noise float64
	// symbols sums the power of the envelope's line at VDL2's symbol rate, over so many looks, in units of what noise gives.
	symbols, looks float64
	// spectrum sums the power in its middle bins.
	spectrum [regionBins]float32
}

// regionBins is the most of a region that is looked at. VDL2 takes about 24.
const regionBins = 48

// Flicker returns the deviation of its power from frame to frame, over the mean.
func (t *Texture) Flicker() float64 { return t.power.waver(t.Frames) }

// Gathered is about 2 where each frame's power is spread like noise, and more where it is in few bins.
func (t *Texture) Gathered() float64 { return t.gathered / float64(max(t.Frames, 1)) }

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
	excess := t.symbols - t.looks
	return excess / math.Sqrt(max(t.looks, 1)), math.Sqrt(max(excess, 0) / max(t.samples, 1))
}

// lookAtEnvelope measures the envelope of a region's IQ, over so many frames.
func (m *Meter) lookAtEnvelope(s *Signal, first int64, frames int) {
	// VDL2 sends symbolHz symbols a second, in a band that reaches reachHz to each side.
	const symbolHz, reachHz = 10500, 8000
	g, t, bin := m.gram, &s.Texture, m.gram.Nearest(s.Found.Hz)
	passed := 0.0
	for i := range m.gains {
		m.gains[i] = 0
		// A steady line in it would beat with the signal.
		if in := spectrogram.Around(bin+i-regionBins/2, 0).Within(g.All()); math.Abs(float64(i-regionBins/2))*g.BinHz <= reachHz && in.Len() > 0 &&
			m.search.Base(in) < 1+s.Found.Density {
			m.gains[i], passed = float32(1/math.Sqrt(g.Floor.Density(bin)*g.BinHz)/float64(g.Bins)), passed+1
		}
	}
	m.iq = m.wide.Extract(m.iq[:0], m.Recent, bin, first, frames, m.gains[:])
	turn, step := complex(1, 0), cmplx.Rect(1, 2*math.Pi*symbolHz/(regionBins*g.BinHz))
	var look moments
	var line, level complex128
	for _, x := range m.iq {
		power := float64(dsp.Power32(x))
		look.add(power)
		line, level, turn = line+turn*complex(power, 0), level+turn, turn*step
	}
	n := float64(len(m.iq))
	t.envelope.sum, t.envelope.squares = t.envelope.sum+look.sum, t.envelope.squares+look.squares
	t.samples, t.noise = t.samples+n, t.noise+n*passed*m.search.ShadeAt(bin)
	if scatter := look.squares - look.sum*look.sum/n; scatter > 0 {
		t.symbols, t.looks = t.symbols+dsp.Power(line-level*complex(look.sum/n, 0))/scatter, t.looks+1
	}
}

// lookAtRegion adds a region's new frames to its texture.
func (m *Meter) lookAtRegion(s *Signal) {
	// A burst of data rises and falls within edgeFrames.
	const mostFrames, edgeFrames = 512, 2
	g, r, t := m.gram, m.Recent, &s.Texture
	first, last := max(s.listenedTo, r.Oldest, m.frameAt(s.StartAt)+edgeFrames), min(m.frameAt(s.EndAt)-edgeFrames, r.Next-1)
	if t.Frames > mostFrames || last-first < 4 {
		return
	}
	s.listenedTo = last
	if !s.Found.Wide() {
		m.lookAtEnvelope(s, first, int(last-first))
	}
	lo := s.Found.Bins.Middle() - regionBins/2
	own := s.Found.Bins.Within(bins{Lo: lo, Hi: lo + regionBins - 1})
	// This is the noise in one bin of one frame.
	noise := float32(g.Floor.Density(s.Bins.Middle()) * g.RateHz * float64(g.Bins) * 3 / 8)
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
			t.gathered += float64(squares) * float64(own.Len()) / float64(sum*sum)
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
	// What is no wider than a call, and stands this far above dormant interference, is judged by itself.
	const apartRatio = 3
	g := m.gram
	for _, s := range m.Signals {
		if s.Line || s.Gone || !s.Bins.Widen(3+s.Bins.Len()/3).Overlaps(f.Bins) {
			continue
		}
		overShade := f.Density > apartRatio*(m.search.ShadeAt(f.Bins.Middle())-1)
		if !f.Wide() && s.Dormant() && (overShade && f.Density > apartRatio*s.Found.Density || s.Found.Wide() && (overShade || f.Keyed && f.Contrast > apartRatio*apartRatio)) {
			continue
		}
		if s.Missing && (!s.Dormant() || !s.Found.Wide()) {
			continue
		}
		// A faint skirt is a part of it, but no part of its width.
		if (f.Wide() || s.Dormant()) && m.densityBeyond(f, s.Bins) > max(s.Found.Density/8, search.LeastContrast) {
			s.Bins = s.Bins.Join(f.Bins)
			s.Hz, s.Found.WidthHz = g.Hz(float64(s.Bins.Lo+s.Bins.Hi)/2), float64(s.Bins.Len())*g.BinHz
			m.swallow(s)
		}
		return s
	}
	return nil
}

// swallow ends the dormant regions that one which has grown now takes in.
func (m *Meter) swallow(s *Signal) {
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

// Flash says how a finding too brief for any transmission came about.
type Flash uint8

// A Spark is everywhere in its bins at once. A Sweeper passes through them in turn.
const (
	NoFlash Flash = iota
	Spark
	Sweeper
)

// Flash looks inside the slices of a finding. It catches what was too narrow for the slicer to cut out.
func (m *Meter) Flash(f *search.Finding) Flash {
	const (
		// VDL2's shortest burst is a few times shortestS. Sensors in other bands send shorter ones.
		shortestS, foreignS = 0.007, 0.002
		// Single frames say nothing of a signal under framedLevel.
		framedLevel = 2
		// What is at steadyShare of its peak in three slices in a row, or in the last two, is no flash.
		steadyShare = 0.25
	)
	g := m.gram
	over := slices{Lo: max(f.Slices.Lo-1, g.Now+1-int64(m.Recent.Held()/g.Frames), g.Now-5), Hi: g.Now}
	var levels [6]float64
	// A sweep is somewhere in the finding in every slice, but in any one place only once.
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
		} else if (run > 2 || run == 2 && i == over.Len()-1) && (f.Wide() || m.search.ShadeAt(f.Bins.Middle()) > 2) {
			return NoFlash
		}
	}
	if over.Len() < 1 || strongest < max(f.Density, framedLevel*base*max(1, f.Flank/2)) && f.Line || strongest < base/2 {
		return NoFlash
	}
	first, quarter := m.Recent.Next-int64(over.Len()*g.Frames), f.Bins.Len()/4
	lowS, lowPeak := m.lastsS(f.Bins.Middle()-quarter, first, base)
	highS, highPeak := m.lastsS(f.Bins.Middle()+quarter, first, base)
	switch {
	case lowS+highS > 2*shortestS, lowS+highS > 2*foreignS && !m.search.Airband(f.Hz):
		return NoFlash
	case f.Wide() && max(lowPeak-highPeak, highPeak-lowPeak) > 2 && !m.besideWide(f):
		return Sweeper
	}
	return Spark
}

// besideWide reports whether a finding lies where the swings of known broadcast FM could reach.
func (m *Meter) besideWide(f *search.Finding) bool {
	const deviationHz = 75e3
	return sorting.ContainsFunc(m.Near(f.Hz, deviationHz), func(s *Signal) bool { return s.Found.Wide() && s.DurationS() > pauseHangoverS/4 })
}

// lastsS returns for how long the frames from first on hold power around a bin at its own level, and the strongest of them.
func (m *Meter) lastsS(bin int, first int64, base float64) (lastsS float64, peak int) {
	g := m.gram
	frames := int(m.Recent.Next - first)
	for i := range m.columns {
		m.Recent.Read(m.columns[i][:frames], bin+i-1, first)
	}
	noise := 3 * base * g.Floor.Density(bin) * g.RateHz * float64(g.Bins) * 3 / 8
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
