package explain

import (
	"iter"
	"math"

	"sensed/detect/measure"
	"sensed/detect/search"
	"sensed/dsp"
)

const (
	// Distortion needs one signal of strongParentHz, 66 dB-Hz. The strongest few others are tried with it.
	strongParentHz, mostParents = 4e6, 6
	// A soft nonlinearity shows up to softOrder, and clipping up to clippedOrder.
	softOrder, clippedOrder = 5, 11
	// In y = x − x·|x|²/P, the worst receiver has a power P of worstFullScale. An amplifier
	// ahead of it may saturate sooner, but no sooner than at worstHz, 85 dB-Hz.
	worstFullScale, worstHz = 1.0 / 8, 3e8
)

// mixture is a product of signals: Σ times·frequency.
type mixture struct {
	parents [3]*measure.Signal
	times   [3]int
}

// intermodulation: an amplifier that is driven hard mixes its signals. The
// products lie at whole sums of their frequencies, and begin with the last of them.
func intermodulation(s *measure.Signal, scene *Scene) (*measure.Signal, bool) {
	var store [mostParents]*measure.Signal
	parents := strongest(store[:0], s, scene)
	order := softOrder
	if clippedHz(s, scene) > 0 {
		order = clippedOrder
	}
	for i, a := range parents {
		if a.LevelHz < strongParentHz {
			break
		}
		for m := range mixtures(a, parents[i+1:], order) {
			if m.accountsFor(s, scene, order == clippedOrder) {
				return a, true
			}
		}
		// The strongest also mixes with every spur.
		for _, b := range scene.Near(2*a.Hz-s.Hz, unlockedSlackHz) {
			if outweighs(b, s, scene) && b != a && (mixture{[3]*measure.Signal{a, b}, [3]int{2, -1}}).accountsFor(s, scene, order == clippedOrder) {
				return a, true
			}
		}
	}
	return nil, false
}

// outweighs reports whether one signal is stronger than another. A limiter makes
// products within a decibel of their weaker parent, so the two are compared over the same slices.
func outweighs(a, b *measure.Signal, scene *Scene) bool {
	if !scene.CameWith(a, b) {
		return a.LevelHz > b.CN0Hz()
	}
	floor := scene.Gram.Floor
	return a.FoundHz*floor.Density(a.Bins.Middle()) > b.FoundHz*floor.Density(b.Bins.Middle())
}

// strongest appends the strongest signals that outweigh s, in order, as far as dst has room.
func strongest(dst []*measure.Signal, s *measure.Signal, scene *Scene) []*measure.Signal {
	least := s.CN0Hz() / 4
	for _, other := range scene.Signals {
		if other.LevelHz <= least || !outweighs(other, s, scene) || other.Found.Wide() || other.EndAt < s.StartAt || other.StartAt > s.EndAt {
			continue
		}
		if len(dst) < cap(dst) {
			dst = append(dst, nil)
		}
		i := len(dst) - 1
		for ; i > 0 && dst[i-1].LevelHz < other.LevelHz; i-- {
			dst[i] = dst[i-1]
		}
		if dst[i] = other; len(dst) == cap(dst) {
			least = dst[len(dst)-1].LevelHz
		}
	}
	return dst
}

// mixtures yields the products of a with others. A nonlinearity that treats I
// and Q alike makes only those whose multiples sum to 1, modulo 4.
func mixtures(a *measure.Signal, others []*measure.Signal, order int) iter.Seq[mixture] {
	return func(yield func(mixture) bool) {
		for m := -order; m <= order; m++ {
			if m != 1 && m&3 == 1 && !yield(mixture{[3]*measure.Signal{a}, [3]int{m}}) {
				return
			}
			rest := order - max(m, -m)
			for n := -rest; n <= rest; n++ {
				for _, b := range others {
					if m != 0 && n != 0 && (m+n)&3 == 1 && !yield(mixture{[3]*measure.Signal{a, b}, [3]int{m, n}}) {
						return
					}
				}
			}
		}
		for i, b := range others {
			for _, c := range others[i+1:] {
				for _, times := range [...][3]int{{1, 1, -1}, {1, -1, 1}, {-1, 1, 1}, {-1, -1, -1}} {
					if !yield(mixture{[3]*measure.Signal{a, b, c}, times}) {
						return
					}
				}
			}
		}
	}
}

// accountsFor reports whether a mixture falls on a signal, after aliasing, began with it and can be as strong.
func (m mixture) accountsFor(s *measure.Signal, scene *Scene, clipping bool) bool {
	hz, slack, order := -s.Hz, 0.0, 0.0
	for i, parent := range m.parents {
		if parent != nil {
			times := math.Abs(float64(m.times[i]))
			hz, order = hz+float64(m.times[i])*parent.Hz, order+times
			slack = max(slack, slackHz(s, parent, order/2))
		}
	}
	// Speech clips most on its peaks, so a harmonic's sidebands come and go, and may outweigh its carrier.
	harmonic := clipping && m.parents[1] == nil
	if harmonic {
		slack += search.SidebandHz
	}
	if math.Abs(dsp.Wrap(hz, scene.Gram.RateHz)) > slack {
		return false
	}
	// limited is what a hard limiter would give, and soft what the worst soft amplifier would.
	first, latest := m.parents[0], m.parents[0]
	saturationHz := min(worstHz, worstFullScale*s.CN0Hz()/dsp.FromDB(s.PowerDBFS()))
	limited, soft, spread := first.LevelHz, saturationHz, false
	for i, parent := range m.parents {
		if parent == nil {
			continue
		}
		if s.Line && s.Locked() && !parent.Line || outlasts(s, parent) {
			return false
		}
		times := math.Abs(float64(m.times[i]))
		limited *= math.Pow(parent.LevelHz/first.LevelHz, times)
		soft *= math.Pow(parent.CN0Hz()/saturationHz, times)
		spread = spread || !parent.Line || !parent.Locked()
		if parent.StartAt > latest.StartAt {
			latest = parent
		}
	}
	if m.parents[1] == nil {
		// The nth power of a cosine holds its nth harmonic with an amplitude of 2^(1−n).
		soft *= math.Pow(4, 1-order)
	}
	// Three different signals mix in twice as many ways, and a parent may have been stronger a moment ago.
	const margin = 4
	// Even a hard limiter leaves the products of equal signals 9.5 dB under them.
	const mostShare = 0.25
	// Carriers alone make a carrier, which is found before its sidebands are.
	return (s.Line || spread || clipping) && s.CN0Hz() < min(margin*limited, mostShare*first.LevelHz) && (clipping || s.CN0Hz() < margin*soft) &&
		(harmonic || follows(s, latest, scene))
}
