package history

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// Spell is a time in which one run, or one analysis, kept its settings. JSON is empty if they were not stored.
type Spell struct {
	Since, Until time.Time
	JSON         string
}

// Spells calls visit for each that lies in a period, cut to the whole minutes in which its run observed. Those of one run come in order.
//
// Settings are dated when they are written, which is up to a few seconds after they change. A run's first therefore hold from its start.
func (r *Reader) Spells(ctx context.Context, since, until time.Time, visit func(Spell)) error {
	runs, err := r.runsIn(ctx, since, until)
	if err != nil {
		return err
	}
	change := func(source, atMS int64, text string) {
		// What is left of a run's time has the settings that it last changed to.
		rest := runs[source]
		if rest == nil || text == rest.JSON {
			return
		}
		if at := time.UnixMilli(min(atMS, rest.Until.UnixMilli())).UTC(); rest.JSON != "" && at.After(rest.Since) {
			visit(Spell{rest.Since, at, rest.JSON})
			rest.Since = at
		}
		rest.JSON = text
	}
	sources := slices.SortedFunc(maps.Keys(runs), func(a, b int64) int { return cmp.Or(runs[a].Since.Compare(runs[b].Since), cmp.Compare(a, b)) })
	list, _ := json.Marshal(sources) // Numbers always marshal.
	err = r.each(ctx, func(rows *sql.Rows) error {
		var source, startMS int64
		var text string
		if err := rows.Scan(&source, &startMS, &text); err != nil {
			return explain(r.path, err)
		}
		change(source, startMS, text)
		return nil
	}, `SELECT source, start_ms, json FROM settings WHERE source IN (SELECT value FROM json_each(?)) AND `+r.sound("settings")+` ORDER BY id`, string(list))
	if err != nil {
		return err
	}
	if r.settings != nil {
		text, err := json.Marshal(r.settings())
		if err != nil {
			return err
		}
		change(r.unwritten.source, r.unwritten.nowMS, string(text))
	}
	for _, source := range sources {
		if rest := runs[source]; rest.Since.Before(rest.Until) {
			visit(*rest)
		}
	}
	return nil
}

// runsIn returns the time from each source's first minute in a period to the end of its last.
func (r *Reader) runsIn(ctx context.Context, since, until time.Time) (map[int64]*Spell, error) {
	sinceMS, untilMS := bounds(since, until)
	runs := map[int64]*Spell{}
	add := func(source, firstMS, lastMS int64) {
		if known := runs[source]; known != nil {
			firstMS, lastMS = min(firstMS, known.Since.UnixMilli()), max(lastMS, known.Until.UnixMilli()-minuteMS)
		}
		runs[source] = &Spell{Since: time.UnixMilli(firstMS).UTC(), Until: time.UnixMilli(lastMS + minuteMS).UTC()}
	}
	for _, d := range r.unwritten.minutes {
		if d.StartMS >= sinceMS && d.StartMS < untilMS {
			add(r.unwritten.source, d.StartMS, d.StartMS)
		}
	}
	return runs, r.each(ctx, func(rows *sql.Rows) error {
		var source, firstMS, lastMS int64
		err := rows.Scan(&source, &firstMS, &lastMS)
		add(source, firstMS, lastMS)
		return explain(r.path, err)
	}, `SELECT source, min(start_ms), max(start_ms) FROM minutes WHERE start_ms >= ? AND start_ms < ? AND `+r.visible()+` GROUP BY source`, sinceMS, untilMS)
}

// LatestList decodes the latest settings that list any channel, if there are some. Like a label, a list outlasts a run without one.
func (r *Reader) LatestList(ctx context.Context, into any) error {
	return r.each(ctx, func(rows *sql.Rows) error {
		var text sql.RawBytes
		if err := rows.Scan(&text); err != nil {
			return explain(r.path, err)
		}
		return explain(r.path, json.Unmarshal(text, into))
	}, `SELECT json FROM settings WHERE iif(`+r.sound("settings")+`, json_array_length(json, '$.channels'), 0) > 0 AND `+r.visible()+` ORDER BY id DESC LIMIT 1`)
}
