package spectrogram

import (
	"io"
	"math"
	"time"

	"sensed/radio/band"
)

// Reduce says which of a cell's two figures is meant, and so how cells are merged.
type Reduce int

const (
	Mean Reduce = iota
	Peak
)

// Extent is a period and a range of frequencies, without their upper ends. The zero value is nothing.
type Extent struct {
	Since, Until time.Time
	band.Range
}

// String gives the period.
func (e Extent) String() string {
	return e.Since.Format(time.DateTime) + " to " + e.Until.Format(time.DateTime) + " UTC"
}

// bounds is an Extent in milliseconds since 1970.
type bounds struct {
	sinceMS, untilMS int64
	band.Range
}

func (b bounds) empty() bool { return b == bounds{} }

func (b bounds) extent() Extent {
	if b.empty() {
		return Extent{}
	}
	return Extent{time.UnixMilli(b.sinceMS).UTC(), time.UnixMilli(b.untilMS).UTC(), b.Range}
}

func (b bounds) join(other bounds) bounds {
	if b.empty() {
		return other
	} else if other.empty() {
		return b
	}
	return bounds{min(b.sinceMS, other.sinceMS), max(b.untilMS, other.untilMS), band.Range{LowHz: min(b.LowHz, other.LowHz), HighHz: max(b.HighHz, other.HighHz)}}
}

func (b bounds) overlaps(other bounds) bool {
	return b.sinceMS < other.untilMS && other.sinceMS < b.untilMS && b.LowHz < other.HighHz && other.LowHz < b.HighHz
}

// header describes a tile. It is stored as it stands here.
type header struct {
	Layout layout
	// SinceMS and UntilMS bound what was observed, as finely as the finest tier knew it.
	SinceMS, UntilMS int64
	// Top is the highest level.
	Top    level
	Planes [2]struct{ Rows, Bytes, Checksum uint32 }
}

// tile is some rows of one layout. Its planes are in memory, or else in file from offset on.
type tile struct {
	header
	planes [2]plane
	file   io.ReaderAt
	offset int64
}

// bounds widens the range to whole hertz, as a file's name has them.
func (t *tile) bounds() bounds {
	const floatErrorHz = 1e-3
	lowHz, highHz := t.Layout.edgeHz(0)+floatErrorHz, t.Layout.edgeHz(t.Layout.Bins)-floatErrorHz
	return bounds{t.SinceMS, t.UntilMS, band.Range{LowHz: math.Floor(lowHz), HighHz: math.Ceil(highHz)}}
}

func boundsOf(tiles []*tile) (all bounds) {
	for _, t := range tiles {
		all = all.join(t.bounds())
	}
	return all
}

// firstRowMS returns the start of row 0.
func (t *tile) firstRowMS() int64 { return floorDiv(t.SinceMS, t.Layout.StepMS) * t.Layout.StepMS }

// add appends a row to one plane. Its densities are values times scale.
func (t *tile) add(reduce Reduce, r row, values []float32, scale float32) {
	p := &t.planes[reduce]
	p.rows = append(p.rows, r)
	t.Planes[reduce].Rows++
	for _, v := range values {
		l := levelOf(v * scale)
		p.levels, t.Top = append(p.levels, l), max(t.Top, l)
	}
}
