package api

import (
	"sensed/detect/event"
	"sensed/internal/wire"
)

// Printed rows and the history use these too, so they are defined below the API.
type (
	Transmission = wire.Transmission
	Hearer       = wire.Hearer
	Evidence     = wire.Evidence
	Artefact     = wire.Artefact
	Figures      = wire.Figures
	Settings     = wire.Settings
	Span         = wire.Span
)

func milli(v float64) float64 { return event.Round(v, 1e3) }
func micro(v float64) float64 { return event.Round(v, 1e6) }

// levelUnlessZero is like wire.Level, but for a value in which 0 stands for none.
func levelUnlessZero(db float64) *float64 {
	if db == 0 {
		return nil
	}
	return wire.Level(db)
}

// each converts a list. An empty one reads [] in JSON, not null.
func each[From, To any](list []From, convert func(From) To) []To {
	out := make([]To, len(list))
	for i, v := range list {
		out[i] = convert(v)
	}
	return out
}

func orEmpty[T any](list []T) []T { return each(list, func(v T) T { return v }) }
