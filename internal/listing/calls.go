package listing

import (
	"cmp"
	"encoding/json"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/wire"
)

// Calls lists those of a recording.
func Calls(format string) Listing[wire.Transmission] {
	return withSender(withMeasurements(transmissions(format)))
}

// StoredCalls lists those of a history.
func StoredCalls(format string) Listing[wire.Transmission] {
	return withSender(withMeasurements(transmissions(format)).dated().with(uidColumn, func(t wire.Transmission) any { return t.UID }).
		with(rows.Column{Name: "heard_by", Detail: true}, func(t wire.Transmission) any { return listCell(format, t.HeardBy) }))
}

// FusedCalls adds the hearers' names and levels.
func FusedCalls(format string) Listing[wire.Transmission] {
	l := withList(transmissions(format), format, "heard_by", func(h wire.Hearer) any { return h.Station })
	return withList(withMeasurements(l), format, "heard_cn0_dbhz", func(h wire.Hearer) any {
		if h.CN0DBHz == nil {
			return nil
		}
		return *h.CN0DBHz
	})
}

// withList adds a column with a value for each hearer.
func withList(l Listing[wire.Transmission], format, name string, value func(wire.Hearer) any) Listing[wire.Transmission] {
	return l.with(rows.Column{Name: name}, func(t wire.Transmission) any {
		var values []any
		for _, h := range t.Hearers {
			values = append(values, value(h))
		}
		return listCell(format, values)
	})
}

// withMeasurements adds its columns after all others, so that a script that counts columns finds the rest in their places.
func withMeasurements(l Listing[wire.Transmission]) Listing[wire.Transmission] {
	row := l.Row
	l.Columns = append(l.Columns, rows.Column{Name: "bandwidth_hz", Detail: true}, rows.Column{Name: "depth", Decimals: 2, Detail: true})
	for _, name := range []string{"gain_db", "power_dbm", "field_dbuv_m"} {
		l.Columns = append(l.Columns, rows.Column{Name: name, Decimals: 1, Detail: true})
	}
	l.Row = func(t wire.Transmission) []any {
		return append(row(t), t.BandwidthHz, t.Depth, t.GainDB, t.PowerDBm, t.FieldDBuVM)
	}
	return l
}

// withSender adds the last column of a station's calls.
func withSender(l Listing[wire.Transmission]) Listing[wire.Transmission] {
	return l.with(rows.Column{Name: "sender", Detail: true}, func(t wire.Transmission) any { return t.Sender })
}

// transmissions gives the evidence as an object in JSON and as a column
// for each feature in CSV. A table has no room for it.
func transmissions(format string) Listing[wire.Transmission] {
	columns := []rows.Column{
		{Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "start_s", Decimals: 4}, {Name: "start"},
		{Name: "duration_s", Decimals: 4}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "power_dbfs", Decimals: 1, Detail: true},
		{Name: "offset_hz", Detail: true}, {Name: "kind"}, {Name: "blocked"}, {Name: "confidence", Decimals: 4, Detail: true},
		{Name: "verified", Detail: true}, {Name: "clear", Detail: true}, {Name: "partial", Detail: true}, {Name: "cut", Detail: true},
		{Name: "simulated"}, {Name: "label"},
	}
	switch format {
	case "jsonl":
		columns = append(columns, rows.Column{Name: "evidence"})
	case "csv":
		for _, name := range event.EvidenceNames() {
			columns = append(columns, rows.Column{Name: "evidence_" + name, Decimals: 3})
		}
	}
	row := func(t wire.Transmission) []any {
		values := []any{
			t.Channel, t.FrequencyHz, t.StartS, t.Start,
			t.DurationS, t.CN0DBHz, t.PowerDBFS,
			t.OffsetHz, t.Kind, t.Blocked, t.Confidence, t.Verified,
			t.Significant, t.Partial, t.Cut, t.Simulated, t.Label,
		}
		switch format {
		case "jsonl":
			text, _ := t.Evidence.MarshalJSON() // It cannot fail.
			values = append(values, json.RawMessage(text))
		case "csv":
			for _, v := range t.Evidence.Values() {
				values = append(values, v)
			}
		}
		return values
	}
	return Listing[wire.Transmission]{columns, row, func(a, b wire.Transmission) int {
		return cmp.Or(cmp.Compare(a.StartS, b.StartS), cmp.Compare(a.FrequencyHz, b.FrequencyHz))
	}}
}
