package history

import (
	"context"
	"database/sql"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"sensed/detect/event"
)

// The transmitters' pasts take more room than their figures, and change slowly. They go with one row in pastsEvery,
// with any row that has more or fewer of them, and with the last.
const pastsEvery = 10

// healthRow is a minute of every tracked channel's figures. part tells it from its source's others.
type healthRow struct {
	startMS, part int64
	data          []byte
}

// healthQueue gathers event.Health into minutes, and keeps those that are not yet written.
type healthQueue struct {
	closed []healthRow
	// open is the minute that began at startMS. parts counts the rows before it.
	open           map[Key]*event.MeasurementSum
	startMS, parts int64
	// pasts are the latest, and storedPasts is how many the last row with any had.
	pasts       []event.Past
	storedPasts int
}

func (j *journal) addHealth(h *event.Health) {
	if h == nil {
		return
	}
	// A report covers the second before it.
	const halfReportMS = 500
	q, startMS := &j.health, int64(math.Floor((j.nowMS-halfReportMS)/minuteMS))*minuteMS
	if startMS != q.startMS {
		j.closeHealth(false)
	}
	if q.startMS, q.pasts = startMS, append(q.pasts[:0], h.Pasts...); q.open == nil {
		q.open = map[Key]*event.MeasurementSum{}
	}
	for i := range h.Measurements {
		key := KeyOf(h.Measurements[i].FrequencyHz)
		if q.open[key] == nil {
			q.open[key] = &event.MeasurementSum{}
		}
		q.open[key].Add(&h.Measurements[i])
	}
}

// closeHealth queues the open minute. last says that no more may follow.
func (j *journal) closeHealth(last bool) {
	q := &j.health
	if len(q.open) == 0 {
		return
	}
	var pasts []event.Past
	if last || q.parts%pastsEvery == 0 || len(q.pasts) != q.storedPasts {
		pasts, q.storedPasts = q.pasts, len(q.pasts)
	}
	if len(q.closed) == maxMinutes {
		q.closed = q.closed[1:]
		j.status.DroppedHealth++
	}
	q.closed, q.parts = append(q.closed, q.row(pasts)), q.parts+1
	clear(q.open)
}

// healthToWrite returns the minutes that have closed. last is as in closeHealth.
func (j *journal) healthToWrite(last bool) []healthRow {
	if last {
		j.closeHealth(true)
	}
	return slices.Clone(j.health.closed)
}

func (q *healthQueue) forget(written []healthRow) {
	if len(written) > 0 {
		q.closed = slices.DeleteFunc(q.closed, func(row healthRow) bool { return row.part <= written[len(written)-1].part })
	}
}

// unwritten includes the open minute.
func (q *healthQueue) unwritten() []healthRow {
	if len(q.open) == 0 {
		return slices.Clone(q.closed)
	}
	return append(slices.Clone(q.closed), q.row(nil))
}

// storedFigure is one of a measurement's figures, with the number of stored steps in its unit.
type storedFigure struct {
	*event.Optional
	scale float64
}

func storedFigures(m *event.Measurement) [6]storedFigure {
	return [...]storedFigure{{&m.CN0DBHz, 10}, {&m.PowerDBFS, 10}, {&m.PowerDBm, 10}, {&m.OffsetHz, 1}, {&m.Depth, 100}, {&m.NoiseDBFSHz, 10}}
}

// row encodes the open minute: a byte that says whether pasts follow, and then varints. They are the part, the number
// of channels, and for each its key's step, its calls, its tenths of a second heard, a mask of its known figures and those figures.
// The pasts come last, as JSON.
func (q *healthQueue) row(pasts []event.Past) healthRow {
	data := []byte{0}
	put := func(values ...int64) {
		for _, v := range values {
			data = binary.AppendVarint(data, v)
		}
	}
	put(q.parts, int64(len(q.open)))
	var before Key
	for _, key := range slices.Sorted(maps.Keys(q.open)) {
		m := q.open[key].Total(0)
		var mask int64
		var values []int64
		for i, f := range storedFigures(&m) {
			if f.Known {
				mask, values = mask|1<<i, append(values, round(f.Value*f.scale))
			}
		}
		put(int64(key-before), int64(m.Calls), int64(math.Ceil(m.HeardS*10)), mask)
		put(values...)
		before = key
	}
	// Pasts with a number that JSON cannot hold are left out.
	if text, err := json.Marshal(pasts); err == nil && len(pasts) > 0 {
		data = append(data, text...)
		data[0] = 1
	}
	return healthRow{q.startMS, q.parts, data}
}

