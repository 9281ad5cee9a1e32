package history

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sensed/detect/event"
)

// A record that lasts over longMS is also in an index by its end. Any other that reaches into a period began at most so long before it.
const longMS = 3_600_000

// alertColumns gives an alert the columns that an artefact has. The schema indexes the same expressions.
const alertColumns = `iif(json_valid(json), json ->> 'kind', '') AS kind, (start_ms << 11 | number % 2048) AS place,
	iif(json_valid(json), coalesce(json ->> 'frequency_hz', 0), 0) AS low_hz, NULL AS high_hz, '' AS channels_hz,
	iif(json_valid(json), iif(json ->> 'active', 1 << 50, coalesce(round(unixepoch(json ->> 'end', 'subsec') * 1000), start_ms)), start_ms) AS end_ms`

// records calls add with the JSON of enough rows of a table to fill a filter's page, and one more. They are in no order.
func (r *Reader) records(ctx context.Context, table string, kinds []string, f *event.Filter, add func(source int64, text []byte) error) error {
	w := windowOf(f)
	sinceMS, _ := bounds(f.Since, f.Until)
	// Those that began before the period lie before its places.
	if w.low == sinceMS<<tieBits {
		w.low = -farMS << tieBits
	}
	const short, long = `place >= max(?1, ?4) AND place < ?2`, `place >= ?1 AND place < min(?2, ?4) AND end_ms - (place >> 11) > 3600000`
	single, wide := `low_hz = ?5 AND low_hz = high_hz`, `low_hz < high_hz AND low_hz <= ?5 AND high_hz >= ?5 AND instr(channels_hz, ' ' || ?5 || ' ')`
	columns := `*`
	if table == "alerts" {
		columns, single, wide = `*, `+alertColumns, `low_hz = ?5`, `false`
	}
	searches := map[string]string{table + "_by_kind": short}
	if f.FrequencyHz != 0 {
		if searches = map[string]string{table + "_by_channel": short + ` AND ` + single}; table != "alerts" {
			searches["wide_"+table] = short + ` AND ` + wide
		}
	}
	if !f.Since.IsZero() {
		searches["long_"+table] = long + ` AND (?5 = 0 OR ` + single + ` OR ` + wide + `)`
	}
	names, _ := json.Marshal(kinds) // Strings always marshal.
	for index, condition := range searches {
		from := table
		if r.version == schemaVersion {
			from += ` INDEXED BY ` + index
		}
		// For each kind, SQLite reads the index only as far as its entries can still make the page.
		err := r.each(ctx, func(rows *sql.Rows) error {
			var source int64
			var text sql.RawBytes
			if err := rows.Scan(&source, &text); err != nil {
				return explain(r.path, err)
			}
			return explain(r.path, add(source, text))
		}, `SELECT source, json FROM `+table+` WHERE id IN (SELECT id FROM (SELECT `+columns+` FROM `+from+`)
			WHERE kind IN (SELECT value FROM json_each(?6)) AND end_ms >= ?3 AND `+condition+` AND `+r.visible()+` ORDER BY place `+w.order+` LIMIT ?7) AND `+r.sound(table),
			w.low, w.high, sinceMS, (sinceMS-longMS)<<tieBits, round(f.FrequencyHz), string(names), f.Limit+1)
		if err != nil {
			return err
		}
	}
	return nil
}

// kindsOf returns the stored kinds that a filter picks from all.
func kindsOf[K ~string](f *event.Filter, prefix string, all []K) (kinds []string) {
	for _, kind := range all {
		if f.Kind == "" || strings.EqualFold(f.Kind, string(kind)) {
			kinds = append(kinds, prefix+string(kind))
		}
	}
	return kinds
}

// Alerts returns written alerts, from which event.Page can take a filter's page.
func (r *Reader) Alerts(ctx context.Context, f event.Filter) (alerts []event.Alert, err error) {
	err = r.records(ctx, "alerts", kindsOf(&f, "", event.AlertKinds()), &f, func(source int64, text []byte) error {
		var a event.Alert
		err := json.Unmarshal(text, &a)
		a.UID = cmp.Or(a.UID, fmt.Sprintf("%012x-w%d", source, a.ID))
		alerts = append(alerts, a)
		return err
	})
	return alerts, err
}

// Artefacts is Alerts for artefacts.
func (r *Reader) Artefacts(ctx context.Context, f event.Filter) (artefacts []event.Artefact, err error) {
	err = r.records(ctx, "artefacts", kindsOf(&f, "", event.Reasons()), &f, func(_ int64, text []byte) error {
		var a storedArtefact
		err := json.Unmarshal(text, &a)
		artefacts = append(artefacts, a.artefact())
		return err
	})
	return artefacts, err
}

// Interference is Alerts for interference events.
func (r *Reader) Interference(ctx context.Context, f event.Filter) (events []event.InterferenceEvent, err error) {
	// An emitter's events share their channels, which take 20 kB for a whole span.
	shared := map[string]event.Covered{}
	err = r.records(ctx, "artefacts", kindsOf(&f, eventPrefix, event.Classes()), &f, func(_ int64, text []byte) error {
		var e event.InterferenceEvent
		err := json.Unmarshal(text, &e)
		if key := e.Covered.String(); slices.Equal(shared[key], e.Covered) {
			e.Covered = shared[key]
		} else {
			shared[key] = e.Covered
		}
		events = append(events, e)
		return err
	})
	return events, err
}
