package listing

import (
	"sensed/internal/cli/rows"
	"sensed/internal/store/report"
	"sensed/radio/band"
)

// Channels are the rows of a channel list.
var Channels = Listing[band.Channel]{
	Columns: []rows.Column{{Name: "channel"}, {Name: "frequency_hz"}, {Name: "label"}, {Name: "width_hz"}, {Name: "priority"}, {Name: "continuous"}},
	Row: func(c band.Channel) []any {
		return []any{c.Name, c.FrequencyHz, c.Label, unlessZero(c.WidthHz), c.Priority, c.Continuous}
	},
}

// Discoveries are the channels heard. As CSV they are a channel list too.
var Discoveries = Listing[report.Discovery]{
	Columns: []rows.Column{
		{Name: "channel"}, {Name: "frequency_hz", Detail: true}, {Name: "kind"}, {Name: "calls"}, {Name: "busy_s", Decimals: 3}, {Name: "occupancy", Decimals: 6, Detail: true},
		{Name: "cn0_dbhz"}, {Name: "first_heard"}, {Name: "last_heard"}, {Name: "listed"}, {Name: "simulated"}, {Name: "label"},
		{Name: "width_hz", Detail: true}, {Name: "priority", Detail: true}, {Name: "continuous", Detail: true},
	},
	Row: func(d report.Discovery) []any {
		return []any{
			d.Channel, d.FrequencyHz, d.Kind, d.Calls, d.BusyS, d.Occupancy, d.CN0DBHz, d.FirstHeard, d.LastHeard, d.Listed, d.Simulated, d.Label,
			unlessZero(d.WidthHz), d.Priority, d.Continuous,
		}
	},
}
