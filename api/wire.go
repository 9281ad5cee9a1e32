package api

import (
	"sensed/detect/event"
	"sensed/radio/band"
)

func milli(v float64) float64 { return event.Round(v, 1e3) }
func micro(v float64) float64 { return event.Round(v, 1e6) }

// level rounds a value in decibels to a tenth, or returns nil if it is no level.
func level(db float64) *float64 {
	if !event.IsLevel(db) {
		return nil
	}
	return new(event.Round(db, 10))
}

// levelUnlessZero is like level, but for a value in which 0 stands for none.
func levelUnlessZero(db float64) *float64 {
	if db == 0 {
		return nil
	}
	return level(db)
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

func spans(ranges []band.Range) []Span {
	return each(ranges, func(r band.Range) Span { return Span(r) })
}
