package history

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"sensed/detect/event"
)

// CallSample is what a ranking of channels needs of a call.
type CallSample struct {
	Start, End time.Time
	Kind       event.Kind
	Simulated  bool
}

// SampleCalls returns, for each of some channels and in no order, its first call in a period and its latest calls before the
// period's end. Those on air count, but a hub's only in its own process, since it does not write them. A call may come twice. The cost does not grow with the period.
func (r *Reader) SampleCalls(ctx context.Context, frequenciesHz []float64, since, until time.Time, latest int) (map[Key][]CallSample, error) {
	sinceMS, untilMS := bounds(since, until)
	samples := map[Key][]CallSample{}
	add := func(t *event.Transmission) {
		key, end := KeyOf(t.FrequencyHz), t.Start.Add(time.Duration(round(t.DurationS*1e3))*time.Millisecond)
		if t.Start.UnixMilli() < untilMS && end.UnixMilli() >= sinceMS {
			samples[key] = append(samples[key], CallSample{t.Start.UTC(), end.UTC(), t.Kind, t.Simulated || r.simulated})
		}
	}
	// A hub's revision comes after the call that it replaces.
	unwritten := map[uint64]*event.Transmission{}
	for i := range r.unwritten.ended {
		unwritten[r.unwritten.ended[i].ID] = &r.unwritten.ended[i]
	}
	for _, t := range unwritten {
		if !t.Withdrawn {
			add(t)
		}
	}
	for i := range r.unwritten.onAir {
		add(&r.unwritten.onAir[i])
	}
	list, _ := json.Marshal(frequenciesHz) // Channels' frequencies always marshal.
	const columns = `frequency_hz, start_ms, duration_s, kind, simulated`
	some := func(condition, order string) string {
		return `SELECT ` + columns + ` FROM json_each(?1) c CROSS JOIN transmissions t WHERE t.id IN (SELECT id FROM transmissions
			WHERE frequency_hz = c.value AND ` + condition + ` AND ` + r.visible() + ` ORDER BY ` + order + `) AND ` + r.sound("transmissions")
	}
	return samples, r.each(ctx, func(rows *sql.Rows) error {
		var t event.Transmission
		var startMS int64
		if err := rows.Scan(&t.FrequencyHz, &startMS, &t.DurationS, &t.Kind, &t.Simulated); err != nil {
			return explain(r.path, err)
		}
		t.Start = time.UnixMilli(startMS)
		add(&t)
		return nil
	}, some(`place >= ?2 AND place < ?3`, `place LIMIT 1`)+` UNION ALL `+some(`place < ?3`, `place DESC LIMIT ?4`)+`
		UNION ALL SELECT `+columns+` FROM on_air WHERE `+r.visible()+` AND `+r.sound("on_air"), string(list), sinceMS<<tieBits, untilMS<<tieBits, latest)
}
