package detect

import "sensed/dsp"

// historySlices is the longest integration, about 2.6 s. A hopping radio keeps a
// Sensor per tuning and hears few slices of any call, so visitedSlices will do.
const historySlices, visitedSlices = 128, 32

// row is one slice of the history.
type row struct {
	// power is each bin's power over the floor: 1, on average, in noise.
	power []float32
	first int64
	looks float64
	// firstOfVisit says that the radio was tuned elsewhere just before.
	firstOfVisit bool
	// clippedPeak is the strongest cell if the converter clipped, else 0.
	clippedPeak float32
	// restored is the power that restoreCenter put back.
	restored float32
}

// history keeps the latest slices. Slices are numbered from 0 without holes.
type history struct {
	// rows has a power of two for its length.
	rows []row
	now  int
	bins int
	// store holds the rows' powers. While another tuning has it, last stands for them all.
	store, last []float32
}

func newHistory(bins, slices int) *history {
	return &history{now: -1, rows: make([]row, slices), bins: bins}
}

// size is the length of a store. The padding spreads a bin's column over the cache's sets.
func (h *history) size() int { return len(h.rows) * (h.bins + cellBins) }

func (h *history) keepIn(store []float32) {
	h.store = store
	for i := range h.rows {
		h.rows[i].power = store[i*len(store)/len(h.rows):][:h.bins]
		clear(h.rows[i].power[copy(h.rows[i].power, h.last):])
	}
}

// giveUp returns the store. No row may be read until keepIn.
func (h *history) giveUp() (store []float32) {
	h.last = append(h.last[:0], h.at(h.now).power...)
	store, h.store = h.store, nil
	return store
}

func (h *history) at(slice int) *row { return &h.rows[slice&(len(h.rows)-1)] }

func (h *history) oldest() int { return max(0, h.now-len(h.rows)+1) }

// sum adds one slice's bins from lo to hi.
func (h *history) sum(slice int, bins span) float64 {
	var sum float32
	for _, v := range h.at(slice).power[bins.lo : bins.hi+1] {
		sum += v
	}
	return float64(sum)
}

// mean averages some bins over some slices.
func (h *history) mean(slices, bins span) float64 {
	sum := 0.0
	for t := slices.lo; t <= slices.hi; t++ {
		sum += h.sum(t, bins)
	}
	return sum / float64(slices.len()*bins.len())
}

// looks counts the independent noise powers in one bin's mean over some slices.
func (h *history) looks(slices span) float64 {
	variance := 0.0
	for t := slices.lo; t <= slices.hi; t++ {
		variance += 1 / h.at(t).looks
	}
	return float64(slices.len()*slices.len()) / variance
}

// onset returns the slice, from earliest on, since which bins have stood most
// significantly above level: the likeliest start of a signal that is still on.
func (h *history) onset(bins span, level float64, earliest int) int {
	// Older events in the same bins must not draw the onset back: a strong
	// signal is cut off at a silence, and a weak one outweighs a click.
	const strong, silentShare, silentSlices, clickCap, youngSlices = 2, 0.1, 2, 6, 5
	start, best, mean, sum, silent := h.now, 0.0, 0.0, 0.0, 0
	for t := h.now; t >= earliest && silent < silentSlices; t-- {
		x, age := h.sum(t, bins)/float64(bins.len())-level, float64(h.now-t+1)
		switch {
		case mean > strong && x < silentShare*mean:
			silent++
		case mean <= strong && age > youngSlices:
			x, silent = min(x, clickCap), 0
		default:
			silent = 0
		}
		if sum += x; sum > 0 && sum*sum > best*age {
			start, best, mean = t, sum*sum/age, sum/age
		}
	}
	return start
}

// span is a range of bins or slices that includes both ends.
type span struct{ lo, hi int }

func around(center, reach int) span { return span{center - reach, center + reach} }

func (s span) len() int               { return s.hi - s.lo + 1 }
func (s span) has(i int) bool         { return i >= s.lo && i <= s.hi }
func (s span) widen(reach int) span   { return span{s.lo - reach, s.hi + reach} }
func (s span) within(limit span) span { return span{max(s.lo, limit.lo), min(s.hi, limit.hi)} }

// independent returns how many independent noise powers a mean over these bins is worth.
func (s span) independent() float64 {
	n := float64(s.len())
	// The bins at the ends have fewer correlated neighbours.
	return max(1, n/(dsp.HannBinVariance-1/n))
}
