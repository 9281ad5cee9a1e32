package detect

import "math"

const (
	// sibilantHz is how far the sidebands of a badly filtered transmitter reach.
	sibilantHz = 11e3
	// stillContrast is the least at which single slices show whether a line is there.
	stillContrast = 4
)

// explanation returns the reason if something stronger accounts for a finding.
func (s *Sensor) explanation(f *finding) Reason {
	switch {
	case s.isClipping(f):
		return Overload
	case s.isSideband(f) || s.isEdgeSideband(f):
		return Sideband
	case s.isSplatter(f):
		return Splatter
	case s.isDCSkirt(f):
		return DC
	case s.isHumpNoise(f):
		return Interference
	}
	return ""
}

// dismiss lists a finding and spends its evidence, so that it cannot return once its cause has gone.
func (s *Sensor) dismiss(f *finding, reason Reason) {
	// A hump is listed as a whole, and a call's own energy is no artefact.
	if reason == Impulse {
		s.sightSpan(Impulse, 1)
	} else if reason != Interference && s.claims[int(f.center)] == 0 {
		s.reject(f, reason)
	}
	reach := marginBins
	switch reason {
	case Sideband, Interference:
		if f.line && s.history.sum(s.history.now, f.bins) > 0.4*s.view.over(f.bins) {
			// It may yet hold still for long enough to prove a carrier.
			return
		}
	case Image, Impulse:
		reach = s.binsIn(sidebandHz)
	}
	s.background.explain(f.bins.widen(reach), s.history.now+1)
}

// clippedPeak returns the power of what clipped the converter during a finding, or 0.
func (s *Sensor) clippedPeak(f *finding) (peak float64) {
	for t := f.slices.lo; t <= f.slices.hi; t++ {
		peak += float64(s.history.at(t).clippedPeak) / float64(f.slices.len())
	}
	return peak
}

// isClipping rejects all but the strongest signals while the converter clips.
// Strong lines are left to productOf, which can predict them.
func (s *Sensor) isClipping(f *finding) bool {
	const leastLineShare, leastRegionShare = 0.003, 0.2
	if f.line {
		return f.power < leastLineShare*s.clippedPeak(f)
	}
	return f.power < leastRegionShare*s.clippedPeak(f)
}

// isSideband finds the modulation and distortion of a nearby carrier, which
// are the same on both of its sides.
func (s *Sensor) isSideband(f *finding) bool {
	const reachHz, leastTwinShare, leastLineContrast = 20e3, 0.3, 10
	under := s.steadyUnder(f)
	for _, t := range s.tracks {
		distanceHz := math.Abs(f.center-t.center) * s.binHz
		if t == under || !t.line || t.closed || distanceHz > reachHz || f.wide() || f.power > t.level {
			continue
		}
		// Sibilants can be strong this far out, but only distortion makes lines.
		if distanceHz > sidebandHz && f.line && f.contrast > leastLineContrast && f.power > t.level/30 {
			continue
		}
		if distanceHz > sidebandHz && distanceHz < sibilantHz && f.line && f.power < t.level/30 && !s.isSharp(f) {
			return true
		}
		twin := around(int(math.Round(2*t.center-f.center)), max(1, f.bins.len()/2)).within(s.watched)
		if twin.len() < 1 || distanceHz > sidebandHz && f.line && f.contrast < stillContrast && s.ownsCarrier(twin, t) {
			continue
		}
		if s.highest(twin) > leastTwinShare*f.density && (distanceHz <= sidebandHz || !s.holdsStill(f)) {
			t.listenAt = min(t.listenAt, s.history.now)
			return true
		}
	}
	return false
}

// isSharp reports whether a line is as narrow as a carrier, not a peak in a band of hiss.
func (s *Sensor) isSharp(f *finding) bool {
	const leastRatio = 5
	k := f.bins.lo
	return f.density > leastRatio*max(s.highest(span{k - 4, k - 3}), s.highest(span{k + 3, k + 4}))
}

// ownsCarrier reports whether a track other than except has its carrier in bins.
func (s *Sensor) ownsCarrier(bins span, except *track) bool {
	for _, t := range s.tracks {
		if t != except && t.line && bins.widen(1).has(t.bins.lo) {
			return true
		}
	}
	return false
}

// holdsStill reports whether a line has kept its level for longer than speech holds a harmonic.
func (s *Sensor) holdsStill(f *finding) bool {
	const leastS = 0.25
	if !f.line || f.slices.len() < s.slicesIn(leastS) || f.contrast < stillContrast {
		return false
	}
	for t := s.history.now - s.slicesIn(leastS) + 2; t <= s.history.now; t++ {
		if s.history.sum(t, f.bins) < 0.4*s.view.over(f.bins) {
			return false
		}
	}
	return true
}

// isSplatter finds the skirts and key clicks of a much stronger signal.
func (s *Sensor) isSplatter(f *finding) bool {
	const reachHz, clearFlank, clearContrast = 400e3, 1.6, 6
	if !f.line && !f.wide() && s.claimed(f.bins.widen(1)) {
		return true
	}
	// Airband carriers are always signals in their own right. Elsewhere, lines may be parts of anything.
	standsClear := f.contrast > clearContrast && (f.flank < clearFlank || f.line && s.inAirband(f.center))
	for _, t := range s.tracks {
		if t.role != call && t.role != ghost || f.line && t.line || math.Abs(f.center-t.center)*s.binHz > reachHz {
			continue
		}
		together := around(t.onset, 1).has(f.slices.lo) || around(t.lastSeen, 1).has(f.slices.lo)
		if standsClear && !(together && t.wide) || !together && f.slices.lo > f.since && f.contrast > clearContrast {
			continue
		}
		beside := t.wide && together && t.bins.widen(2*t.bins.len()).has(int(f.center))
		if ratio := t.peak / f.density; ratio > 1000 || ratio > 5 && s.connected(f, t) || ratio > 2 && beside {
			return true
		}
	}
	return false
}

// connected reports whether the spectrum stays raised all the way from a finding to a track.
func (s *Sensor) connected(f *finding, t *track) bool {
	from, to := int(min(f.center, t.center)), int(max(f.center, t.center))
	for k := from; k < to; k += cellBins {
		if s.view.over(span{k, min(k+cellBins, to)}) < 1.5 {
			return false
		}
	}
	return true
}
