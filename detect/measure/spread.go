package measure

import (
	"math"
	"slices"

	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
)

// Spread is the spectrum of a signal outside the airband, where most signals have no lasting carrier. FM and FSK keep
// their power and move it about, so such a signal is followed as a region that grows and shrinks with it.
type Spread struct {
	// Occupied are the bins that hold 99% of its power, and WidthHz their width. That is 0 until it has been measured.
	Occupied bins
	WidthHz  float64
	// FromLine says that it was found as a line, whose power then proved to be spread.
	FromLine bool

	// mean is the running mean of the excess in each bin from low up, over so many slices.
	mean   []float32
	low    int
	slices int
	// variances are each slice's variance of frequency, in square bins, and count their number.
	variances moments
	count     int
	// looks is the number of independent noise powers in a bin of a slice.
	looks float64
	// run counts a line's latest slices in which its power was spread.
	run int
}

const (
	// A line is examined from spreadingCN0Hz, 38 dB-Hz. Spread over a narrow channel, less would sink into the noise.
	spreadingCN0Hz = 6300
	// A signal's power is known after youngSlices, and does not change by steadyRatio from one slice to the next.
	youngSlices, steadyRatio = 12, 1.7
	// The spectrum is a mean over memorySlices, about 5 s, which outlasts the pauses of speech.
	memorySlices = 256
)

// spreads reports whether a signal is outside the airband, and past the key click that fills its first slices.
func (m *Meter) spreads(s *Signal) bool {
	return float64(m.gram.Now) >= s.StartAt+2 && !s.Repeat && !s.dropped && !m.search.Airband(s.Hz)
}

// examineLine makes a region of a line that the latest slice has shown to be FM or data. It follows the line's own
// tests, which take the carrier's swinging away for a key-down.
func (m *Meter) examineLine(s *Signal) {
	if !s.Line || s.RecentCN0Hz < spreadingCN0Hz || !m.spreads(s) {
		return
	}
	if in, power := m.extentNow(s); m.isSpread(s, power) {
		in = in.Join(spectrogram.Around(s.middle, m.gram.BinsIn(search.SidebandHz)))
		m.becomeRegion(s, in, m.powerIn(s, m.gram.Now, in))
		m.spreadTo(s, in, power)
		m.Claim(s)
	}
}

// examineRegion updates an active region's bins from the latest slice, before it is followed there.
func (m *Meter) examineRegion(s *Signal) {
	if !s.Line && !s.Gone && m.spreads(s) {
		in, power := m.extentNow(s)
		m.spreadTo(s, in, power)
	}
}

func (m *Meter) spreadTo(s *Signal, in bins, power float64) {
	g := m.gram
	if in != s.Bins {
		if m.endParts(s, in); s.Found.Keyed {
			s.base[0] = float32(m.search.Base(in))
		}
	}
	// A slice that it fills only in part is mostly a click.
	const wholeShare = 0.7
	if s.Bins = in; power*g.BinHz > wholeShare*s.RecentCN0Hz {
		s.Spread.add(g, in, s.base[0])
		s.Bins, s.Hz = s.Spread.trim(), g.Hz(s.Spread.centroid())
		s.Spread.WidthHz = float64(s.Spread.Occupied.Len()) * g.BinHz
	}
}

// extentNow returns the bins that a signal may have spread to in the latest slice, and the power in them. Its power is
// steady, so whatever would raise that is another signal's.
func (m *Meter) extentNow(s *Signal) (bins, float64) {
	g, own := m.gram, s.Bins
	if s.Line {
		own = spectrogram.Around(s.middle, 1)
	}
	ownPower := m.powerIn(s, g.Now, own)
	// After a gap, what lies beside it is the next burst.
	if s.Missing && (!s.Line || float64(g.Now) > s.EndAt+search.SettleSlices) {
		return own, ownPower
	}
	in, power := m.grow(s, own, ownPower)
	usual := max(s.RecentCN0Hz, s.InitialCN0Hz) / g.BinHz
	if first := int64(s.StartAt) + 1; g.Now < first+youngSlices && first >= g.Oldest() {
		if twin, found := m.twinTone(s, in, first); found {
			in = in.Join(twin)
			in, power = m.grow(s, in, m.powerIn(s, g.Now, in))
		}
		// It may have been found by one of its peaks, so the power that counts is all that it began with.
		usual = max(usual, m.powerIn(s, first, in))
	}
	if power > steadyRatio*usual {
		return own, ownPower
	}
	return in, power
}

