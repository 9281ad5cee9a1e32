package fusion

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	// A station is redundant if its call levels correlate with a better station's by more than redundantCorrelation.
	redundantCorrelation = 0.9
	// Each station is compared with at most mostComparisons others, so that the cost is linear in their number.
	mostComparisons = 32
	// groupShare of the agreed calls must be heard by some member of a group.
	groupShare = 0.95
)

// regroup marks redundant stations, and divides the other healthy ones, by greedy set cover, into groups that each hear
// groupShare of the agreed calls.
func (c *Combiner) regroup() {
	var able, kept []*station
	for _, s := range c.stations {
		if s.group, s.redundantWith = 0, ""; s.health == Healthy && bits.OnesCount64(s.expected) >= leastAgreedCalls {
			able = append(able, s)
		}
	}
	// Stations with the same view hear equally many calls, so this sort puts them next to each other.
	slices.SortFunc(able, func(a, b *station) int {
		return cmp.Or(cmp.Compare(bits.OnesCount64(b.detected), bits.OnesCount64(a.detected)), cmp.Compare(a.name, b.name))
	})
	for _, s := range able {
		better := kept[max(0, len(kept)-mostComparisons):]
		if i := slices.IndexFunc(better, func(r *station) bool { return correlation(s, r) > redundantCorrelation }); i >= 0 {
			s.redundantWith = better[i].name
		} else {
			kept = append(kept, s)
		}
	}
	for group := 1; len(kept) > 0; group++ {
		members, wanted, found := []*station{}, kept[0].expected, uint64(0)
		for len(kept) > 0 && float64(bits.OnesCount64(found)) < groupShare*float64(bits.OnesCount64(wanted)) {
			adds := func(s *station) int { return bits.OnesCount64(s.detected & wanted &^ found) }
			best := slices.MaxFunc(kept, func(a, b *station) int { return adds(a) - adds(b) })
			if adds(best) == 0 && len(members) > 0 {
				break
			}
			members, found = append(members, best), found|best.detected&wanted
			kept = slices.DeleteFunc(kept, func(s *station) bool { return s == best })
		}
		if float64(bits.OnesCount64(found)) < groupShare*float64(bits.OnesCount64(wanted)) {
			group--
			continue
		}
		for _, s := range members {
			s.group = group
		}
	}
}

// correlation returns Pearson's correlation of two stations' levelsDB, over the agreed calls that both heard.
func correlation(a, b *station) float64 {
	var n, x, y, xx, yy, xy float64
	for both := a.detected & b.detected; both != 0; both &= both - 1 {
		i := bits.TrailingZeros64(both)
		u, v := a.levelsDB[i], b.levelsDB[i]
		n, x, y, xx, yy, xy = n+1, x+u, y+v, xx+u*u, yy+v*v, xy+u*v
	}
	spread := (n*xx - x*x) * (n*yy - y*y)
	if n < leastAgreedCalls || spread < 1e-9 {
		return 0
	}
	return (n*xy - x*y) / math.Sqrt(spread)
}
