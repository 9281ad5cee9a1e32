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
	// restored is the power over the floor that was put back in the latest slice.
	restored float64
}

func (s *Sensor) restoreCenter(slice *dsp.Slice) {
	const learnSlices, restSlices, wanderSlices, departure, longestAwayS = 6, 8, 64, 30, 3
	d, center := &s.dc, s.dcBin()
	d.restored = 0
	if d.slices == 0 || d.away > s.slicesIn(longestAwayS) || s.floor.step != 0 && s.claims[center] == 0 {
		*d = dcOffset{rest: slice.DC, slices: 1}
		return
	}
	power := dsp.Power(slice.DC - d.rest)
	if d.slices > learnSlices && power > departure*d.wander {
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
	d.away = 0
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
	return f.line && f.bins.has(s.dcBin()) && s.dc.restored > f.density/2
}

// openOnTrial follows a restored carrier until modulation makes it a call.
func (s *Sensor) openOnTrial(f *finding) {
	if !slices.ContainsFunc(s.tracks, func(t *track) bool { return t.role == onTrial && !t.closed }) {
		s.open(f, onTrial)
	}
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
