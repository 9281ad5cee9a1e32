package detect

import (
	"math"

	"sensed/dsp"
)

const (
	// looseSigmas is the least evidence that is put to a detector.
	looseSigmas = 4
	// A carrier's sidebands reach this far.
	sidebandHz = 3600
	// wideHz is the width past which a signal is not an airband transmission.
	wideHz = 22e3
)

// finding is a candidate as measured. Powers are ratios to the floor.
type finding struct {
	// line says that it is a carrier. Otherwise it is a region of energy.
	line bool
	// bins is a line's strongest bin, or a region's extent.
	bins    span
	center  float64
	widthHz float64
	// slices runs from the onset to now. No onset could lie before since.
	slices span
	since  int
	// density is the mean excess in bins, and power the excess summed over the signal.
	density, power float64
	// flank is the level beside it, and contrast its own level over that.
	flank, contrast float64
	// sigmas is the evidence for it, and channelSigmas that of its channel's energy.
	sigmas, channelSigmas float64
	features              Features
	// log10Rate is how often the detector expects as much from noise.
	log10Rate float64
}

func (f *finding) wide() bool { return f.widthHz > wideHz }

// window finds the onset in bins, and shows the slices since then in the view.
func (s *Sensor) window(bins span) (slices span, since int) {
	return s.windowAround(bins, (bins.lo+bins.hi)/2)
}

// windowAround is window for a signal whose power lies around the bin heart.
func (s *Sensor) windowAround(bins span, heart int) (slices span, since int) {
	since = s.history.oldest()
	for _, k := range [...]int{bins.lo, (bins.lo + bins.hi) / 2, heart, bins.hi} {
		since = max(since, int(s.background.quietSince[k]))
	}
	since = min(since, s.history.now)
	slices = span{s.history.onset(bins, s.quietLevel(bins), since), s.history.now}
	s.view.show(slices)
	return slices, since
}

// quietLevel returns the most that bins are expected to hold with no new signal.
func (s *Sensor) quietLevel(bins span) float64 {
	ceiling, _ := s.humpCeiling((bins.lo + bins.hi) / 2)
	return ceiling * average(s.background.limit, bins)
}

// excess returns a bin's power in the view, less its background.
func (s *Sensor) excess(bin int) float64 { return s.view.at(bin) - float64(s.background.base[bin]) }

// novel is excess less the margin of any steady line there.
func (s *Sensor) novel(bin int) float64 { return s.view.at(bin) - float64(s.background.limit[bin]) }

// strongest returns the unclaimed bin that has risen most, or -1.
func (s *Sensor) strongest(bins span) int {
	best := -1
	bins = bins.within(s.watched)
	for k := bins.lo; k <= bins.hi; k++ {
		if s.claims[k] == 0 && (best < 0 || s.novel(k) > s.novel(best)) {
			best = k
		}
	}
	return best
}

// highest returns the greatest excess in bins, or 0.
func (s *Sensor) highest(bins span) float64 {
	most := 0.0
	for k := bins.lo; k <= bins.hi; k++ {
		most = max(most, s.excess(k))
	}
	return most
}

// measureLine measures the carrier at peak, and reports whether it is one.
func (s *Sensor) measureLine(peak int) (finding, bool) {
	// On a raised floor, fluctuations are not lines until they are this strong.
	const raised, leastRaisedContrast = 1.5, 3
	f := finding{line: true, bins: span{peak, peak}}
	f.slices, f.since = s.window(f.bins)
	f.flank = s.lineFlank(peak)
	expected := float64(s.background.limit[peak]) + (f.flank-1)*float64(s.background.base[peak])
	expected = max(expected, s.quietLevel(f.bins)/2+0.5)
	f.density, f.contrast = s.excess(peak), s.view.at(peak)/expected
	f.sigmas = sigmas(s.view.at(peak), expected, s.background.discount(s.view.looks, peak)*s.steadiness(f.bins), f.bins)
	below, above := s.excess(peak-1), s.excess(peak+1)
	f.power = below + f.density + above
	f.center = float64(peak) + dsp.HannPeak(below-f.flank+1, f.density-f.flank+1, above-f.flank+1)
	return f, f.sigmas >= looseSigmas && (f.flank < raised || f.contrast >= leastRaisedContrast)
}

// lineFlank returns the level around a line: the median of the bins on both
// sides or, on a slope, of the higher side.
func (s *Sensor) lineFlank(peak int) float64 {
	const nearest, sideReach, poolReach = 3, 8, 14
	spread := 1 / math.Sqrt(s.view.looks)
	var poolStore, sideStore [2 * poolReach]float32
	pool, flank := poolStore[:0], 1.0
	for _, direction := range [...]int{-1, 1} {
		side := sideStore[:0]
		for d := nearest; d <= poolReach; d++ {
			k := peak + direction*d
			ratio := float32(s.view.at(k)) / s.background.base[k]
			if d <= sideReach {
				side = append(side, ratio)
			}
			if s.claims[k] == 0 {
				pool = append(pool, ratio)
			}
		}
		flank = max(flank, float64(dsp.Quantile(side, 0.45))*(1-2*spread))
	}
	if len(pool) > 0 {
		flank = max(flank, float64(dsp.Quantile(pool, 0.49))*(1-spread/2))
	}
	return flank
}

