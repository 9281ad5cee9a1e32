package search

import (
	sorting "slices"

	"sensed/detect/spectrogram"
)

// known is what the later stages follow. It is stated afresh in every slice.
type known struct {
	// cover is the level that a new line must pass in each bin, or 0 where no signal covers it.
	cover []float32
	// byCarrier marks the bins that a carrier covers.
	byCarrier []bool
	// coveredTo is the slice after the last in which a bin was covered.
	coveredTo []int64
	// endedTo is the slice after the last in which a signal that is no longer heard was in a bin.
	endedTo []int64
	// shade is the level of wide interference in each bin, or 0, and unrest its mean deviation.
	shade, unrest []float32
	// held marks the cells in which the floor must not be learned.
	held                     []bool
	covered, shaded, wasDark []bins
}

func newKnown(n int) known {
	return known{
		cover: make([]float32, n), byCarrier: make([]bool, n), coveredTo: make([]int64, n), endedTo: make([]int64, n),
		shade: make([]float32, n), unrest: make([]float32, n), held: make([]bool, n/spectrogram.CellBins),
	}
}

// Release lifts every Cover, and every Shade that was not renewed since the last Release.
func (s *Search) Release() {
	k := &s.known
	for _, in := range k.covered {
		clear(k.cover[in.Lo : in.Hi+1])
		clear(k.byCarrier[in.Lo : in.Hi+1])
	}
	for _, in := range k.wasDark {
		for bin := in.Lo; bin <= in.Hi; bin++ {
			if !anyHas(k.shaded, bin) {
				k.shade[bin] = 0
			}
		}
	}
	clear(k.held)
	k.covered, k.shaded, k.wasDark = k.covered[:0], k.wasDark[:0], k.shaded
}

func anyHas(list []bins, bin int) bool {
	for _, in := range list {
		if in.Has(bin) {
			return true
		}
	}
	return false
}

// Cover says that a signal accounts for some bins in the latest slice. Only a
// line above level is looked for there, and nothing is learned.
func (s *Search) Cover(in bins, level float64, carrier bool) {
	k := &s.known
	in = s.hold(in)
	k.covered = append(k.covered, in)
	for bin := in.Lo; bin <= in.Hi; bin++ {
		k.cover[bin], k.byCarrier[bin] = max(k.cover[bin], float32(level)), k.byCarrier[bin] || carrier
	}
}

// LearnLag is a little more than the search takes to settle on a strong
// signal. What is learned is so many slices old, so that it never holds a new call.
const LearnLag = SettleSlices + 2

// Shade says that wide interference has lain over some bins since a slice, and
// follows its level there. Lines that stand out of it are still found.
func (s *Search) Shade(in bins, since int64) {
	// Its level rises within a syllable, and falls over a second or two. Noise deviates by noiseUnrest.
	const attack, release, apart, noiseUnrest, leastLevel = 0.08, 0.03, 3, 0.15, 0.5
	g, k := s.gram, &s.known
	slice := min(max(g.Now-LearnLag, since, g.Oldest()), g.Now)
	power, base := g.Row(slice).Power, s.background.base
	in = in.Within(g.All().Widen(-apart))
	k.shaded = append(k.shaded, in)
	for cell := in.Lo / spectrogram.CellBins; cell <= in.Hi/spectrogram.CellBins; cell++ {
		k.held[cell] = true
	}
	for bin := in.Lo; bin <= in.Hi; bin++ {
		// A carrier raises only one of the two, so it does not shade itself.
		level := max(min(power[bin-apart]-base[bin-apart], power[bin+apart]-base[bin+apart])+1, leastLevel)
		s.background.learnFrom[bin] = g.Now + 1
		if k.shade[bin] == 0 {
			k.shade[bin], k.unrest[bin] = level, 2*noiseUnrest*max(level-1, 0)
		} else if k.coveredTo[bin] <= slice {
			step, gain := level-k.shade[bin], float32(release)
			if step > 4*k.unrest[bin] {
				gain = attack
			}
			k.shade[bin] += gain * step
			k.unrest[bin] += gain * (max(step, -step) - k.unrest[bin])
		}
	}
}

