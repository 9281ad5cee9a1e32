package spectrogram

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"sensed/radio/band"
)

const (
	defaultPeriod = time.Hour
	// mostReadCells bounds the work of a view. BenchmarkViews shows how long that many take.
	mostReadCells = 20e6
	// A tier is chosen for at least leastTimes rows, so that a view of a few does not reach far beyond its period.
	leastTimes = 200
)

// Query asks for a part of the spectrogram.
type Query struct {
	// Until defaults to the end of what is stored, and Since to an hour before Until, or the start of what is stored.
	Since, Until time.Time
	// An end of Range that is zero defaults to that of all that is stored in the period.
	band.Range
	Reduce Reduce
	// Interval, if set, is the least time from one row to the next, in whole seconds.
	Interval time.Duration
}

// Around returns the range in which a channel is shown. It is the width of a 25 kHz channel, which holds the offsets of several carriers.
func Around(channelHz float64) band.Range {
	return band.Range{LowHz: channelHz - band.WideHz/2, HighHz: channelHz + band.WideHz/2}
}

// Reader reads a spectrogram. It changes nothing, and is safe for concurrent use.
type Reader struct {
	dir       Dir
	simulated bool
	// unwritten, if set, returns a daemon's own series and the batches that it still holds.
	unwritten func() (series string, batches []record)
}

// NewReader reads the real or the simulated spectrogram of a data directory, whether a daemon is writing it or not.
func NewReader(dataDir string, simulated bool) *Reader {
	return &Reader{dir: In(dataDir, simulated), simulated: simulated}
}

// Found describes what a query found.
type Found struct {
	// Extent is that of the cells. They are whole stored cells, so it may reach a little beyond the query.
	Extent
	// Stored is the extent of everything.
	Stored    Extent
	Simulated bool
	// DBmOffsetDB is added to a density for dBm/Hz. It is nil unless every part was calibrated.
	DBmOffsetDB *float64
	// Observed says that some cell is not blank.
	Observed bool
	// Damaged counts the parts that could not be read, and are blank for that reason.
	Damaged int
}

// Unit is that of the densities in a picture or in CSV.
func (f *Found) Unit() string {
	if f.DBmOffsetDB != nil {
		return "dBm/Hz"
	}
	return "dBFS/Hz"
}

func (f *Found) offsetDB() float64 { return *cmp.Or(f.DBmOffsetDB, new(0.0)) }

// plan is a query's tiles, and the finest grid that they fill. close must follow.
type plan struct {
	*snapshot
	selection
	grid   grid
	stored bounds
}

// Stored returns the extent of everything.
func (r *Reader) Stored() (Extent, error) {
	var all bounds
	s, err := r.look(func(s *snapshot) { all = s.bounds() })
	if err == nil {
		s.close()
	}
	return all.extent(), err
}

// look calls do with a snapshot, and again with another if a writer has renamed or evicted a file meanwhile.
func (r *Reader) look(do func(*snapshot)) (*snapshot, error) {
	const mostTries = 10
	for try := 1; ; try++ {
		own, unwritten := "", []record(nil)
		if r.unwritten != nil {
			own, unwritten = r.unwritten()
		}
		s := r.dir.snapshot(own, unwritten)
		if do(s); s.err == nil {
			return s, nil
		}
		if s.close(); !errors.Is(s.err, fs.ErrNotExist) || try == mostTries {
			return nil, fmt.Errorf("the spectrogram cannot be read: %w: check that this user may read it", s.err)
		}
	}
}

// plan uses the coarsest tier whose step suits the period, unless that is evicted or has over mostCells to read.
func (r *Reader) plan(q Query, suits func(stepMS, periodMS int64) bool, mostCells int64) (p plan, err error) {
	var part bounds
	p.snapshot, err = r.look(func(s *snapshot) {
		p.stored = s.bounds()
		part = q.bounds(p.stored)
		finest := coarsest
		for finest > 0 && !suits(tiers[finest].stepMS, part.untilMS-part.sinceMS) {
			finest--
		}
		p.selection = s.choose(part, finest, mostCells)
	})
	if err != nil {
		return p, err
	}
	covered := cmp.Or(boundsOf(p.tiles), p.stored)
	part.LowHz = cmp.Or(q.LowHz, min(covered.LowHz, part.HighHz))
	part.HighHz = cmp.Or(q.HighHz, max(covered.HighHz, part.LowHz))
	p.grid = finestGrid(p.tiles, part)
	return p, nil
}

// bounds fills in the period, and leaves an open end of the range infinite.
func (q Query) bounds(stored bounds) (b bounds) {
	// The limits keep the ends of any grid within the years that RFC 3339 can write.
	const earliestMS, latestMS = -6e13, 2e14
	inMS := func(t time.Time) int64 { return max(earliestMS, min(t.UnixMilli(), latestMS)) }
	b.sinceMS, b.untilMS = inMS(q.Since), inMS(q.Until)
	if q.Until.IsZero() {
		if b.untilMS = stored.untilMS; stored.empty() {
			b.untilMS = time.Now().Truncate(time.Second).UnixMilli()
		}
		if b.untilMS <= b.sinceMS {
			b.untilMS = b.sinceMS + defaultPeriod.Milliseconds()
		}
	}
	if q.Since.IsZero() {
		if b.sinceMS = b.untilMS - defaultPeriod.Milliseconds(); stored.sinceMS < b.untilMS && !stored.empty() {
			b.sinceMS = max(b.sinceMS, stored.sinceMS)
		}
	}
	b.untilMS = max(b.untilMS, b.sinceMS+1)
	b.LowHz, b.HighHz = cmp.Or(q.LowHz, math.Inf(-1)), cmp.Or(q.HighHz, math.Inf(1))
	return b
}

// finestGrid returns the finest cells over a part in which those of every tile nest. Its dBm offset is the latest tile's.
func finestGrid(tiles []*tile, part bounds) grid {
	g := grid{unitMS: tiers[0].stepMS, width: fineWidth, offsetDeciDB: uncalibrated}
	if len(tiles) > 0 {
		latest := slices.MaxFunc(tiles, bySince).Layout
		g.unitMS, g.width, g.offsetDeciDB = latest.StepMS, latest.Width, latest.OffsetDeciDB
	}
	for _, t := range tiles {
		g.unitMS, g.width = lcm(g.unitMS, t.Layout.StepMS), int32(lcm(int64(g.width), int64(t.Layout.Width)))
		if t.Layout.OffsetDeciDB == uncalibrated {
			g.offsetDeciDB = uncalibrated
		}
	}
	g.time, g.frequency.per = axis{floorDiv(part.sinceMS, g.unitMS), ceilDiv(part.untilMS, g.unitMS), 1}, 1
	if part.Range != (band.Range{}) {
		g.frequency.first, g.frequency.end = binsOver(part.Range, float64(g.width)*widthUnitHz)
	}
	return g
}

// found describes the plan's grid, before it is filled.
func (p *plan) found(simulated bool) Found {
	g := &p.grid
	cells := bounds{sinceMS: g.rowMS(0), untilMS: g.rowMS(g.time.len())}
	if bins := g.frequency.len(); bins > 0 {
		cells.LowHz, cells.HighHz = g.edgeHz(0), g.edgeHz(bins)
	}
	f := Found{Extent: cells.extent(), Stored: p.stored.extent(), Simulated: simulated, Damaged: p.skipped + p.unreadable}
	if g.offsetDeciDB != uncalibrated {
		f.DBmOffsetDB = new(float64(g.offsetDeciDB) / 10)
	}
	return f
}
