package detect

import (
	"math"
	"slices"

	"sensed/dsp"
	"sensed/dsp/fft"
)

// dcOffset tells the receiver's DC offset from a carrier exactly on the centre.
//
// The slicer takes each slice's mean out of the spectrum, and such a carrier
// with it. When the mean leaves its resting place, the difference is put back.
// A jump of the offset looks the same, so only modulation makes it a call.
type dcOffset struct {
	// rest is the usual mean, and wander the usual power of departures from it.
	rest   complex128
	wander float64
	slices int
	// away counts the slices of a departure that no call explains.
	away int
	// departed is the recent power of departures.
	departed float64
	// restored is the power over the floor that was put back in the latest slice.
	restored float64
}

func (s *Sensor) restoreCenter(slice *dsp.Slice) {
	const learnSlices, restSlices, wanderSlices, longestAwayS = 6, 8, 64, 3
	// These are in units of the wander. A departure lasts until it falls to a share of its
	// mean, and the next must then be as strong, since the offset has moved meanwhile.
	const departure, leastStay, mostStay, stayShare, awaySlices = 10, 3, 30, 0.25, 16
	d, center := &s.dc, s.dcBin()
	least := departure * d.wander
	if d.restored > 0 {
		least = leastStay * d.wander
	}
	least, d.restored = max(least, min(stayShare*d.departed, mostStay*d.wander)), 0
	if d.slices == 0 || d.away > s.slicesIn(longestAwayS) || s.floor.step != 0 && s.claims[center] == 0 {
		*d = dcOffset{rest: slice.DC, slices: 1}
		return
	}
	power := dsp.Power(slice.DC - d.rest)
	if d.slices > learnSlices && power > least {
		d.departed += (power - d.departed) / awaySlices
		if d.away++; s.claims[center] > 0 {
			d.away = 0
		}
		sum := float32(power * float64(slice.Kept))
		slice.Sum[center-1] += sum / 4
		slice.Sum[center] += sum
		slice.Sum[center+1] += sum / 4
		d.restored = float64(sum) * slice.Scale / s.floor.density(center)
		return
	}
	d.away, d.departed = 0, d.departed-d.departed/awaySlices
	d.wander += (power - d.wander) / float64(min(d.slices, wanderSlices))
	d.slices++
	d.rest += (slice.DC - d.rest) / complex(float64(min(d.slices, restSlices)), 0)
}

// dcShares is how the Hann window spreads a DC offset over the three middle bins.
var dcShares = [...]complex128{-0.5, 1, -0.5}

// withoutDC takes the resting offset out of a tap centred on bin.
func (s *Sensor) withoutDC(taps []fft.Tap, frames []fft.Frame, bin int) []fft.Tap {
	for d, share := range dcShares {
		k := s.dcBin() + d - 1 - bin + fft.TapBins/2
		for f := 0; k >= 0 && k < fft.TapBins && f < len(taps); f++ {
			if !frames[f].Skip {
				taps[f][k] -= complex64(s.dc.rest * share)
			}
		}
	}
	return taps
}

// atDC reports whether a signal centred on bin may be the receiver's own DC spike.
func (s *Sensor) atDC(bin float64) bool { return math.Abs(s.basebandHz(bin)) < blindHz }

// onlyRestored reports whether a finding is mostly what restoreCenter put back.
func (s *Sensor) onlyRestored(f *finding) bool {
	restored := 0.0
	for t := f.slices.lo; t <= f.slices.hi; t++ {
		restored += float64(s.history.at(t).restored) / float64(f.slices.len())
	}
	return f.line && f.bins.has(s.dcBin()) && max(restored, s.dc.restored) > f.density/2
}

// openOnTrial follows a restored carrier until modulation makes it a call.
func (s *Sensor) openOnTrial(f *finding) {
	if !slices.ContainsFunc(s.tracks, func(t *track) bool { return t.role == onTrial && !t.closed }) {
		s.open(f, onTrial)
	}
}

// holdsOffCenter reports whether a track is a carrier of its own, at least leastHz from the DC spike.
func (s *Sensor) holdsOffCenter(t *track, leastHz float64) bool {
	const leastSnapshots = 3
	return t.stillSnapshots >= leastSnapshots && math.Abs(s.basebandHz(t.restingBin)) > leastHz
}

// mayBeFlicker reports whether what has always been at DC may be only its noise,
// which passes for AM when it is stronger in I than in Q, or the reverse. A
// broadcast soon shows a carrier that holds its frequency, or the syllables of speech.
func (s *Sensor) mayBeFlicker(t *track) bool {
	const leastOffHz, leastWaver = 8, 0.35
	if t.call.DurationS > youngS {
		return true
	}
	if s.holdsOffCenter(t, leastOffHz) {
		return false
	}
	var audio moments
	upper := span{s.dcBin() + 2, s.dcBin() + s.binsIn(sidebandHz)}
	for slice := max(t.onset, s.history.oldest()); slice <= s.history.now; slice++ {
		audio.add(s.history.sum(slice, upper) + s.history.sum(slice, s.mirror(upper)))
	}
	return audio.deviation() < leastWaver*audio.mean()
}

// learnSkirt makes the flicker noise around DC part of the background. It is
// the same on both sides, which a signal nearby is not.
func (s *Sensor) learnSkirt() {
	const reachBins = 14
	bins, b := around(s.dcBin(), reachBins), s.background
	b.set(bins, historySlices, func(k int) float64 {
		return max(float64(b.mean[k]), min(s.smoothedLevel(k), s.smoothedLevel(len(s.claims)-k)))
	})
}

func (s *Sensor) smoothedLevel(bin int) float64 { return s.view.over(around(bin, 1)) }

// isDCSkirt finds what lies close to DC and is neither a carrier nor a data
// burst: flicker noise, or the sidebands of a carrier too faint to restore.
func (s *Sensor) isDCSkirt(f *finding) bool {
	if math.Abs(s.basebandHz(f.center)) > sidebandHz {
		return false
	}
	if !f.line {
		return f.widthHz < vdl2LowHz || f.contrast < 2*leastContrast
	}
	if s.history.sum(s.history.now, f.bins) < 0.4*s.view.over(f.bins) && s.atDC(f.center) {
		// The offset jumped, and has come to rest.
		return true
	}
	// A sideband has a twin, and a carrier has none.
	twin := s.mirror(f.bins)
	return math.Abs(f.center-float64(s.dcBin())) > 0.6 && !twin.has(s.dcBin()) && s.highest(twin) > 0.3*f.density
}