func (s *Search) hold(in bins) bins {
	in = in.Within(s.gram.All())
	s.account(in, s.gram.Now+1)
	for cell := in.Lo / spectrogram.CellBins; cell <= in.Hi/spectrogram.CellBins; cell++ {
		s.known.held[cell] = true
	}
	return in
}

// Expect makes what some bins held over some slices their background, as a steady line's is.
// The line cannot account for more than most. Unless own is set, bins that were covered then are left out.
func (s *Search) Expect(in bins, over slices, most func(bin int) float64, own bool) {
	b := s.background
	in = in.Within(s.gram.All())
	for k := in.Lo; k <= in.Hi; k++ {
		if !own && s.known.coveredTo[k] > over.Lo {
			continue
		}
		// A line that grows or arrives in a bin is followed at once. Otherwise this is a mean over about 2 s.
		level, gain := float32(min(s.gram.Mean(over, bins{Lo: k, Hi: k}), most(k))), min(1, float32(over.Len())/min(b.weight[k]+float32(over.Len()), expectedSlices))
		if step := level - b.mean[k]; step*step*float32(over.Len()) > surprise*b.mean[k]*b.mean[k] {
			gain = max(gain, 0.5)
			if step > 0 {
				gain = 1
			}
		}
		b.mean[k] += gain * (level - b.mean[k])
		b.weight[k] = min(b.weight[k]+float32(over.Len()), expectedSlices)
		b.learnFrom[k] = s.gram.Now + 1
	}
	b.derive(in.Widen(marginBins))
}

const (
	// expectedSlices is the memory of a steady line's background.
	expectedSlices = 128
	// surprise is the square of four deviations of one slice's noise.
	surprise = 0.75
)

// Vacate says that a steady line has left some bins.
func (s *Search) Vacate(in bins) {
	b := s.background
	in = in.Within(s.gram.All())
	for k := in.Lo; k <= in.Hi; k++ {
		b.mean[k], b.weight[k] = 1, min(b.weight[k], foldSlices)
	}
	b.derive(in.Widen(marginBins))
}

// Held marks the cells in which a signal keeps the floor from being learned.
func (s *Search) Held() []bool { return s.known.held }

// Covered reports whether a signal covers any of some bins.
func (s *Search) Covered(in bins) bool {
	in = in.Within(s.gram.All())
	for _, level := range s.known.cover[in.Lo : in.Hi+1] {
		if level > 0 {
			return true
		}
	}
	return false
}

// CoveredTo returns the slice after the last in which a signal covered any of some bins.
func (s *Search) CoveredTo(in bins) int64 {
	in = in.Within(s.gram.All())
	return sorting.Max(s.known.coveredTo[in.Lo : in.Hi+1])
}

// Breadth returns the excess in some bins of a slice, without the lines that lie in them.
func (s *Search) Breadth(slice int64, in bins) float64 {
	// The lesser of two bins that are so far apart leaves out a carrier. In noise it reads low by this much.
	const apart, bias = 3, 1.14
	power, base := s.gram.Row(slice).Power, s.background.base
	in = in.Within(s.gram.All().Widen(-apart))
	var sum float32
	for k := in.Lo - 1; k < in.Hi; k++ {
		sum += 1 + min(power[k]-base[k], power[k+apart]-base[k+apart])
	}
	return bias*float64(sum)/float64(max(in.Len(), 1)) - 1
}

// ShadeAt returns the level of wide interference at a bin, or 1.
func (s *Search) ShadeAt(bin int) float64 { return max(1, float64(s.known.shade[bin])) }

// shadedLimit returns what a line must pass at a bin under wide interference, or 0.
func (s *Search) shadedLimit(bin int) float64 {
	// The lesser of two bins reads low. A faint skirt is left to the background.
	const bias, deviations, leastShade = 1.15, 5, 1.3
	if shade := s.known.shade[bin]; shade > leastShade {
		return float64(bias*shade + deviations*s.known.unrest[bin])
	}
	return 0
}

// Hidden returns the excess that a line needs to be found under wide interference in some bins, or 0.
func (s *Search) Hidden(in bins) (least float64) {
	for k := in.Lo; k <= in.Hi; k++ {
		least += max(0, s.shadedLimit(k)-1) / float64(in.Len())
	}
	return least
}
