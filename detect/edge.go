package detect

import "math"

// isEdgeSideband finds the modulation of a carrier just past the watched span,
// which has no track, and whose other side may not be in the samples.
func (s *Sensor) isEdgeSideband(f *finding) bool {
	const sidebandRatio, sibilantRatio = 3, 30
	near := around(int(f.center), s.binsIn(sibilantHz)).within(s.background.all())
	carrier := near.lo
	for k := near.lo; k <= near.hi; k++ {
		if s.view.at(k) > s.view.at(carrier) {
			carrier = k
		}
	}
	switch ratio := s.view.at(carrier) / (1 + f.density); {
	case f.wide() || !s.pastEdge(float64(carrier)):
		return false
	case math.Abs(float64(carrier)-f.center)*s.binHz <= sidebandHz:
		return ratio > sidebandRatio
	default:
		return ratio > sibilantRatio && !(s.holdsStill(f) && s.isSharp(f))
	}
}

// pastEdge reports whether bin, or the channel that it is on, is not watched.
func (s *Sensor) pastEdge(bin float64) bool {
	plan := s.config.Plan
	hz := plan.Channels[plan.Nearest(s.airHz(bin))].FrequencyHz
	return !s.watched.has(int(math.Round(bin))) || hz < s.status.LowHz || hz > s.status.HighHz
}
