package detect

import (
	"cmp"
	"math"
	"slices"
)

const (
	// Distortion needs one signal of strongParentDBHz, and can mix in any from weakParentDBHz.
	strongParentDBHz, weakParentDBHz = 68, 40
	mostParents                      = 6
	// A soft nonlinearity shows up to softOrder, and clipping up to clippedOrder.
	softOrder, clippedOrder = 5, 11
	// mostCubic bounds a in y = x − a·x·|x|²: a receiver that bad saturates 14 dB below full scale.
	mostCubic = 8
	// nonlinearS is how long the status remembers a product.
	nonlinearS = 10
)

// mixture is a product of signals: Σ times·frequency.
type mixture struct {
	parents [3]*track
	times   [3]int
}

// distortion is what is known of the receiver's nonlinearity.
type distortion struct {
	// cubic is the square of a as last measured, or 0.
	cubic   float64
	seenAt  int
	parents []*track
}

// productOf returns the mixture of strong calls that a finding is, if any.
func (s *Sensor) productOf(f *finding) (mixture, bool) {
	parents := s.distortion.parents[:0]
	for _, t := range s.tracks {
		if t.role == call && !t.wide && s.cn0DBHz(t.meanPower()) >= weakParentDBHz && t.lastSeen >= f.slices.lo {
			parents = append(parents, t)
		}
	}
	s.distortion.parents = parents
	slices.SortFunc(parents, func(a, b *track) int { return cmp.Compare(b.meanPower(), a.meanPower()) })
	parents = parents[:min(len(parents), mostParents)]
	order, clipped := softOrder, s.clippedPeak(f) > 0
	if clipped {
		order = clippedOrder
	}
	for i, a := range parents {
		if s.cn0DBHz(a.meanPower()) < strongParentDBHz || f.power > a.meanPower()/2 {
			break
		}
		for m := range mixtures(a, parents[i+1:], order) {
			if s.lands(m, f) && m.canReach(f.power) && (clipped || s.fits(m, f, parents)) {
				return m, true
			}
		}
	}
	return mixture{}, false
}

// mixtures yields the products of a with others. A nonlinearity that treats I
// and Q alike makes only those whose multiples sum to 1, modulo 4.
func mixtures(a *track, others []*track, order int) func(func(mixture) bool) {
	return func(yield func(mixture) bool) {
		for m := -order; m <= order; m++ {
			if m != 1 && m&3 == 1 && !yield(mixture{[3]*track{a}, [3]int{m}}) {
				return
			}
			rest := order - max(m, -m)
			for n := -rest; n <= rest; n++ {
				for _, b := range others {
					if m != 0 && n != 0 && (m+n)&3 == 1 && !yield(mixture{[3]*track{a, b}, [3]int{m, n}}) {
						return
					}
				}
			}
		}
		for i, b := range others {
			for _, c := range others[i+1:] {
				for _, times := range [...][3]int{{1, 1, -1}, {1, -1, 1}, {-1, 1, 1}, {-1, -1, -1}} {
					if !yield(mixture{[3]*track{a, b, c}, times}) {
						return
					}
				}
			}
		}
	}
}

// lands reports whether a mixture falls on a finding, after aliasing.
func (s *Sensor) lands(m mixture, f *finding) bool {
	const lineErrorHz, parentErrorHz, faintErrorHz, regionErrorHz = 60, 20, 150, 4000
	hz, toleranceHz := -s.basebandHz(f.center), float64(lineErrorHz)
	if f.density < 4*weakLevel {
		toleranceHz += faintErrorHz
	}
	if !f.line {
		toleranceHz += regionErrorHz
	}
	for i, t := range m.parents {
		if t != nil {
			hz += float64(m.times[i]) * s.basebandHz(t.center)
			toleranceHz += math.Abs(float64(m.times[i])) * parentErrorHz
			if !t.line && f.line {
				return false
			}
		}
	}
	return math.Abs(math.Remainder(hz, s.config.RateHz)) < toleranceHz
}

// canReach reports whether a mixture can be so strong, even in a hard limiter.
func (m mixture) canReach(power float64) bool {
	strongest := m.parents[0].meanPower()
	most := strongest
	for i, t := range m.parents {
		if t != nil {
			most *= math.Pow(t.meanPower()/strongest, math.Abs(float64(m.times[i])))
		}
	}
	return power < 2*most
}

