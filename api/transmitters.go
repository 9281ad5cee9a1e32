package api

import (
	"context"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/internal/store/report"
	"sensed/internal/wire"
)

// Transmitter is what is known of a channel's ground transmitter.
type Transmitter struct {
	Channel     string            `json:"channel"`
	Label       string            `json:"label,omitempty" doc:"From the channel list"`
	FrequencyHz float64           `json:"frequency_hz" doc:"Centre of the channel"`
	Radio       string            `json:"radio,omitempty" doc:"The one that hears it"`
	Broadcast   bool              `json:"broadcast"`
	State       event.Condition   `json:"state" enum:"unknown,unheard,ok,mute,weak,drifting,all_weak" doc:"Its first fault, if it has any"`
	Faults      []event.Condition `json:"faults" nullable:"false"`
	SilentS     *float64          `json:"silent_s" doc:"Time since it was last heard; null if it has not been in this run"`
	Present     Figures           `json:"present" doc:"Its last call, or the last 5 s of a broadcast, and the noise now"`
	Usual       Figures           `json:"usual" doc:"What alerts compare with. The noise is null"`
}

func newTransmitter(t event.Transmitter) Transmitter {
	return Transmitter{
		Channel: t.Name, Label: t.Label, FrequencyHz: t.FrequencyHz, Radio: t.Radio, Broadcast: t.Broadcast, State: t.Condition, Faults: orEmpty(t.Faults),
		SilentS: wire.Rounded(t.SilentS, 10), Present: wire.NewFigures(t.Present), Usual: wire.NewFigures(t.Usual),
	}
}

type transmitterList struct {
	Simulated    bool          `json:"simulated"`
	Transmitters []Transmitter `json:"transmitters" nullable:"false"`
}

func (s *server) listTransmitters(context.Context, *struct{}) (*reply[transmitterList], error) {
	return &reply[transmitterList]{transmitterList{s.simulated, each(s.Board.Transmitters(), newTransmitter)}}, nil
}

// TransmitterPoint holds a channel's figures over one step of time.
type TransmitterPoint struct {
	Start time.Time `json:"start"`
	Figures
	Calls int `json:"calls" doc:"The ground transmitter's calls that ended in it. A broadcast seldom ends"`
}

func newTransmitterPoint(p report.TransmitterPoint) TransmitterPoint {
	return TransmitterPoint{p.Start, wire.NewFigures(p.Figures), p.Calls}
}

type transmitterHistory struct {
	Simulated bool               `json:"simulated"`
	StepS     float64            `json:"step_s" doc:"A minute, or more where that would give over 1,000 points"`
	Points    []TransmitterPoint `json:"points" nullable:"false" doc:"Oldest first. A step in which nothing was measured is left out"`
}

func (s *server) getTransmitterHistory(ctx context.Context, q *struct{ Period }) (*reply[transmitterHistory], error) {
	f, err := q.filter()
	switch {
	case s.History == nil:
		return nil, errNoHistory()
	case err != nil:
		return nil, err
	case f.FrequencyHz == 0:
		return nil, huma.Error422UnprocessableEntity("channel is missing: give a name from /api/v1/transmitters")
	}
	step, points, err := s.History.Transmitter(ctx, f)
	if err != nil {
		return nil, huma.Error503ServiceUnavailable(err.Error())
	}
	return &reply[transmitterHistory]{transmitterHistory{s.simulated, step.Seconds(), each(points, newTransmitterPoint)}}, nil
}
