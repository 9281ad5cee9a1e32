package spectrogram

import (
	"math"

	"sensed/radio/band"
)

// tier is one resolution in time.
type tier struct {
	stepMS int64
	// records fill a file. They make about 120 rows of the next tier.
	records int
	// share is the part of the size limit that the tier keeps while others give way. The finest tier's holds a day at the default limit.
	share float64
}

// No step is over ten times the one before, which bounds the rows that are read for each row of a view.
var tiers = [...]tier{
	{1e3, 24, 0.30}, {10e3, 6, 0.20}, {60e3, 10, 0.25}, {600e3, 6, 0.15}, {3600e3, 6, 0.07}, {6 * 3600e3, 6, 0.03},
}

const coarsest = len(tiers) - 1

// Widths of bins are counted in fifteenths of a channel.
const (
	widthUnitHz                          = band.NarrowHz / channelWidth
	fineWidth, middleWidth, channelWidth = 3, 5, 15
)

// layout says which cells a tile has. Bin k is centred on k times the width.
type layout struct {
	StepMS                int64
	Width, FirstBin, Bins int32
	// OffsetDeciDB makes dBm of dBFS, unless it is uncalibrated.
	OffsetDeciDB int16
}

const uncalibrated = math.MinInt16

func (l layout) binHz() float64 { return float64(l.Width) * widthUnitHz }

// edgeHz returns the lower edge of a bin, counted from the first.
func (l layout) edgeHz(bin int32) float64 {
	return (float64(l.FirstBin) + float64(bin) - 0.5) * l.binHz()
}

// layoutFor chooses the finest cells that keep a radio near a dongle's bytes per day. A dongle's rows are stepMS apart.
func layoutFor(s *Slice, stepMS int64) layout {
	// A parked dongle has up to mostFineBins. A visit of a fifth of a second costs as much as a row of a second, so hops count as width.
	const mostFineBins = 2100
	l := layout{StepMS: stepMS, Width: channelWidth, OffsetDeciDB: uncalibrated}
	if fit := float64(max(1, s.Hops)) * s.PassbandHz / widthUnitHz / mostFineBins; fit <= fineWidth {
		l.Width = fineWidth
	} else if fit <= middleWidth {
		l.Width = middleWidth
	}
	first, end := math.Ceil((s.CenterHz-s.PassbandHz/2)/l.binHz()+0.5), math.Floor((s.CenterHz+s.PassbandHz/2)/l.binHz()+0.5)
	if s.Owned != (band.Range{}) {
		// Whole channels are kept, so that neighbouring hops meet at every width.
		perChannel := channelWidth / l.Width
		low, high := binsOver(s.Owned, band.NarrowHz)
		first, end = max(first, float64(low*int64(perChannel)-int64(perChannel/2))), min(end, float64(high*int64(perChannel)-int64(perChannel/2)))
	}
	if l.FirstBin, l.Bins = int32(first), int32(max(0, end-first)); l.Bins > 2*mostFineBins {
		l.StepMS *= 5
	} else if l.Bins > mostFineBins {
		l.StepMS *= 2
	}
	if s.Calibrated {
		l.OffsetDeciDB = int16(math.Round(10 * s.DBmOffsetDB))
	}
	return l
}

// folded returns the layout in a coarser tier. Only the finest bins are kept, as any others span too much to be viewed quickly.
func (l layout) folded(tier int) layout {
	if l.StepMS = tiers[tier].stepMS; l.Width != fineWidth {
		first, last := l.binAt(0, channelWidth), l.binAt(l.Bins-1, channelWidth)
		l.Width, l.FirstBin, l.Bins = channelWidth, int32(first), int32(last-first+1)
	}
	return l
}

// binAt returns the bin of a width that holds one of l's. The width must be a multiple of l's.
func (l layout) binAt(bin, width int32) int64 {
	per := int64(width / l.Width)
	return floorDiv(int64(l.FirstBin)+int64(bin)+per/2, per)
}

// binsOver returns the bins that reach into a range by more than its ends may have been rounded, and at least one.
func binsOver(r band.Range, binHz float64) (first, end int64) {
	const roundedHz, beyondHz = 1, 1e12
	first = int64(math.Floor((max(-beyondHz, min(r.LowHz, beyondHz))+roundedHz)/binHz + 0.5))
	return first, max(first+1, int64(math.Ceil((min(r.HighHz, beyondHz)-roundedHz)/binHz+0.5)))
}

func floorDiv(a, b int64) int64 { return (a - (a%b+b)%b) / b }
func ceilDiv(a, b int64) int64  { return -floorDiv(-a, b) }

func lcm(a, b int64) int64 {
	gcd, rest := a, b
	for rest != 0 {
		gcd, rest = rest, gcd%rest
	}
	return a / gcd * b
}
