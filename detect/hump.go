package detect

import "sensed/dsp"

// newPower is the rise over a hump's usual power that it cannot make by itself.
const newPower = 2

// openHump tracks wide interference, or widens the track that it is part of:
// broadcast FM spreads with the loudness of its programme.
func (s *Sensor) openHump(f *finding) *track {
	for _, t := range s.tracks {
		if t.role == interference && !t.closed && t.claim.within(f.bins.widen(cellBins)).len() > 0 {
			t.bins = span{min(t.bins.lo, f.bins.lo), max(t.bins.hi, f.bins.hi)}
			t.center = float64(t.bins.lo+t.bins.hi) / 2
			s.reclaim(t)
			return t
		}
	}
	return s.open(f, interference)
}

// isHumpNoise finds the restless structure of wide interference. Broadcast FM
// makes lines too, but they come and go with the programme.
func (s *Sensor) isHumpNoise(f *finding) bool {
	const leastRegionContrast = 6
	switch _, core := s.humpCeiling(int(f.center)); {
	case !s.underHump(int(f.center)):
		return false
	case s.isBroadcast(f):
		return true
	case f.line:
		return (core || f.contrast > stillContrast) && !s.holdsStill(f) || s.humpHasCollapsed(f)
	}
	return !f.wide() && (f.contrast < leastRegionContrast || f.widthHz < vdl2LowHz || s.humpHasCollapsed(f))
}

// humpHasCollapsed reports whether a finding is what remains of a hump: when the
// programme pauses, broadcast FM gathers its power into its carrier and pilots.
func (s *Sensor) humpHasCollapsed(f *finding) bool {
	const samples, collapsedShare, loneShare = 15, 0.2, 0.1
	for _, t := range s.tracks {
		if t.role != interference || !t.bins.widen(cellBins/2).has(f.bins.lo) || t.broadcastBin != 0 && s.twinShare(f, t) < loneShare {
			continue
		}
		var levels [samples]float32
		for i := range levels {
			levels[i] = float32(s.excess(t.bins.lo + t.bins.len()/4 + i*t.bins.len()/(2*samples)))
		}
		usual := t.meanLevel()
		if before := max(f.slices.lo-2, s.history.oldest()); s.history.mean(span{before, before}, t.bins)-1 < collapsedShare*usual {
			// It had gone altogether.
			continue
		}
		if float64(dsp.Quantile(levels[:], 0.5)) < collapsedShare*usual && s.view.over(t.bins)-1 < newPower*usual {
			return true
		}
	}
	return false
}

func (s *Sensor) underHump(bin int) bool { return s.humps[bin/cellBins] > 0 }

// humpCeiling returns the level that a signal must pass to stand out of the
// interference over bin, and whether bin is under the hump proper, not its skirt.
func (s *Sensor) humpCeiling(bin int) (ceiling float64, core bool) {
	const coreMargin, skirtShare = 4, 0.04
	ceiling = 1
	if !s.underHump(bin) {
		return ceiling, false
	}
	for _, t := range s.tracks {
		if t.role == interference && t.bins.widen(cellBins/2).has(bin) {
			ceiling, core = max(ceiling, coreMargin*(1+t.level)), true
		} else if t.role == interference && t.claim.widen(cellBins).has(bin) {
			ceiling = max(ceiling, 1+skirtShare*t.level)
		}
	}
	return ceiling, core
}