// twinTone returns the bins of a tone near some others that came up with them in the slice first, as the other tone of FSK does.
func (m *Meter) twinTone(s *Signal, in bins, first int64) (twin bins, found bool) {
	// A pager's tones are 9 kHz apart. Each has at least leastShare of the other's power over a few slices, which no sideband of AM has.
	const reachHz, leastShare = 10e3, 0.4
	g := m.gram
	since, before := sliceSpan{Lo: first, Hi: g.Now}, sliceSpan{Lo: max(first-youngSlices, g.Oldest()), Hi: first - 2*youngSlices/3}
	if !s.Found.Keyed || before.Len() < 1 || in.Len() > g.BinsIn(reachHz) {
		return twin, false
	}
	least := leastShare * m.excess(s, since, in) * float64(in.Len()) / 3
	near := in.Widen(g.BinsIn(reachHz)).Within(m.search.Watched)
	for k := near.Lo; k <= near.Hi; k++ {
		tone := spectrogram.Around(k, 1)
		if level := m.excess(s, since, tone); !tone.Overlaps(in) && level > least && m.excess(s, before, tone) < level/10 && m.excess(s, spectrogram.Around(first, 0), tone) > level/10 {
			twin, least, found = tone, level, true
		}
	}
	return twin, found
}

// isSpread reports whether a line, which has some power in all, is FM or data.
func (m *Meter) isSpread(s *Signal, power float64) bool {
	// The sidebands of AM hold at most a third of its power. A spur may be passed by something else for a slice.
	const spreadShare, sureRun = 0.4, 2
	g, a := m.gram, &s.Modulation
	steady := power*g.BinHz > s.RecentCN0Hz/steadyRatio && float64(g.Now) <= s.EndAt+search.SettleSlices
	if s.Spread.run++; !steady || m.powerIn(s, g.Now, spectrogram.Around(s.middle, 1)) > (1-spreadShare)*power {
		s.Spread.run = 0
	}
	// A carrier that is lost while its power goes on has swung away.
	lost := s.Missing && steady && !s.Dormant() && float64(g.Now) > s.EndAt && power*g.BinHz < steadyRatio*s.RecentCN0Hz
	if lost || s.Spread.run >= sureRun || s.Spread.run > 0 && !s.Dormant() && float64(g.Now) > s.StartAt+youngSlices {
		return true
	}
	const (
		// In one segment, noise makes the sidebands deviate by the power in noiseHz. A transmitter's own phase noise
		// stays under leastShare of the carrier.
		noiseHz, sigmas, leastShare, leastSegments = 600, 5, 0.01, 5
		// The ripple of a power supply is steady, where syllables vary by syllableVariation.
		syllableVariation = 0.7
	)
	noise, quadrature := noiseHz/s.CN0Hz(), a.Quadrature()
	if s.Missing || s.Gone || a.Segments < leastSegments || quadrature < max(leastShare, sigmas*noise/math.Sqrt(float64(a.Segments))) {
		return false
	}
	// The sidebands of PM count against AM, where a neighbour counts neither way.
	if a.Power(0, math.Inf(1)) < -quadrature/2 {
		return !s.Dormant() || a.quadrature.variation(a.Segments) > syllableVariation+2*noise/quadrature
	}
	// Data that is little wider than a line has more sidebands than carrier, and no more power beside the line than in it.
	return !s.Dormant() && quadrature > 1 && m.powerIn(s, g.Now, m.reach(s))*g.BinHz < steadyRatio*s.RecentCN0Hz
}

// powerIn sums a signal's excess over some bins of a slice.
func (m *Meter) powerIn(s *Signal, slice int64, in bins) float64 {
	return m.excess(s, spectrogram.Around(slice, 0), in) * float64(in.Len())
}

// grow widens some bins for as long as those beside them are raised, and returns them with their power.
func (m *Meter) grow(s *Signal, in bins, power float64) (bins, float64) {
	// Noise does not double in stepBins together. What lies under skirtShare of a signal's mean density is its skirt.
	const stepBins, leastExcess, skirtShare = 3, 1, 0.01
	for grew := true; grew; {
		grew = false
		for _, next := range [...]bins{{Lo: in.Lo - stepBins, Hi: in.Lo - 1}, {Lo: in.Hi + 1, Hi: in.Hi + stepBins}} {
			if next = next.Within(m.search.Watched); next.Len() < stepBins {
				continue
			}
			if more := m.powerIn(s, m.gram.Now, next); more/stepBins > max(leastExcess*m.search.WidebandAt(next.Lo), skirtShare*power/float64(in.Len())) {
				in, power, grew = in.Join(next), power+more, true
			}
		}
	}
	return in, power
}

// becomeRegion stops following a line by its carrier.
func (m *Meter) becomeRegion(s *Signal, in bins, power float64) {
	m.Attend(s, Continuous)
	m.spare, s.carrier = append(m.spare, s.carrier), nil
	// So far, only the line's share of its power was counted.
	cn0Hz := power * m.gram.BinHz
	if gain := cn0Hz / s.CN0Hz(); gain > steadyRatio || !s.Found.Keyed {
		s.seen.cn0Hz, s.seen.referred = s.seen.cn0Hz*gain, s.seen.referred*gain
	}
	s.Line, s.Spread.FromLine, s.watch, s.presence, s.pending = false, true, watch{}, presence{}, sums{}
	s.RecentCN0Hz, s.InitialCN0Hz, s.base[0] = cn0Hz, cn0Hz, 1
	s.Gone = false
	m.confirm(s, float64(m.gram.Now+1))
	f := &s.Found
	f.Line, f.Bins, f.WidthHz, f.Density = false, in, float64(in.Len())*m.gram.BinHz, power/float64(in.Len())
}

