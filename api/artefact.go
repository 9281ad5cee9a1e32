package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
)

// maxArtefacts bounds the ended artefacts of each reason that are kept in
// memory, so that a common kind cannot push out a rare one.
const maxArtefacts = 200

// Artefact is something that was heard and rejected.
type Artefact struct {
	ID          uint64    `json:"id" doc:"Unique among the artefacts of a run"`
	Reason      string    `json:"reason" doc:"Why it is not a transmission"`
	Channel     string    `json:"channel,omitempty" doc:"The nearest channel; absent for what covers the whole span"`
	FrequencyHz float64   `json:"frequency_hz,omitempty" doc:"Its own frequency, not the channel's"`
	WidthHz     float64   `json:"width_hz"`
	StartS      float64   `json:"start_s" doc:"Seconds from the first sample"`
	Start       time.Time `json:"start,omitzero" required:"false" doc:"UTC, where known"`
	DurationS   float64   `json:"duration_s"`
	CN0DBHz     float64   `json:"cn0_dbhz,omitempty"`
	Count       int       `json:"count" doc:"How many repeats were merged into it"`
	Surveyed    bool      `json:"surveyed" doc:"The antenna-off survey marked it"`
	Ongoing     bool      `json:"ongoing"`
	Simulated   bool      `json:"simulated"`
}

// IsBareLine reports whether it is one carrier with no modulation.
func (a *Artefact) IsBareLine() bool {
	reason := event.Reason(a.Reason)
	return reason == event.SteadyCarrier || reason == event.DriftingCarrier || reason == event.LongCarrier
}

type artefactMessage struct {
	header
	Artefact
}

// artefacts holds what is being rejected, and what was lately.
type artefacts struct {
	ongoing []Artefact
	// ended is by reason, oldest first.
	ended     map[string][]Artefact
	begun     map[string]uint64
	forgotten uint64
}

func newArtefacts() artefacts {
	a := artefacts{ended: map[string][]Artefact{}, begun: map[string]uint64{}}
	for _, reason := range event.Reasons() {
		a.begun[string(reason)] = 0
	}
	return a
}

// UpdateArtefacts records those that began or ended, and all that go on.
func (b *Board) UpdateArtefacts(changed, ongoing []Artefact) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := &b.artefacts
	all.ongoing = append(all.ongoing[:0], ongoing...)
	for _, a := range changed {
		b.stream.publish(artefactMessage{b.stream.next("artefact"), a})
		if a.Ongoing {
			all.begun[a.Reason]++
			continue
		}
		ended := all.ended[a.Reason]
		if len(ended) == maxArtefacts {
			ended = ended[1:]
			all.forgotten++
		}
		all.ended[a.Reason] = append(ended, a)
	}
}

type artefactQuery struct {
	Reason string `query:"reason"`
	Limit  int    `query:"limit" default:"100" minimum:"0" maximum:"5000" doc:"How many ended ones to list"`
}

type artefactList struct {
	Simulated bool       `json:"simulated"`
	Artefacts []Artefact `json:"artefacts" nullable:"false"`
}

func (b *Board) listArtefacts(_ context.Context, q *artefactQuery) (*reply[artefactList], error) {
	if q.Reason != "" && !slices.Contains(event.Reasons(), event.Reason(q.Reason)) {
		return nil, huma.Error422UnprocessableEntity(fmt.Sprintf("there is no reason %.40q: give one of %v", q.Reason, event.Reasons()))
	}
	b.mu.Lock()
	ongoing := slices.Clone(b.artefacts.ongoing)
	var ended []Artefact
	for _, list := range b.artefacts.ended {
		ended = append(ended, list...)
	}
	b.mu.Unlock()
	pick := func(list []Artefact) []Artefact {
		list = slices.DeleteFunc(list, func(a Artefact) bool { return q.Reason != "" && a.Reason != q.Reason })
		slices.SortFunc(list, func(x, y Artefact) int { return cmp.Compare(y.ID, x.ID) })
		return list
	}
	ended = pick(ended)
	return &reply[artefactList]{artefactList{b.simulated, orEmpty(append(pick(ongoing), ended[:min(q.Limit, len(ended))]...))}}, nil
}
