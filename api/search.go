package api

import (
	"context"

	"sensed/radio/band"
)

type searchQuery struct {
	Text string `query:"q" required:"true" maxLength:"200" doc:"A channel's name or frequency, or words of its label"`
}

// Match is a channel that a search has found.
type Match struct {
	Channel     string  `json:"channel"`
	FrequencyHz float64 `json:"frequency_hz"`
	Label       string  `json:"label,omitempty"`
	Exact       bool    `json:"exact" doc:"The text is its name, its frequency or its whole label"`
}

type matchList struct {
	Simulated bool    `json:"simulated"`
	Matches   []Match `json:"matches" nullable:"false"`
}

func (s *server) searchChannels(_ context.Context, q *searchQuery) (*reply[matchList], error) {
	matches := each(s.Board.Search(q.Text), func(m band.Match) Match { return Match{m.Name, m.FrequencyHz, m.Label, m.Exact} })
	return &reply[matchList]{matchList{s.simulated, matches}}, nil
}
