package spectrogram

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
)

// mostCSVBins bounds the rows that are in memory. It is 54 MHz of the finest bins.
const mostCSVBins = 1 << 15

// WriteCSV writes what a query finds in rtl_power's columns: date, time, Hz low, Hz high, Hz step, samples, dB, dB and so on.
// Rows are as fine as the query and what is stored allow. As in rtl_power,
// each tuning has a line of its own, and value i is centred on Hz low + i * Hz step. What was not observed has no line.
func (r *Reader) WriteCSV(ctx context.Context, w io.Writer, q Query) (Found, error) {
	intervalMS := max(q.Interval, time.Second).Milliseconds()
	p, err := r.plan(q, func(stepMS, _ int64) bool { return intervalMS%stepMS == 0 }, 0)
	if err != nil {
		return Found{}, err
	}
	defer p.close()
	g := &p.grid
	if covered := finestGrid(p.tiles, boundsOf(p.tiles)).frequency; len(p.tiles) > 0 {
		g.frequency.first, g.frequency.end = max(g.frequency.first, covered.first), min(g.frequency.end, covered.end)
	}
	g.frequency, g.time.per = g.frequency.atMost(mostCSVBins), ceilDiv(intervalMS, g.unitMS)
	g.time.first = floorDiv(g.time.first, g.time.per) * g.time.per
	found, startsTuning := p.found(r.simulated), p.firstColumns()
	// Most rows have the same few levels, and formatting them would be most of the work.
	var texts [levels]string
	for l := range texts {
		texts[l] = ", " + strconv.FormatFloat(levelDB(l)+found.offsetDB(), 'f', 2, 64)
	}
	out := bufio.NewWriter(w)
	damaged, err := g.merge(ctx, p.tiles, q.Reduce, func(number int, density, observedMS []float32) error {
		for from, to := 0, 1; from < len(density); from, to = to, to+1 {
			if observedMS[from] == 0 {
				continue
			}
			for to < len(density) && observedMS[to] > 0 && !startsTuning[to] {
				to++
			}
			// rtl_power counts its transforms, each of which lasts the inverse of its step.
			samples := max(1, math.Round(float64(slices.Max(observedMS[from:to]))/1e3*g.stepHz()))
			fmt.Fprintf(out, "%s, %.0f, %.0f, %.2f, %.0f", time.UnixMilli(g.rowMS(number)).UTC().Format("2006-01-02, 15:04:05"),
				g.edgeHz(from)+g.stepHz()/2, g.edgeHz(to)+g.stepHz()/2, g.stepHz(), samples)
			for _, d := range density[from:to] {
				out.WriteString(texts[levelOf(d)])
			}
			// A bufio.Writer keeps its first error.
			if found.Observed = true; out.WriteByte('\n') != nil {
				return out.Flush()
			}
		}
		return nil
	})
	if found.Damaged += damaged; err != nil {
		return found, err
	}
	return found, out.Flush()
}

// firstColumns marks the columns in which a tuning begins.
func (p *plan) firstColumns() map[int]bool {
	first, seen := map[int]bool{}, map[layout]bool{}
	for _, t := range p.tiles {
		if !seen[t.Layout] {
			seen[t.Layout] = true
			if _, columns := p.grid.columns(nil, t.Layout); len(columns) > 0 {
				first[int(columns[0])] = true
			}
		}
	}
	return first
}
