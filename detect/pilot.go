package detect

import "math"

// Broadcast FM swings up to deviationHz, and carries a stereo pilot even when its programme is silent.
const pilotHz, deviationHz = 19e3, 75e3

// quietBroadcast returns the carrier of the broadcast FM that a finding belongs
// to, if any. In a quiet moment that looks like a call, but its pilot puts an
// equal copy of it on each side, at a distance that no two channels have.
func (s *Sensor) quietBroadcast(f *finding) (carrier float64, ok bool) {
	// A murmur of programme smears them all.
	smeared := s.binsIn(pilotHz / 4)
	for _, side := range [...]float64{0, -1, 1} {
		carrier := f.center + side*pilotHz/s.binHz
		if s.inAirband(carrier) && (s.hasPilots(carrier, 1) || s.hasPilots(carrier, smeared)) {
			return carrier, true
		}
	}
	return 0, false
}

// hasPilots reports whether what lies within reach bins of carrier has those copies.
func (s *Sensor) hasPilots(carrier float64, reach int) bool {
	const leastShare, mostShare, mostImbalance, leastSigmas, mostOff, valleyShare = 0.008, 1.5, 2.5, 2.5, 0.4, 0.4
	measure := func(offsetHz float64) (power, off float64) {
		center := carrier + offsetHz/s.binHz
		bins := around(int(math.Round(center)), reach)
		if bins != bins.within(s.background.all()) {
			return 0, 0
		}
		for k := bins.lo; k <= bins.hi; k++ {
			power, off = power+s.excess(k), off+s.excess(k)*(float64(k)-center)
		}
		return power, math.Abs(off / power)
	}
	own, _ := measure(0)
	bins := around(0, reach)
	noise := float64(bins.len()) / math.Sqrt(s.view.looks*bins.independent())
	var copies [2]float64
	for i, side := range [...]float64{-1, 1} {
		power, off := measure(side * pilotHz)
		valley, _ := measure(side * pilotHz * 1.5)
		if power < max(leastShare*own, leastSigmas*noise) || power > mostShare*own || off > mostOff*math.Sqrt(float64(reach)) || valley > valleyShare*power+2*noise {
			return false
		}
		copies[i] = power
	}
	return max(copies[0], copies[1]) < mostImbalance*min(copies[0], copies[1])
}

// openBroadcast tracks the width that a quiet broadcast will fill when its programme resumes.
func (s *Sensor) openBroadcast(carrier float64) {
	whole := s.measureRegion(around(int(math.Round(carrier)), s.binsIn(deviationHz)).within(s.background.all()))
	s.openHump(&whole).broadcastBin = carrier
}

// twinShare returns how much of a finding is repeated across a broadcast's
// carrier. The broadcast's own spectrum is the same on both sides, and a call has no twin.
func (s *Sensor) twinShare(f *finding, broadcast *track) float64 {
	twin := around(int(math.Round(2*broadcast.broadcastBin-f.center)), max(marginBins, f.bins.len()/2))
	switch {
	case twin != twin.within(s.background.all()):
		return 0
	case f.line:
		return s.highest(twin) / f.density
	}
	return (s.view.over(twin) - 1) / f.density
}

// isBroadcast reports whether a finding is a part of a broadcast whose carrier is known.
func (s *Sensor) isBroadcast(f *finding) bool {
	const leastTwinShare = 0.4
	for _, t := range s.tracks {
		if t.broadcastBin != 0 && !t.closed && t.claim.has(int(f.center)) && !f.wide() &&
			f.power < newPower*t.meanPower() && s.twinShare(f, t) > leastTwinShare {
			return true
		}
	}
	return false
}
