package listing

import (
	"cmp"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/interference"
	"sensed/internal/wire"
)

// Artefacts lists those of a recording.
var Artefacts = Listing[wire.Artefact]{
	Columns: []rows.Column{
		{Name: "reason"}, {Name: "channel"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "start_s", Decimals: 4}, {Name: "start", Detail: true},
		{Name: "duration_s", Decimals: 4}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "count"}, {Name: "surveyed", Detail: true}, {Name: "simulated"},
	},
	Row: func(a wire.Artefact) []any {
		// What covers the whole span has no place or level.
		var channel, frequencyHz, widthHz any
		if a.Channel != "" {
			channel, frequencyHz, widthHz = a.Channel, a.FrequencyHz, a.WidthHz
		}
		return []any{a.Reason, channel, frequencyHz, widthHz, a.StartS, a.Start, a.DurationS, unlessZero(a.CN0DBHz), a.Count, a.Surveyed, a.Simulated}
	},
	Compare: func(a, b wire.Artefact) int {
		return cmp.Or(cmp.Compare(a.StartS, b.StartS), cmp.Compare(a.FrequencyHz, b.FrequencyHz), cmp.Compare(a.ID, b.ID))
	},
}

// StoredArtefacts lists those of a history.
func StoredArtefacts(format string) Listing[wire.Artefact] {
	return Artefacts.dated().with(rows.Column{Name: "interference"}, func(a wire.Artefact) any { return a.Interference }).
		with(rows.Column{Name: "covered_channels"}, func(a wire.Artefact) any { return coveredCell(format, a.Covered) }).
		with(rows.Column{Name: "ongoing", Detail: true}, func(a wire.Artefact) any { return a.Ongoing }).with(uidColumn, func(a wire.Artefact) any { return a.UID })
}

var Alerts = Listing[event.Alert]{
	Columns: []rows.Column{
		{Name: "start"}, {Name: "end"}, {Name: "kind"}, {Name: "severity"}, {Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "radio", Detail: true},
		{Name: "active", Detail: true}, {Name: "simulated"}, uidColumn, {Name: "cause_uid", Detail: true}, {Name: "message"},
	},
	Row: func(a event.Alert) []any {
		return []any{a.Start, a.End, a.Kind, a.Severity, a.Channel, unlessZero(a.FrequencyHz), a.Radio, a.Active, a.Simulated, a.UID, a.CauseUID, a.Message}
	},
}

func Interference(format string) Listing[event.InterferenceEvent] {
	return Listing[event.InterferenceEvent]{
		Columns: []rows.Column{
			{Name: "start"}, {Name: "duration_s", Decimals: 1}, {Name: "class"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "cn0_dbhz", Decimals: 1},
			{Name: "on_s", Decimals: 1, Detail: true}, {Name: "lost_s", Decimals: 1}, {Name: "covered_channels"}, {Name: "ongoing", Detail: true}, {Name: "simulated"}, uidColumn,
		},
		Row: func(e event.InterferenceEvent) []any {
			return []any{e.Start, e.DurationS, e.Class, unlessZero(e.FrequencyHz), e.WidthHz, unlessZero(e.CN0DBHz), e.OnS, e.LostS, coveredCell(format, e.Covered), e.Ongoing, e.Simulated, e.UID}
		},
	}
}

func Emitters(format string) Listing[interference.Emitter] {
	return Listing[interference.Emitter]{
		Columns: []rows.Column{
			{Name: "class"}, {Name: "frequency_hz"}, {Name: "width_hz"}, {Name: "cn0_dbhz", Decimals: 1}, {Name: "count"}, {Name: "on_s"}, {Name: "lost_s"},
			{Name: "first", Detail: true}, {Name: "last"}, {Name: "covered_channels"}, {Name: "recurs"}, {Name: "by_hour", Detail: true}, {Name: "by_weekday", Detail: true}, {Name: "simulated"},
		},
		Row: func(m interference.Emitter) []any {
			return []any{
				m.Class, unlessZero(m.FrequencyHz), m.WidthHz, unlessZero(m.CN0DBHz), m.Count, m.OnS, m.LostS,
				m.First, m.Last, coveredCell(format, m.Covered), m.Recurs, listCell(format, m.ByHour[:]), listCell(format, m.ByWeekday[:]), m.Simulated,
			}
		},
	}
}
