package fusion

import (
	"cmp"
	"math"
	"slices"
)

// interval is a span of time on the clock that all stations are aligned to.
type interval struct{ fromS, toS float64 }

func (e interval) lengthS() float64 { return e.toS - e.fromS }
func (e interval) union(f interval) interval {
	return interval{min(e.fromS, f.fromS), max(e.toS, f.toS)}
}
func (e interval) widened(byS float64) interval { return interval{e.fromS - byS, e.toS + byS} }

// overlapS is negative across a gap.
func (e interval) overlapS(f interval) float64 { return min(e.toS, f.toS) - max(e.fromS, f.fromS) }

var emptyInterval = interval{math.Inf(1), math.Inf(-1)}

// mostIntervals bounds a timeSet. Beyond it, the shortest gap is closed.
const mostIntervals = 64

// timeSet is a set of times, as intervals that ascend and do not touch.
type timeSet []interval

// after returns the index of the first interval that ends at or after atS.
func (s timeSet) after(atS float64) int {
	i, _ := slices.BinarySearchFunc(s, atS, func(e interval, atS float64) int { return cmp.Compare(e.toS, atS) })
	return i
}

func (s timeSet) touches(e interval) bool {
	i := s.after(e.fromS)
	return i < len(s) && s[i].fromS <= e.toS
}

// joined starts e at the end of the interval before it, if that is at most gapS earlier.
func (s timeSet) joined(e interval, gapS float64) interval {
	if i := s.after(e.fromS - gapS); i < len(s) && s[i].toS < e.fromS {
		e.fromS = s[i].toS
	}
	return e
}

// outside calls visit with each part of e that is not in the set.
func (s timeSet) outside(e interval, visit func(interval)) {
	for i := s.after(e.fromS); i < len(s) && s[i].fromS < e.toS; i++ {
		if s[i].fromS > e.fromS {
			visit(interval{e.fromS, s[i].fromS})
		}
		e.fromS = s[i].toS
	}
	if e.toS > e.fromS {
		visit(e)
	}
}

// inside calls visit with each part of e that is in the set.
func (s timeSet) inside(e interval, visit func(interval)) {
	for i := s.after(e.fromS); i < len(s) && s[i].fromS < e.toS; i++ {
		if s[i].overlapS(e) > 0 {
			visit(interval{max(e.fromS, s[i].fromS), min(e.toS, s[i].toS)})
		}
	}
}

func (s timeSet) with(e interval) timeSet {
	first := s.after(e.fromS)
	end := first
	for ; end < len(s) && s[end].fromS <= e.toS; end++ {
		e = e.union(s[end])
	}
	if s = slices.Replace(s, first, end, e); len(s) <= mostIntervals {
		return s
	}
	shortest := 1
	for i := 2; i < len(s); i++ {
		if s[i].overlapS(s[i-1]) > s[shortest].overlapS(s[shortest-1]) {
			shortest = i
		}
	}
	return s.with(s[shortest].union(s[shortest-1]))
}
