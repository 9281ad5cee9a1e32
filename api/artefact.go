package api

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/store/history"
)

// Artefact is something that was heard and rejected.
type Artefact struct {
	ID           uint64        `json:"id" doc:"Unique among the artefacts of a run"`
	UID          string        `json:"uid" doc:"Unique across runs and stations"`
	Interference bool          `json:"interference" doc:"It came from outside, and is neither a fault of the receiver nor a by-product of a call"`
	Reason       string        `json:"reason" doc:"Why it is not a transmission"`
	Channel      string        `json:"channel,omitempty" doc:"The nearest channel; absent for what covers the whole span"`
	FrequencyHz  float64       `json:"frequency_hz,omitempty" doc:"Its own frequency, not the channel's"`
	WidthHz      float64       `json:"width_hz"`
	Covered      event.Covered `json:"channels" doc:"The channels that it lay in"`
	StartS       float64       `json:"start_s" doc:"Seconds from the first sample"`
	Start        time.Time     `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS    float64       `json:"duration_s"`
	CN0DBHz      float64       `json:"cn0_dbhz,omitempty"`
	Count        int           `json:"count" doc:"How many repeats were merged into it"`
	Surveyed     bool          `json:"surveyed" doc:"The antenna-off survey marked it"`
	Ongoing      bool          `json:"ongoing"`
	Simulated    bool          `json:"simulated"`
}

func NewArtefact(a event.Artefact) Artefact {
	return Artefact{
		a.ID, a.UID(), a.IsInterference(), string(a.Reason), a.Channel.Name, a.FrequencyHz, a.WidthHz, a.Covered,
		a.StartS, a.Start, a.DurationS, a.CN0DBHz, a.Count, a.Surveyed, a.Ongoing, a.Simulated,
	}
}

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

func (s *server) listArtefacts(ctx context.Context, q *artefactQuery) (*reply[artefactList], error) {
	if q.Reason != "" && !slices.Contains(event.Reasons(), event.Reason(q.Reason)) {
		return nil, huma.Error422UnprocessableEntity(fmt.Sprintf("there is no reason %.40q: give one of %v", q.Reason, event.Reasons()))
	}
	f, err := q.filter()
	if err != nil {
		return nil, err
	}
	f.Kind, f.Cursor, f.Limit = q.Reason, q.Cursor, q.Limit
	recent := slices.Concat(s.Board.Artefacts())
	for i, a := range recent {
		recent[i].Start = s.date(a.Start, a.StartS)
	}
	page, next, err := recordPage(ctx, s, f, recent, (*history.Reader).Artefacts)
	return &reply[artefactList]{artefactList{s.simulated, each(page, NewArtefact), next}}, err
}
