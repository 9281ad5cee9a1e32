package api

import (
	"context"
	"fmt"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/store/history"
	"sensed/internal/wire"
)

type artefactQuery struct {
	Period
	Paging
	Reason string `query:"reason"`
	Limit  int    `query:"limit" default:"100" minimum:"0" maximum:"5000" doc:"How many ended ones to list"`
}

type artefactList struct {
	Simulated bool       `json:"simulated"`
	Artefacts []Artefact `json:"artefacts" nullable:"false"`
	NextPage
}

func (s *server) recentArtefacts() []event.Artefact {
	recent := slices.Concat(s.Board.Artefacts())
	for i, a := range recent {
		recent[i].Start = s.date(a.Start, a.StartS)
	}
	return recent
}

func (s *server) listArtefacts(ctx context.Context, q *artefactQuery) (*reply[artefactList], error) {
	if q.Reason != "" && !slices.Contains(event.Reasons(), event.Reason(q.Reason)) {
		return nil, huma.Error422UnprocessableEntity(fmt.Sprintf("there is no reason %.40q: give one of %v", q.Reason, event.Reasons()))
	}
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	f.Kind, f.Cursor, f.Limit = q.Reason, q.Cursor, q.Limit
	page, next, err := recordPage(ctx, s, f, s.recentArtefacts(), (*history.Reader).Artefacts)
	return &reply[artefactList]{artefactList{s.simulated, each(page, wire.NewArtefact), next}}, err
}