// endParts ends the other signals that were found within a signal's bins, as its peaks. What is older or far weaker
// is left, since it is a spur that will be there afterwards.
func (m *Meter) endParts(s *Signal, in bins) {
	const partShare, peakRatio = 0.01, 10
	for _, other := range m.Signals {
		spur := other.Dormant() && (other.RecentCN0Hz < partShare*s.RecentCN0Hz || other.StartAt < s.StartAt-youngSlices)
		if other != s && !other.Gone && in.Has(other.Bins.Middle()) && other.RecentCN0Hz < steadyRatio*s.RecentCN0Hz && !spur {
			if other.Found.Keyed && other.StartAt < s.StartAt && other.StartAt > s.StartAt-youngSlices && other.RecentCN0Hz > s.RecentCN0Hz/peakRatio {
				// The peaks of one signal are not all found at once.
				s.seen.scale((s.EndAt - other.StartAt) / max(s.EndAt-s.StartAt, 1))
				s.StartAt, s.StartS = other.StartAt, other.StartS
			}
			other.Repeat, other.Gone = true, true
			if other.Line && other.Dormant() {
				m.search.ForgetLine(m.reach(other))
			}
		}
	}
}

// add takes in the latest slice's excess over base, in bins that hold all those of the spectrum so far.
func (p *Spread) add(g *spectrogram.Spectrogram, in bins, base float32) {
	if len(p.mean) == 0 {
		p.low = in.Lo
	}
	in = in.Join(bins{Lo: p.low, Hi: p.low + len(p.mean) - 1})
	p.mean = slices.Insert(p.mean, 0, make([]float32, p.low-in.Lo)...)
	p.mean, p.low = append(p.mean, make([]float32, in.Len()-len(p.mean))...), in.Lo
	p.slices, p.looks = min(p.slices+1, memorySlices), g.UsualLooks
	center := 0.0
	if p.slices > search.SettleSlices {
		center = p.centroid() - float64(p.low)
	}
	var power, moment float64
	for i, v := range g.Row(g.Now).Power[in.Lo : in.Hi+1] {
		excess, d := v-base, float64(i)-center
		p.mean[i] += (excess - p.mean[i]) / float32(p.slices)
		power, moment = power+float64(excess), moment+float64(excess)*d*d
	}
	if p.slices > search.SettleSlices && power > 0 {
		p.variances.add(moment / power)
		p.count++
	}
}

// trim drops the bins at its edges that have gone quiet, sets Occupied, and returns the rest.
func (p *Spread) trim() bins {
	const leastBins, quietShare, leastExcess, outsideShare = 5, 1e-3, 0.03, 0.01
	total := float32(spectrogram.Average(p.mean, bins{Hi: len(p.mean) - 1})) * float32(len(p.mean))
	// Bins that have only just been taken in are kept, although their mean is still low.
	if quiet := max(leastExcess, quietShare*total/float32(len(p.mean))); p.slices == memorySlices && len(p.mean) > leastBins {
		if p.mean[len(p.mean)-1] < quiet {
			p.mean = p.mean[:len(p.mean)-1]
		}
		if p.mean[0] < quiet {
			p.mean, p.low = slices.Delete(p.mean, 0, 1), p.low+1
		}
	}
	lo, hi := 0, len(p.mean)-1
	for sum := p.mean[lo]; lo < hi && sum < outsideShare/2*total; sum += p.mean[lo] {
		lo++
	}
	for sum := p.mean[hi]; lo < hi && sum < outsideShare/2*total; sum += p.mean[hi] {
		hi--
	}
	p.Occupied = bins{Lo: p.low + lo, Hi: p.low + hi}
	return bins{Lo: p.low, Hi: p.low + len(p.mean) - 1}
}

func (p *Spread) centroid() float64 {
	var power, moment float64
	for i, v := range p.mean {
		power, moment = power+float64(max(v, 0)), moment+float64(max(v, 0))*float64(i)
	}
	return float64(p.low) + moment/max(power, 1e-9)
}

// Breathing says how much its width changes from slice to slice, as that of FM does with the loudness of its programme.
type Breathing struct {
	// Variation is the coefficient of variation of the square of its width, and Noise the part of it that noise makes.
	Variation, Noise float64
	// Chance is about what random data of its width would give.
	Chance float64
	Slices int
}

// Breathing measures the slices so far.
func (p *Spread) Breathing() Breathing {
	if p.count < 2 {
		return Breathing{}
	}
	center, usual := p.centroid()-float64(p.low), p.variances.sum/float64(p.count)
	var power, scatter float64
	for i, v := range p.mean {
		d := float64(i) - center
		power, scatter = power+float64(v), scatter+(1+2*float64(max(v, 0)))*(d*d-usual)*(d*d-usual)
	}
	return Breathing{
		Variation: p.variances.variation(p.count), Noise: math.Sqrt(scatter*dsp.HannBinVariance/p.looks) / math.Abs(power*usual),
		Chance: 1 / math.Sqrt(p.looks*spectrogram.Independent(p.Occupied)), Slices: p.count,
	}
}