// smoothed returns the excess averaged over five bins.
func (s *Sensor) smoothed(bin int) float64 {
	bins := around(bin, 2).within(s.background.all())
	return s.view.over(bins) - average(s.background.base, bins)
}

// extent returns the bins around from that stay within 9 dB of an excess of level.
func (s *Sensor) extent(from int, level float64) span {
	const longestDip = 6
	spread := 1 / math.Sqrt(s.view.looks*around(0, 2).independent())
	least := max(level/8, 2.5*spread)
	reach := func(direction int) int {
		last := from
		for k := from + direction; s.background.all().has(k) && (k-last)*direction <= longestDip; k += direction {
			if s.smoothed(k) > least {
				last = k
			}
		}
		return last
	}
	return span{reach(-1), reach(1)}
}

// measureRegion measures the energy in bins.
func (s *Sensor) measureRegion(bins span) finding {
	const dominantShare = 0.25
	f := finding{bins: bins}
	f.slices, f.since = s.window(bins)
	if heart := s.strongest(bins); heart >= 0 && int(s.background.quietSince[heart]) > f.slices.lo &&
		s.excess(heart) > dominantShare*(s.view.over(bins)-1)*float64(bins.len()) {
		// It is mostly a carrier that has already been accounted for.
		f.slices, f.since = s.windowAround(bins, heart)
	}
	var moment, weight float64
	for k := bins.lo; k <= bins.hi; k++ {
		e := s.excess(k)
		f.power += e
		// Calls side by side do not add up to a wide signal.
		if s.claims[k] == 0 && e > 1/math.Sqrt(s.view.looks) {
			f.widthHz += s.binHz
		}
		moment, weight = moment+max(e, 0)*float64(k), weight+max(e, 0)
	}
	f.density, f.center = f.power/float64(bins.len()), float64(bins.lo+bins.hi)/2
	if weight > 0 {
		f.center = moment / weight
	}
	f.flank = max(1, s.regionFlank(span{bins.lo - 10, bins.lo - 3}), s.regionFlank(span{bins.hi + 3, bins.hi + 10}))
	level, expected := s.view.over(bins), average(s.background.limit, bins)*f.flank
	f.contrast, f.sigmas = level/expected, sigmas(level, expected, s.view.looks, bins)
	return f
}

// regionFlank returns the median level of bins. Past the span's edge it cannot
// be known, and is taken as too high for any signal to stand out.
func (s *Sensor) regionFlank(bins span) float64 {
	if bins != bins.within(s.background.all()) {
		return math.MaxFloat32
	}
	var store [cellBins]float32
	ratios := store[:0]
	for k := bins.lo; k <= bins.hi; k++ {
		ratios = append(ratios, float32(s.view.at(k))/s.background.base[k])
	}
	return float64(dsp.Quantile(ratios, 0.4))
}

// pedestal returns the wide signal that a line is only a part of, as the tones of FSK are.
func (s *Sensor) pedestal(line *finding) (span, bool) {
	const leastFlank, leastShare = 3, 0.3
	if line.flank < leastFlank || s.underHump(line.bins.lo) {
		return span{}, false
	}
	bins := s.extent(line.bins.lo, line.flank-1)
	// Capping each bin keeps this line and any others out of the sum. Outside
	// the airband, other lines on the same lasting pedestal are parts of one signal.
	ceiling, leastHz := line.flank, 3*wideHz
	middle := (line.slices.lo + line.slices.hi) / 2
	if !s.inAirband(line.center) && s.history.mean(span{middle, middle}, around(line.bins.lo+10, 2)) > leastFlank {
		ceiling, leastHz = line.density, 4*sidebandHz
	}
	power := 0.0
	for k := bins.lo; k <= bins.hi; k++ {
		if !around(line.bins.lo, marginBins).has(k) {
			power += min(s.excess(k), ceiling)
		}
	}
	return bins, float64(bins.len())*s.binHz > leastHz && power > leastShare*line.power
}

// channelEnergy returns the evidence in a channel's power, over its own best window.
func (s *Sensor) channelEnergy(bins span, flank float64) float64 {
	if s.estimator != nil {
		return s.estimator.channelEnergy(s, bins, flank)
	}
	slices, _ := s.window(bins)
	return sigmas(s.history.mean(slices, bins), s.expectedIn(bins, flank), s.view.looks, bins)
}

// expectedIn returns the level that a channel's power is set against.
func (s *Sensor) expectedIn(bins span, flank float64) float64 {
	const raised = 1.3
	expected := average(s.background.limit, bins)
	if flank > raised {
		expected *= flank
	}
	return expected
}
