package spectrogram

import (
	"context"
	"maps"
	"math"
	"slices"

	"sensed/dsp"
)

// axis is one direction of a grid. It takes the stored cells from first up to end, and merges each per of them into one.
type axis struct{ first, end, per int64 }

func (a axis) len() int { return int(ceilDiv(a.end-a.first, a.per)) }

// atMost merges cells until there are no more than most.
func (a axis) atMost(most int) axis {
	a.per = max(1, ceilDiv(a.end-a.first, int64(most)))
	return a
}

// grid is the cells that tiles are merged into. Its unitMS and width are multiples of every tile's.
type grid struct {
	time, frequency axis
	unitMS          int64
	width           int32
	// Unless offsetDeciDB is uncalibrated, tiles with another offset are shifted so that this one gives their dBm too.
	offsetDeciDB int16
}

// grid returns the tile's own cells.
func (t *tile) grid() grid {
	l := t.Layout
	return grid{
		time:      axis{floorDiv(t.SinceMS, l.StepMS), ceilDiv(t.UntilMS, l.StepMS), 1},
		frequency: axis{int64(l.FirstBin), int64(l.FirstBin) + int64(l.Bins), 1},
		unitMS:    l.StepMS, width: l.Width, offsetDeciDB: uncalibrated,
	}
}

func (g *grid) rowMS(number int) int64 { return (g.time.first + int64(number)*g.time.per) * g.unitMS }
func (g *grid) stepHz() float64        { return float64(g.frequency.per) * float64(g.width) * widthUnitHz }

// edgeHz returns the lower edge of a column.
func (g *grid) edgeHz(column int) float64 {
	return (float64(g.frequency.first)-0.5)*float64(g.width)*widthUnitHz + float64(column)*g.stepHz()
}

// rowAt returns the row that holds a time. It is negative for one outside the grid.
func (g *grid) rowAt(ms int64) int {
	if unit := floorDiv(ms, g.unitMS); unit >= g.time.first && unit < g.time.end {
		return int((unit - g.time.first) / g.time.per)
	}
	return -1
}

// columns returns the first of a layout's bins that lies in the grid, and appends to dst the column of each that does.
func (g *grid) columns(dst []int32, l layout) (firstBin int, _ []int32) {
	for bin := range l.Bins {
		if unit := l.binAt(bin, g.width); unit < g.frequency.first {
			firstBin++
		} else if unit < g.frequency.end {
			dst = append(dst, int32((unit-g.frequency.first)/g.frequency.per))
		}
	}
	return firstBin, dst
}

func (g *grid) shiftDB(t *tile) float64 {
	if g.offsetDeciDB == uncalibrated {
		return 0
	}
	return (float64(t.Layout.OffsetDeciDB) - float64(g.offsetDeciDB)) / 10
}

// useRow takes a row of a grid, which is borrowed. A cell's observedMS is its mean over the cell's width, and 0 if it is blank.
type useRow func(number int, density, observedMS []float32) error

// merge gives use each row in which anything was observed, in order, and counts the tiles that could not be read.
// Only the rows that a tile still to come may add to are in memory.
func (g *grid) merge(ctx context.Context, tiles []*tile, reduce Reduce, use useRow) (damaged int, err error) {
	m := merger{grid: g, reduce: reduce, rows: map[int]*sums{}}
	var l loader
	for _, t := range slices.SortedFunc(slices.Values(tiles), bySince) {
		if err := ctx.Err(); err != nil {
			return damaged, err
		}
		if err := m.finishBefore(g.rowAt(t.firstRowMS()), use); err != nil {
			return damaged, err
		}
		if p, err := l.load(t, reduce); err != nil {
			damaged++
		} else {
			m.add(t, p)
		}
	}
	return damaged, m.finishBefore(math.MaxInt, use)
}

type merger struct {
	*grid
	reduce Reduce
	rows   map[int]*sums
	spare  []*sums

	// layout is the latest tile's. Its bins from firstBin on fall into columnOf, and gathered merges them over one row of the grid.
	layout   layout
	firstBin int
	columnOf []int32
	gathered []float32
}

// sums is a row under way. For means, density is multiplied by observedMS.
type sums struct{ density, observedMS []float32 }

func (m *merger) add(t *tile, p *plane) {
	if t.Layout != m.layout {
		m.layout = t.Layout
		m.firstBin, m.columnOf = m.columns(m.columnOf[:0], t.Layout)
		m.gathered = resize(m.gathered, len(m.columnOf))
	}
	if len(m.columnOf) == 0 {
		return
	}
	gathered, gain := m.gathered, float32(dsp.FromDB(m.shiftDB(t)))
	rowOf := func(i int) int { return m.rowAt(t.firstRowMS() + int64(p.rows[i].number)*t.Layout.StepMS) }
	for i := 0; i < len(p.rows); {
		number, observedMS := rowOf(i), float32(0)
		if number < 0 {
			i++
			continue
		}
		for clear(gathered); i < len(p.rows) && rowOf(i) == number; i++ {
			cells, weight := p.levels[i*int(t.Layout.Bins)+m.firstBin:][:len(gathered)], float32(p.rows[i].observedMS)
			if observedMS += weight; m.reduce == Peak {
				for k, l := range cells {
					gathered[k] = higher(gathered[k], densities[l%levels])
				}
			} else {
				for k, l := range cells {
					gathered[k] += densities[l%levels] * weight
				}
			}
		}
		m.spread(m.row(number), observedMS, gain)
	}
}

// spread adds what was gathered to the columns of a row.
func (m *merger) spread(to *sums, observedMS, gain float32) {
	share := float32(m.layout.binHz() / m.stepHz())
	for k, column := range m.columnOf {
		if to.observedMS[column] += observedMS * share; m.reduce == Peak {
			to.density[column] = higher(to.density[column], m.gathered[k]*gain)
		} else {
			to.density[column] += m.gathered[k] * gain * share
		}
	}
}

// higher is max for floats that are not NaN, of which at least one is not negative. Comparing their bits needs no branch.
func higher(a, b float32) float32 {
	return math.Float32frombits(uint32(max(int32(math.Float32bits(a)), int32(math.Float32bits(b)))))
}

func (m *merger) row(number int) *sums {
	s := m.rows[number]
	if s != nil {
		return s
	}
	if last := len(m.spare) - 1; last >= 0 {
		s, m.spare = m.spare[last], m.spare[:last]
		clear(s.density)
		clear(s.observedMS)
	} else {
		s = &sums{make([]float32, m.frequency.len()), make([]float32, m.frequency.len())}
	}
	m.rows[number] = s
	return s
}

func (m *merger) finishBefore(end int, use useRow) error {
	for _, number := range slices.Sorted(maps.Keys(m.rows)) {
		if number >= end {
			break
		}
		s := m.rows[number]
		for k, observedMS := range s.observedMS {
			if m.reduce == Mean && observedMS > 0 {
				s.density[k] /= observedMS
			}
		}
		if err := use(number, s.density, s.observedMS); err != nil {
			return err
		}
		delete(m.rows, number)
		m.spare = append(m.spare, s)
	}
	return nil
}
