package spectrogram

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"sensed/radio/band"
)

// Slice is one radio's spectrum over about 20 ms.
type Slice struct {
	Radio string
	// Middle is the time of its middle, or zero if the source has no date. MiddleS is the same from the first sample.
	Middle           time.Time
	MiddleS, LengthS float64
	// Power times Scale is the density at the reference gain. Its bins span RateHz, and the middle one lies on CenterHz. It is borrowed.
	Power            []float32
	Scale            float64
	CenterHz, RateHz float64
	// Only PassbandHz around the centre is kept, and of that only the channels in Owned, unless that is zero.
	PassbandHz float64
	Owned      band.Range
	// Hops counts the tunings that the radio visits in turn, or is 0.
	Hops int
	// If Calibrated, DBmOffsetDB makes dBm of dBFS.
	DBmOffsetDB float64
	Calibrated  bool
}

// A batch ends after batchRows, so that a kill loses under a minute, and ends on a row of the next tier.
const batchRows, alignRows = 50, 10

// batch gathers slices into the tiles of one record.
type batch struct {
	id     uint64
	stepMS int64
	lanes  []*lane
	// spans has the start of each radio's part, and its latest time. Recordings that play together can have different dates.
	spans map[string]*span
}

type span struct{ fromMS, latestMS int64 }

func newBatch(stepMS int64) *batch {
	return &batch{id: rand.Uint64(), stepMS: stepMS, spans: map[string]*span{}}
}

// add reports false if the slice belongs in the next batch, because this one is full or the clock was set back.
func (b *batch) add(s *Slice, atMS int64) bool {
	// A live radio's dates are corrected by up to jitterMS, as its samples arrive early or late.
	const jitterMS = 500
	own := b.spans[s.Radio]
	if own == nil {
		own = &span{floorDiv(atMS, alignRows*b.stepMS) * alignRows * b.stepMS, atMS}
		b.spans[s.Radio] = own
	}
	if atMS < own.latestMS-jitterMS || atMS >= own.fromMS+batchRows*b.stepMS {
		return false
	}
	own.latestMS = max(own.latestMS, atMS)
	l := layoutFor(s, b.stepMS)
	if l.Bins == 0 {
		return true
	}
	i := slices.IndexFunc(b.lanes, func(other *lane) bool { return other.tile.Layout == l && other.radio == s.Radio })
	if i < 0 {
		i, b.lanes = len(b.lanes), append(b.lanes, newLane(s.Radio, l, own.latestMS))
	}
	b.lanes[i].add(s, own.latestMS)
	return true
}

// peek returns what has gathered. Later slices do not change the result.
func (b *batch) peek() record {
	r := record{id: b.id}
	for _, l := range b.lanes {
		// A tile only grows, so its copy can share its rows.
		whole, last := l.tile, tile{header: header{Layout: l.tile.Layout, SinceMS: l.rowMS}}
		l.addRowTo(&last)
		if r.tiles = append(r.tiles, &last); whole.Planes[Mean].Rows > 0 {
			r.tiles = append(r.tiles, &whole)
		}
	}
	return r
}

// finish returns the record. The batch must not be used again.
func (b *batch) finish() record {
	r := record{id: b.id}
	for _, l := range b.lanes {
		l.addRowTo(&l.tile)
		r.tiles = append(r.tiles, new(l.tile))
	}
	return r
}

// lane fills the tile of one tuning.
type lane struct {
	radio string
	tile  tile
	// The row under way starts at rowMS. It has the sum and the peak of so many slices, which last observedS.
	rowMS     int64
	sum, peak []float32
	slices    int
	observedS float64
	// edges has the edges of the tile's bins among a slice's, for centerHz and rateHz.
	edges            []edge
	centerHz, rateHz float64
}

// edge cuts one of a slice's bins, of which the share below lies under it.
type edge struct {
	bin   int32
	below float32
}

func newLane(radio string, l layout, atMS int64) *lane {
	rowMS := floorDiv(atMS, l.StepMS) * l.StepMS
	return &lane{radio: radio, tile: tile{header: header{Layout: l, SinceMS: rowMS}}, rowMS: rowMS, sum: make([]float32, l.Bins), peak: make([]float32, l.Bins)}
}

func (l *lane) add(s *Slice, atMS int64) {
	if stepMS := l.tile.Layout.StepMS; atMS >= l.rowMS+stepMS {
		l.addRowTo(&l.tile)
		l.rowMS, l.slices, l.observedS = floorDiv(atMS, stepMS)*stepMS, 0, 0
		clear(l.sum)
		clear(l.peak)
	}
	binHz := s.RateHz / float64(len(s.Power))
	if s.CenterHz != l.centerHz || s.RateHz != l.rateHz {
		l.centerHz, l.rateHz, l.edges = s.CenterHz, s.RateHz, l.edges[:0]
		for k := range l.tile.Layout.Bins + 1 {
			bin, below := math.Modf((l.tile.Layout.edgeHz(k)-s.CenterHz)/binHz + float64(len(s.Power)/2) + 0.5)
			l.edges = append(l.edges, edge{int32(max(0, min(int(bin), len(s.Power)-1))), float32(below)})
		}
	}
	// A bin that an edge cuts is shared between the two sides, which keeps the power. Ours are always the wider.
	power, scale := s.Power, float32(s.Scale*binHz/l.tile.Layout.binHz())
	sum, peak := l.sum[:len(l.edges)-1], l.peak[:len(l.edges)-1]
	bin, above := l.edges[0].bin, power[l.edges[0].bin]*(1-l.edges[0].below)
	for k, e := range l.edges[1:] {
		total := above
		for bin++; bin < e.bin; bin++ {
			total += power[bin]
		}
		under := power[e.bin] * e.below
		total, above = (total+under)*scale, power[e.bin]-under
		sum[k], peak[k] = sum[k]+total, higher(peak[k], total)
	}
	l.slices, l.observedS = l.slices+1, l.observedS+s.LengthS
}

// addRowTo appends the row under way to a tile.
func (l *lane) addRowTo(t *tile) {
	r := row{uint16((l.rowMS - t.SinceMS) / t.Layout.StepMS), uint32(max(1, math.Round(l.observedS*1e3)))}
	t.add(Mean, r, l.sum, 1/float32(l.slices))
	t.add(Peak, r, l.peak, 1)
	t.UntilMS = l.rowMS + t.Layout.StepMS
}
