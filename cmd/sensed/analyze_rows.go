package main

import (
	"cmp"
	"encoding/json"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/cli/rows"
)

// listing says how values are ordered and printed.
type listing[T any] struct {
	columns []rows.Column
	row     func(T) []any
	compare func(a, b T) int
}

// withMeasurements adds its columns after all others, so that a script that counts columns finds the rest in their places.
func withMeasurements(l listing[api.Transmission]) listing[api.Transmission] {
	row := l.row
	l.columns = append(l.columns, rows.Column{Name: "bandwidth_hz", Detail: true}, rows.Column{Name: "depth", Decimals: 2, Detail: true})
	for _, name := range []string{"gain_db", "power_dbm", "field_dbuv_m"} {
		l.columns = append(l.columns, rows.Column{Name: name, Decimals: 1, Detail: true})
	}
	l.row = func(t api.Transmission) []any {
		return append(row(t), t.BandwidthHz, t.Depth, t.GainDB, t.PowerDBm, t.FieldDBuVM)
	}
	return l
}

// withSender adds the last column of a station's calls.
func withSender(l listing[api.Transmission]) listing[api.Transmission] {
	return l.with(rows.Column{Name: "sender", Detail: true}, func(t api.Transmission) any { return t.Sender })
}

// transmissionListing gives the evidence as an object in JSON and as a column
// for each feature in CSV. A table has no room for it.
func transmissionListing(format string) listing[api.Transmission] {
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
	row := func(t api.Transmission) []any {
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
	return listing[api.Transmission]{columns, row, func(a, b api.Transmission) int {
		return cmp.Or(cmp.Compare(a.StartS, b.StartS), cmp.Compare(a.FrequencyHz, b.FrequencyHz))
	}}
}

var artefactListing = listing[api.Artefact]{
	columns: []rows.Column{
		{Name: "reason"}, {Name: "channel"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "start_s", Decimals: 4}, {Name: "start", Detail: true},
		{Name: "duration_s", Decimals: 4}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "count"}, {Name: "surveyed", Detail: true}, {Name: "simulated"},
	},
	row: func(a api.Artefact) []any {
		// What covers the whole span has no place or level.
		var channel, frequencyHz, widthHz any
		if a.Channel != "" {
			channel, frequencyHz, widthHz = a.Channel, a.FrequencyHz, a.WidthHz
		}
		return []any{a.Reason, channel, frequencyHz, widthHz, a.StartS, a.Start, a.DurationS, unlessZero(a.CN0DBHz), a.Count, a.Surveyed, a.Simulated}
	},
	compare: func(a, b api.Artefact) int {
		return cmp.Or(cmp.Compare(a.StartS, b.StartS), cmp.Compare(a.FrequencyHz, b.FrequencyHz), cmp.Compare(a.ID, b.ID))
	},
}
