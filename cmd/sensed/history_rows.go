package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/interference"
)

// with adds a last column.
func (l listing[T]) with(column rows.Column, value func(T) any) listing[T] {
	row := l.row
	l.columns, l.row = append(slices.Clip(l.columns), column), func(v T) []any { return append(row(v), value(v)) }
	return l
}

// dated shows the date in a table, in place of the seconds from some run's first sample.
func (l listing[T]) dated() listing[T] {
	l.columns = slices.Clone(l.columns)
	for i, c := range l.columns {
		l.columns[i].Detail = c.Name == "start_s" || c.Detail && c.Name != "start"
	}
	return l
}

// listCell is a list in JSON, and parted by semicolons elsewhere.
func listCell[T any](format string, values []T) any {
	if format == "jsonl" {
		list, _ := json.Marshal(append([]T{}, values...)) // Strings and rounded numbers always marshal.
		return json.RawMessage(list)
	}
	texts := make([]string, len(values))
	for i, v := range values {
		if any(v) != nil {
			texts[i] = fmt.Sprint(v)
		}
	}
	return strings.Join(texts, ";")
}

// coveredCell names only the first and the last channel in a table.
func coveredCell(format string, c event.Covered) any {
	if format == "table" {
		return c.String()
	}
	return listCell(format, c.Names())
}

// unlessZero is for a figure in which 0 stands for none.
func unlessZero(v float64) any {
	if v == 0 {
		return nil
	}
	return v
}

var uidColumn = rows.Column{Name: "uid", Detail: true}

func storedCallListing(format string) listing[api.Transmission] {
	return withSender(withMeasurements(transmissionListing(format)).dated().with(uidColumn, func(t api.Transmission) any { return t.UID }).
		with(rows.Column{Name: "heard_by", Detail: true}, func(t api.Transmission) any { return listCell(format, t.HeardBy) }))
}

func storedArtefactListing(format string) listing[api.Artefact] {
	return artefactListing.dated().with(rows.Column{Name: "interference"}, func(a api.Artefact) any { return a.Interference }).
		with(rows.Column{Name: "channels"}, func(a api.Artefact) any { return coveredCell(format, a.Covered) }).
		with(rows.Column{Name: "ongoing", Detail: true}, func(a api.Artefact) any { return a.Ongoing }).with(uidColumn, func(a api.Artefact) any { return a.UID })
}

var alertListing = listing[event.Alert]{
	columns: []rows.Column{
		{Name: "start"}, {Name: "end"}, {Name: "kind"}, {Name: "severity"}, {Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "radio", Detail: true},
		{Name: "active", Detail: true}, {Name: "simulated"}, uidColumn, {Name: "cause_uid", Detail: true}, {Name: "message"},
	},
	row: func(a event.Alert) []any {
		return []any{a.Start, a.End, a.Kind, a.Severity, a.Channel, unlessZero(a.FrequencyHz), a.Radio, a.Active, a.Simulated, a.UID, a.CauseUID, a.Message}
	},
}

func interferenceListing(format string) listing[event.InterferenceEvent] {
	return listing[event.InterferenceEvent]{
		columns: []rows.Column{
			{Name: "start"}, {Name: "duration_s", Decimals: 1}, {Name: "class"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "cn0_dbhz", Decimals: 1},
			{Name: "on_s", Decimals: 1, Detail: true}, {Name: "lost_s", Decimals: 1}, {Name: "channels"}, {Name: "ongoing", Detail: true}, {Name: "simulated"}, uidColumn,
		},
		row: func(e event.InterferenceEvent) []any {
			return []any{e.Start, e.DurationS, e.Class, unlessZero(e.FrequencyHz), e.WidthHz, unlessZero(e.CN0DBHz), e.OnS, e.LostS, coveredCell(format, e.Covered), e.Ongoing, e.Simulated, e.UID}
		},
	}
}

func emitterListing(format string) listing[interference.Emitter] {
	return listing[interference.Emitter]{
		columns: []rows.Column{
			{Name: "class"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "count"}, {Name: "on_s"}, {Name: "lost_s"},
			{Name: "first", Detail: true}, {Name: "last"}, {Name: "channels"}, {Name: "recurs"}, {Name: "by_hour", Detail: true}, {Name: "by_weekday", Detail: true}, {Name: "simulated"},
		},
		row: func(m interference.Emitter) []any {
			return []any{
				m.Class, unlessZero(m.FrequencyHz), m.WidthHz, unlessZero(m.CN0DBHz), m.Count, m.OnS, m.LostS,
				m.First, m.Last, coveredCell(format, m.Covered), m.Recurs, listCell(format, m.ByHour[:]), listCell(format, m.ByWeekday[:]), m.Simulated,
			}
		},
	}
}
