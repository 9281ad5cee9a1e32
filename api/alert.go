package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
)

// alertKind takes its values from the event package, so that every kind can be asked for.
type alertKind string

func (alertKind) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Enum: each(event.AlertKinds(), func(kind string) any { return kind })}
}

type alertQuery struct {
	Kind   alertKind `query:"kind"`
	Active bool      `query:"active" doc:"Leave out those that have cleared"`
	Limit  int       `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Of those that have cleared"`
}

type alertList struct {
	Simulated bool          `json:"simulated"`
	Alerts    []event.Alert `json:"alerts" nullable:"false"`
}

func (s *server) listAlerts(_ context.Context, q *alertQuery) (*reply[alertList], error) {
	list, room := []event.Alert{}, q.Limit
	for _, a := range s.Board.Alerts() {
		if q.Kind != "" && a.Kind != string(q.Kind) {
			continue
		}
		if !a.Active {
			if room--; q.Active || room < 0 {
				break
			}
		}
		list = append(list, a)
	}
	return &reply[alertList]{alertList{s.simulated, list}}, nil
}
