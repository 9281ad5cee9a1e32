package api

import (
	"context"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

// Period is a part of every query about the past.
type Period struct {
	Since   string `query:"since" doc:"The start of the period: RFC 3339, a date or a time in UTC, or an age such as 24h or 7d"`
	Until   string `query:"until" doc:"Its end, which is not a part of it"`
	Channel string `query:"channel" doc:"A channel's name or frequency"`
}

// filter returns what the period picks, or an HTTP error.
func (p *Period) filter() (f event.Filter, err error) {
	now := time.Now()
	if f.Since, err = report.ParseTime(p.Since, now); err != nil {
		return f, huma.Error422UnprocessableEntity("since: " + err.Error())
	}
	switch f.Until, err = report.ParseTime(p.Until, now); {
	case err != nil:
		return f, huma.Error422UnprocessableEntity("until: " + err.Error())
	case f.Until.IsZero():
	case f.Until.Equal(f.Since):
		return f, huma.Error422UnprocessableEntity("the period is empty, as until equals since: give a later until")
	case f.Until.Before(f.Since):
		return f, huma.Error422UnprocessableEntity("until is before since: swap them")
	}
	f.FrequencyHz, err = parseChannelHz(p.Channel)
	return f, err
}

// Paging is a part of every query for a list.
type Paging struct {
	Cursor uint64 `query:"cursor" doc:"The next_cursor of the page before"`
}

// NextPage is a part of every reply with a list.
type NextPage struct {
	NextCursor uint64 `json:"next_cursor,omitempty" doc:"Absent on the last page"`
}

// recordPage returns a page of the recent records and those that history has. The first page begins with all that have not ended.
func recordPage[R event.Record](ctx context.Context, s *server, f event.Filter, recent []R, stored func(*history.Reader, context.Context, event.Filter) ([]R, error)) (_ []R, next NextPage, err error) {
	isOpen := func(r R) bool { return r.Extent().Open }
	open, all := slices.DeleteFunc(slices.Clone(recent), func(r R) bool { return !isOpen(r) }), recent
	if s.History != nil && f.Limit > 0 {
		// Some of the stored ones are those that have not ended.
		wider := f
		wider.Limit += len(open)
		if err := s.History.Read(func(r *history.Reader) error {
			found, err := stored(r, ctx, wider)
			all = slices.Concat(recent, found)
			return err
		}); err != nil {
			return nil, next, huma.Error503ServiceUnavailable(err.Error())
		}
	}
	openUIDs := map[string]bool{}
	for _, r := range open {
		openUIDs[r.Extent().UID] = true
	}
	ended, cursor := event.Page(f, slices.DeleteFunc(all, func(r R) bool { return openUIDs[r.Extent().UID] }))
	if f.Limit = len(open); f.Cursor != 0 {
		open = nil
	}
	open, _ = event.Page(f, open)
	return append(orEmpty(open), ended...), NextPage{cursor}, nil
}

// date gives a time in the stream the date that history gives it, where the source has none.
func (s *server) date(start time.Time, startS float64) time.Time {
	if !start.IsZero() || s.History == nil || s.History.Origin().IsZero() {
		return start
	}
	return time.UnixMilli(s.History.Origin().UnixMilli() + int64(event.Round(startS*1e3, 1))).UTC()
}
