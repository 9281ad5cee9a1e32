package wire

import (
	"sensed/internal/board"
	"sensed/radio/band"
)

// Span is a run of channels that are watched, from centre to centre.
type Span struct {
	LowHz  float64 `json:"low_hz"`
	HighHz float64 `json:"high_hz"`
}

// Spans never returns nil, so that none read [] in JSON.
func Spans(ranges []band.Range) []Span {
	spans := make([]Span, len(ranges))
	for i, r := range ranges {
		spans[i] = Span(r)
	}
	return spans
}

// Settings are the choices in force.
type Settings struct {
	Detector           string           `json:"detector"`
	Model              string           `json:"model,omitempty" doc:"The name in the file of --model, or of the built-in model"`
	ModelSHA256        string           `json:"model_sha256,omitempty" doc:"Of that file"`
	FalseAlarmsPerHour float64          `json:"false_alarms_per_hour" doc:"In each 2.4 MHz"`
	SpacingHz          float64          `json:"spacing_hz" doc:"The grid outside the airband"`
	OriginHz           float64          `json:"origin_hz,omitempty" doc:"The centre of one of that grid's channels. Without it they are the multiples of the spacing"`
	Channels           []string         `json:"channels" nullable:"false" doc:"The listed channels. Outside the airband, only those of the plan"`
	Ignore             []Span           `json:"ignore,omitempty" doc:"Where signals are artefacts, never calls"`
	Marks              map[string]Marks `json:"marks,omitempty" doc:"By name, for the listed channels that have any"`
}

// Marks are what a list says of a channel, besides its label.
type Marks struct {
	WidthHz    float64 `json:"width_hz,omitempty"`
	Priority   bool    `json:"priority,omitempty"`
	Continuous bool    `json:"continuous,omitempty"`
}

func NewSettings(s board.Settings) Settings {
	names, marks := []string{}, map[string]Marks{}
	for _, c := range s.Listed {
		names = append(names, c.Name)
		if m := (Marks{c.WidthHz, c.Priority, c.Continuous}); m != (Marks{}) {
			marks[c.Name] = m
		}
	}
	return Settings{s.Detector, s.Model, s.ModelSHA256, s.FalseAlarmsPerHour, s.SpacingHz, s.OriginHz, names, Spans(s.Ignore), marks}
}
