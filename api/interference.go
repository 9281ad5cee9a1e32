package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/interference"
	"sensed/internal/store/history"
)

// class takes its values from the event package.
type class string

func (class) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: each(event.Classes(), func(c event.Reason) any { return string(c) })}
}

type interferenceQuery struct {
	Period
	Paging
	Class class `query:"class"`
	Limit int   `query:"limit" default:"100" minimum:"0" maximum:"1000" doc:"How many ended ones to list"`
}

type interferenceList struct {
	Simulated bool                      `json:"simulated"`
	Events    []event.InterferenceEvent `json:"events" nullable:"false"`
	NextPage
}

func (s *server) listInterference(ctx context.Context, q *interferenceQuery) (*reply[interferenceList], error) {
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	f.Kind, f.Cursor, f.Limit = string(q.Class), q.Cursor, q.Limit
	page, next, err := s.interference(ctx, f)
	return &reply[interferenceList]{interferenceList{s.simulated, page, next}}, err
}

func (s *server) recentInterference() []event.InterferenceEvent {
	recent := s.Board.Interference()
	for i, e := range recent {
		recent[i].Start = s.date(e.Start, e.StartS)
	}
	return recent
}

func (s *server) interference(ctx context.Context, f event.Filter) ([]event.InterferenceEvent, NextPage, error) {
	return recordPage(ctx, s, f, s.recentInterference(), (*history.Reader).Interference)
}

type emitterQuery struct {
	Period
	Limit int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type emitterList struct {
	Simulated bool                   `json:"simulated"`
	Emitters  []interference.Emitter `json:"emitters" nullable:"false"`
	Total     int                    `json:"total" doc:"How many there are, listed or not"`
	Complete  bool                   `json:"complete" doc:"False if the period has too many events, so that only its latest 20,000 were grouped"`
}

func (s *server) listEmitters(ctx context.Context, q *emitterQuery) (*reply[emitterList], error) {
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	if s.History != nil {
		done, err := s.History.TakeTurnFor(ctx, f.Since, f.Until)
		if err != nil {
			return nil, huma.Error503ServiceUnavailable(err.Error())
		}
		defer done()
	}
	f.Limit = interference.MostGrouped
	events, next, err := s.interference(ctx, f)
	emitters := interference.Emitters(events)
	return &reply[emitterList]{emitterList{s.simulated, emitters[:min(q.Limit, len(emitters))], len(emitters), next.NextCursor == 0}}, err
}