var errHealth = errors.New("a minute of the transmitters' figures cannot be read")

// decodeHealth calls visit for each channel of a row, unless the row's part is not wanted. It returns the JSON of its pasts.
func decodeHealth(data []byte, wanted func(part int64) bool, visit func(*event.Measurement)) (pasts []byte, err error) {
	next := func() int64 {
		v, n := binary.Varint(data)
		if n <= 0 {
			err = errHealth
			return 0
		}
		data = data[n:]
		return v
	}
	if data = data[min(1, len(data)):]; !wanted(next()) {
		return nil, err
	}
	var key Key
	var m event.Measurement
	figures := storedFigures(&m)
	for n := next(); n > 0 && err == nil; n-- {
		key += Key(next())
		m = event.Measurement{FrequencyHz: key.FrequencyHz(), Calls: int(next()), HeardS: float64(next()) / 10}
		mask := next()
		for i, f := range figures {
			if mask&(1<<i) != 0 {
				*f.Optional = event.Optional{Value: float64(next()) / f.scale, Known: true}
			}
		}
		if err == nil {
			visit(&m)
		}
	}
	return data, err
}

// Health calls visit for each channel of each minute that overlaps a period, in order of time. A minute may come in several parts, which add up.
func (r *Reader) Health(ctx context.Context, since, until time.Time, visit func(start time.Time, m *event.Measurement)) error {
	sinceMS, untilMS := healthBounds(since, until)
	fresh := slices.DeleteFunc(slices.Clone(r.unwritten.health), func(row healthRow) bool { return row.startMS < sinceMS || row.startMS >= untilMS })
	slices.SortStableFunc(fresh, func(a, b healthRow) int { return int(a.startMS - b.startMS) })
	read := func(startMS int64, data []byte, wanted func(int64) bool) error {
		start := time.UnixMilli(startMS).UTC()
		_, err := decodeHealth(data, wanted, func(m *event.Measurement) { visit(start, m) })
		return explain(r.path, err)
	}
	readFresh := func(beforeMS int64) (err error) {
		for ; len(fresh) > 0 && fresh[0].startMS < beforeMS && err == nil; fresh = fresh[1:] {
			err = read(fresh[0].startMS, fresh[0].data, func(int64) bool { return true })
		}
		return err
	}
	var startMS, source int64
	var data sql.RawBytes
	// A row may have been written since the unwritten ones were copied.
	notFresh := func(part int64) bool {
		return source != r.unwritten.source || !slices.ContainsFunc(fresh, func(row healthRow) bool { return row.part == part })
	}
	err := r.each(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(&startMS, &source, &data); err != nil {
			return explain(r.path, err)
		} else if err := readFresh(startMS); err != nil {
			return err
		}
		return read(startMS, data, notFresh)
	}, `SELECT start_ms, source, data FROM health WHERE start_ms >= ? AND start_ms < ? AND `+r.visible()+` AND `+r.sound("health")+` ORDER BY start_ms`, sinceMS, untilMS)
	if err != nil {
		return err
	}
	return readFresh(math.MaxInt64)
}

// healthBounds is bounds for the starts of the minutes that overlap a period.
func healthBounds(since, until time.Time) (sinceMS, untilMS int64) {
	return bounds(since.Truncate(time.Minute), until)
}

// RecallPasts returns what an earlier run knew of the ground transmitters. A radio or a scene takes up from the last run
// of one. A recording takes up from the last other recording before it.
func (s *Store) RecallPasts(ctx context.Context) (pasts []event.Past, err error) {
	earlier, args := `fingerprint IS NULL) ORDER BY id DESC`, []any{s.journal.source}
	if s.cfg.Fingerprint != "" {
		earlier, args = `fingerprint != ?) AND start_ms < ? ORDER BY start_ms DESC, id DESC`, append(args, s.cfg.Fingerprint, s.cfg.Origin.UnixMilli())
	}
	err = s.Read(func(r *Reader) error {
		return r.each(ctx, func(rows *sql.Rows) error {
			var data []byte
			err := rows.Scan(&data)
			if err == nil {
				data, err = decodeHealth(data, func(int64) bool { return true }, func(*event.Measurement) {})
			}
			if err == nil {
				err = json.Unmarshal(data, &pasts)
			}
			return explain(r.path, err)
		}, `SELECT data FROM health WHERE id = (SELECT id FROM health WHERE substr(data, 1, 1) = x'01'
			AND source IN (SELECT id FROM sources WHERE id != ? AND NOT hidden AND `+earlier+` LIMIT 1) AND `+r.sound("health"), args...)
	})
	return pasts, err
}
