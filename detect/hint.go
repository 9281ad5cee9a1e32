package detect

import (
	"cmp"
	"math"
	"slices"

	"sensed/dsp"
)

const (
	// mostHints bounds one look. The strongest are kept.
	mostHints = 128
	// hintBlocks is the longest window, in steps. The others halve it, down to two.
	hintBlocks = 8
	// Until a bin's background has this many slices, a faint spur cannot be told from a call.
	hintLearnedSlices = 64
)

// hinter keeps the recent past in blocks of slices.
type hinter struct {
	blocks [hintBlocks][]float32
	// count is the blocks since the last break, and filled the slices in the next.
	count, filled int
	lastS         float64
	sums          []float32
	found         []Hint
}

// hint takes in the latest slice, and reports hints at the end of each block.
func (s *Sensor) hint() {
	h := &s.hinter
	if h.sums == nil {
		h.sums = make([]float32, len(s.claims))
		for i := range h.blocks {
			h.blocks[i] = make([]float32, len(s.claims))
		}
	}
	nowS := s.timeS(s.history.now, 1)
	if nowS-h.lastS > 1.5*s.sliceS || s.status.Overloaded {
		h.count, h.filled = 0, 0
	}
	h.lastS = nowS
	block, blockSlices := h.blocks[h.count%hintBlocks], int(HintStepS/s.sliceS)
	if h.filled == 0 {
		clear(block)
	}
	addTo(block, s.history.at(s.history.now).power)
	if h.filled++; h.filled < blockSlices {
		return
	}
	h.count, h.filled, h.found = h.count+1, 0, h.found[:0]
	clear(h.sums)
	for n := 1; n <= min(h.count, hintBlocks); n++ {
		addTo(h.sums, h.blocks[(h.count-n)%hintBlocks])
		if n > 1 && n&(n-1) == 0 {
			s.findHints(span{s.history.now - n*blockSlices + 1, s.history.now}, nowS)
		}
	}
	slices.SortFunc(h.found, func(a, b Hint) int { return cmp.Compare(b.Sigmas, a.Sigmas) })
	for _, hint := range h.found[:min(len(h.found), mostHints)] {
		s.config.Options.Hint(hint)
	}
}

func addTo(sums, values []float32) {
	for k, v := range values[:len(sums)] {
		sums[k] += v
	}
}

// findHints lists the peaks in the sums over window.
func (s *Sensor) findHints(window span, endS float64) {
	h, b, n := &s.hinter, s.background, float64(window.len())
	looks := n * b.looks
	level := func(k int) float64 {
		expected := b.limit[k]
		if b.weight[k] < shrinkSlices {
			expected = max(expected, b.mean[k])
		}
		return float64(h.sums[k]/expected) / n
	}
	least := float32(n * (1 + 2/math.Sqrt(looks)))
	for k := s.watched.lo; k <= s.watched.hi; k++ {
		if h.sums[k] < least*b.limit[k] {
			continue
		}
		below, peak, above := level(k-1), level(k), level(k+1)
		if peak < below || peak <= above || !s.mayHint(k, window) {
			continue
		}
		flank, worth := hintFlank(level, k, looks), b.discount(looks, k)
		// A carrier between two bins shows best in their mean.
		evidence := max(sigmas(peak, flank, worth, span{k, k}), sigmas((peak+max(below, above))/2, flank, worth, span{k, k + 1}))
		if evidence < HintSigmas {
			continue
		}
		below, peak, above = max(below-flank, 0), peak-flank, max(above-flank, 0)
		if hz := s.airHz(float64(k) + dsp.HannPeak(below, peak, above)); s.owns(hz) {
			h.found = append(h.found, Hint{FrequencyHz: hz, EndS: endS, LengthS: n * s.sliceS, Sigmas: evidence, CN0DBHz: s.cn0DBHz(below + peak + above)})
		}
	}
}

// hintFlank returns the level beside a bin where that is raised, and otherwise 1.
func hintFlank(level func(int) float64, bin int, looks float64) float64 {
	const nearest, farthest = 3, 10
	var below, above float64
	for d := nearest; d <= farthest; d++ {
		below, above = below+level(bin-d), above+level(bin+d)
	}
	side := span{nearest, farthest}
	if flank := max(below, above) / float64(side.len()); sigmas(flank, 1, looks, side) > HintSigmas {
		return flank
	}
	return 1
}

// mayHint reports whether nothing that is known can account for a peak at bin.
func (s *Sensor) mayHint(bin int, window span) bool {
	// Calls this strong have images and skirts that reach a hint's level.
	const mirroredLevel, skirtedLevel, skirtHz = 3, 30, 20e3
	// The DC skirt and other raised noise flicker, at every station alike.
	const raisedLevel, flickerHz = 1.2, 12e3
	b := s.background
	if s.history.now < len(s.history.rows)+hintLearnedSlices || b.base[bin] > raisedLevel || math.Abs(s.basebandHz(float64(bin))) < flickerHz {
		return false
	}
	if b.weight[bin] < hintLearnedSlices || max(int(b.quietSince[bin]), b.stepAt) > window.lo ||
		s.taken(around(bin, 1)) || s.channels[s.channelAt(float64(bin))].doubts > 0 {
		return false
	}
	near := around(bin, s.binsIn(skirtHz)).within(b.all())
	mirror := around(2*s.dcBin()-bin, marginBins).within(b.all())
	sums, n := s.hinter.sums, float32(window.len())
	if slices.Max(sums[mirror.lo:mirror.hi+1]) > mirroredLevel*n {
		return false
	}
	for k := near.lo; k <= near.hi; k++ {
		if sums[k] > skirtedLevel*n*b.base[k] {
			return false
		}
	}
	return true
}
