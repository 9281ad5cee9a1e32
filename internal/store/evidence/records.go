package evidence

import (
	"context"
	"io"
	"slices"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/listing"
	"sensed/internal/store/history"
	"sensed/internal/wire"
)

const (
	// A call takes under 1 kB. Another record names every channel that it covered, which takes 20 kB over a dongle's whole span.
	callsPerPage, recordsPerPage = 500, 100
	// mostShown rows of a kind are in the summary. The CSV has them all.
	mostShown = 40
)

var asCSV = rows.Flags{Format: "csv"}

// pageReader returns a filter's page, and the cursor of the next or 0.
type pageReader[T any] func(*history.Reader, context.Context, event.Filter) ([]T, uint64, error)

// withRecent reads stored records together with those that a daemon has in memory, which are the fresher.
func withRecent[R event.Record](recent []R, stored func(*history.Reader, context.Context, event.Filter) ([]R, error)) pageReader[R] {
	return func(r *history.Reader, ctx context.Context, f event.Filter) ([]R, uint64, error) {
		found, err := stored(r, ctx, f)
		page, next := event.Page(f, slices.Concat(recent, found))
		return page, next, err
	}
}

// addRows writes a CSV of all that some filters pick. row returns nil for what is left out.
func addRows[T any](ctx context.Context, b *Bundle, a *archive, name string, columns []rows.Column, read pageReader[T], row func(T) []any, filters ...event.Filter) error {
	return a.add(name, func(w io.Writer) error {
		out := asCSV.NewWriter(w, columns...)
		for _, f := range filters {
			for more := true; more; more = f.Cursor != 0 {
				var page []T
				var next uint64
				err := b.read(ctx, func(r *history.Reader) (err error) {
					page, next, err = read(r, ctx, f)
					return err
				})
				for i := 0; err == nil && i < len(page); i++ {
					if values := row(page[i]); values != nil {
						err = out.Write(values...)
					}
				}
				if f.Cursor = next; err != nil {
					return err
				}
			}
		}
		return out.Close()
	})
}

func (b *Bundle) pagesOf(limit int) event.Filter {
	f := b.filter
	f.Limit = limit
	return f
}

// keepFirst adds v to an ordered list, of which it keeps the first mostShown.
func keepFirst[T any](list []T, v T, before func(a, b T) bool) []T {
	at := len(list)
	for at > 0 && before(v, list[at-1]) {
		at--
	}
	list = slices.Insert(list, at, v)
	return list[:min(len(list), mostShown)]
}

// calls counts the channel's transmissions.
type calls struct {
	Count, Blocked, Ground, Aircraft int
	ByKind                           map[event.Kind]int
	Levels                           extremes
}

func (b *Bundle) addCalls(ctx context.Context, a *archive) error {
	l, c := listing.StoredCalls("csv"), &b.Calls
	c.ByKind = map[event.Kind]int{}
	return addRows(ctx, b, a, "calls.csv", l.Columns, (*history.Reader).Transmissions, func(t event.Transmission) []any {
		c.Count++
		c.ByKind[t.Kind]++
		c.Levels.add(t.CN0DBHz)
		if t.Blocked {
			c.Blocked++
		}
		switch t.Sender {
		case event.Ground:
			c.Ground++
		case event.Aircraft:
			c.Aircraft++
		}
		return l.Row(wire.NewTransmission(t))
	}, b.pagesOf(callsPerPage))
}

// tally counts the artefacts of one reason.
type tally struct {
	Count int
	OnS   float64
}

// artefacts has those that are no interference, and the interference that crosses the whole span and so lies in no channel.
type artefacts struct{ Faults, SpanWide map[event.Reason]tally }

func (b *Bundle) addArtefacts(ctx context.Context, a *archive) error {
	l, read := listing.StoredArtefacts("csv"), withRecent(b.sources.Artefacts, (*history.Reader).Artefacts)
	b.Artefacts = artefacts{map[event.Reason]tally{}, map[event.Reason]tally{}}
	row := func(found event.Artefact) []any {
		count := func(in map[event.Reason]tally) {
			in[found.Reason] = tally{in[found.Reason].Count + 1, in[found.Reason].OnS + found.DurationS}
		}
		if !found.IsInterference() {
			count(b.Artefacts.Faults)
		} else if len(found.Covered) == 0 {
			count(b.Artefacts.SpanWide)
		}
		return l.Row(wire.NewArtefact(found))
	}
	if err := addRows(ctx, b, a, "artefacts.csv", l.Columns, read, row, b.pagesOf(recordsPerPage)); err != nil {
		return err
	}
	var spanWide []event.Filter
	for _, reason := range []event.Reason{event.Overload, event.Impulse, event.Sweep} {
		f := b.pagesOf(recordsPerPage)
		f.FrequencyHz, f.Kind = 0, string(reason)
		spanWide = append(spanWide, f)
	}
	return addRows(ctx, b, a, "artefacts-whole-span.csv", l.Columns, read, func(found event.Artefact) []any {
		if len(found.Covered) > 0 {
			return nil
		}
		return row(found)
	}, spanWide...)
}

// alerts counts some alerts, and keeps the gravest.
type alerts struct {
	Count  int
	ByKind map[string]int
	Shown  []event.Alert
}

func (s *alerts) add(a event.Alert) {
	if s.ByKind == nil {
		s.ByKind = map[string]int{}
	}
	s.Count++
	s.ByKind[a.Kind]++
	rank := func(a event.Alert) int { return slices.Index([]string{"critical", "warning", "info"}, a.Severity) }
	s.Shown = keepFirst(s.Shown, a, func(a, b event.Alert) bool { return rank(a) < rank(b) })
}

// addAlerts takes those of the channel, those that an event on it raised on another, and those of the station, which bear on all.
func (b *Bundle) addAlerts(ctx context.Context, a *archive) error {
	f := b.pagesOf(callsPerPage)
	f.FrequencyHz = 0
	err := addRows(ctx, b, a, "alerts.csv", listing.Alerts.Columns, withRecent(b.sources.Alerts, (*history.Reader).Alerts), func(found event.Alert) []any {
		switch {
		case found.FrequencyHz == 0:
			b.StationAlerts.add(found)
		case found.FrequencyHz == b.FrequencyHz || b.Interference.has(found.CauseUID):
			b.Alerts.add(found)
			b.Timeline.mark(b.Timeline.alerts, found.Extent())
		default:
			return nil
		}
		return listing.Alerts.Row(found)
	}, f)
	for _, shown := range [][]event.Alert{b.Alerts.Shown, b.StationAlerts.Shown} {
		slices.SortFunc(shown, func(a, b event.Alert) int { return a.Start.Compare(b.Start) })
	}
	return err
}
