package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/store/history"
)

// alertKind takes its values from the event package, so that every kind can be asked for.
type alertKind string

func (alertKind) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: each(event.AlertKinds(), func(kind string) any { return kind })}
}

type alertQuery struct {
	Period
	Paging
	Kind   alertKind `query:"kind"`
	Active bool      `query:"active" doc:"Leave out those that have cleared"`
	Limit  int       `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Of those that have cleared"`
}

type alertList struct {
	Simulated bool          `json:"simulated"`
	Alerts    []event.Alert `json:"alerts" nullable:"false"`
	NextPage
}

func (s *server) listAlerts(ctx context.Context, q *alertQuery) (*reply[alertList], error) {
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	if f.Kind, f.Cursor = string(q.Kind), q.Cursor; !q.Active {
		f.Limit = q.Limit
	}
	page, next, err := recordPage(ctx, s, f, s.Board.Alerts(), (*history.Reader).Alerts)
	return &reply[alertList]{alertList{s.simulated, page, next}}, err
}