// fits reports whether a soft nonlinearity explains a finding. Channels lie on
// a raster, so the frequency alone would often match a real call.
func (s *Sensor) fits(m mixture, f *finding, parents []*track) bool {
	const levelRange = 8
	latest, order, unit := 0, 0, 1.0
	for i, t := range m.parents {
		if t != nil {
			times := max(m.times[i], -m.times[i])
			latest, order, unit = max(latest, t.onset), order+times, unit*math.Pow(s.fullScale(t), float64(times))
		}
	}
	if m.parents[2] != nil {
		// Three different signals mix in twice as many ways.
		unit *= 4
	}
	d, cubic := &s.distortion, f.power*s.floor.density(f.bins.lo)*s.binHz/unit
	together := s.cameWith(f, latest)
	switch {
	case order > 3:
		return s.status.Nonlinear && (together || f.density < 4*weakLevel)
	case d.cubic > 0 && cubic < d.cubic*levelRange && cubic > d.cubic/levelRange:
		return together || f.slices.lo > latest || f.density < weakLevel
	case together && cubic < mostCubic*mostCubic && s.witnessed(cubic, parents):
		d.cubic = cubic
		return true
	}
	return false
}

// fullScale returns a track's power as a share of full scale.
func (s *Sensor) fullScale(t *track) float64 {
	return t.meanPower() * s.floor.density(t.bins.lo) * s.binHz
}

// cameWith reports whether a finding began at slice. A faint signal's onset is
// vague, so this compares its level between the two.
func (s *Sensor) cameWith(f *finding, slice int) bool {
	stretch, wanted := span{max(slice+1, f.since), f.slices.lo - 1}, f.density
	if f.slices.lo < slice {
		stretch, wanted = span{f.slices.lo, slice - 2}, 0
	}
	if stretch.len() < 2 {
		return true
	}
	level := s.history.mean(stretch, f.bins) - average(s.background.base, f.bins)
	return math.Abs(level-wanted) < max(0.6*f.density, 2/math.Sqrt(s.history.looks(stretch)))
}

// witnessed reports whether the two strongest calls show the products that
// such a nonlinearity must give them, wherever those could be seen.
func (s *Sensor) witnessed(cubic float64, parents []*track) bool {
	const leastShare, visibleSigmas = 0.1, 10
	if len(parents) < 2 || !parents[0].line || !parents[1].line {
		return true
	}
	for i, a := range parents[:2] {
		b := parents[1-i]
		bin := int(math.Round(2*a.center - b.center))
		if !s.watched.has(bin) || max(a.onset, b.onset) > s.view.slices.lo+1 {
			continue
		}
		predicted := cubic * s.fullScale(a) * s.fullScale(a) * s.fullScale(b) / (s.floor.density(bin) * s.binHz)
		if predicted*math.Sqrt(s.view.looks) > visibleSigmas && s.highest(around(bin, 1)) < leastShare*predicted {
			return false
		}
	}
	return true
}

// outshone reports whether, under clipping, a stronger new line lies anywhere.
// A limiter makes products within a decibel of their weaker parent, so the
// order in which lines are settled must be exact.
func (s *Sensor) outshone(f *finding) bool {
	if !f.line || s.clippedPeak(f) == 0 {
		return false
	}
	for k := s.watched.lo; k <= s.watched.hi; k++ {
		bins := around(k, 1)
		if s.claims[k] == 0 && int(s.background.quietSince[k]) <= s.history.now && !around(f.bins.lo, marginBins).has(k) &&
			(s.novel(bins.lo)+s.novel(k)+s.novel(bins.hi))*s.floor.density(k) > f.power*s.floor.density(f.bins.lo) {
			return true
		}
	}
	return false
}

// openGhost tracks a product, so that its own sidebands are explained too.
// It hides whatever else is on its channel, which is therefore unknown.
func (s *Sensor) openGhost(f *finding, m mixture) {
	t := s.open(f, ghost)
	t.parents = m.parents
	channel := s.channelOf(t.center)
	s.doubt(t, span{channel, channel})
	s.distortion.seenAt = s.history.now
}

// orphaned reports whether one of a ghost's parents has ended, and where.
func (t *track) orphaned() (lastSeen int, orphaned bool) {
	for _, parent := range t.parents {
		if parent != nil && parent.closed {
			return parent.lastSeen, true
		}
	}
	return 0, false
}
