package api

import (
	"context"

	"sensed/fusion/advice"
)

// Advice says which channel is best to use, or why none is.
type Advice struct {
	Simulated             bool           `json:"simulated"`
	Channel               *string        `json:"channel" doc:"Null when there is nothing to offer"`
	FrequencyHz           *float64       `json:"frequency_hz"`
	Backups               []Candidate    `json:"backups" nullable:"false" doc:"In the order in which they take over"`
	ExpectedHandoffDelayS *float64       `json:"expected_handoff_delay_s" doc:"What a 60 s session on the channel can expect to lose to handoffs"`
	Reasons               []string       `json:"reasons" nullable:"false" doc:"For people: the wording may change"`
	Candidates            []Candidate    `json:"candidates" nullable:"false" doc:"The channel, its backups, and the other sensed channels by weight"`
	Listening             Listening      `json:"listening"`
	Classes               map[string]int `json:"classes" doc:"The known channels, counted by class"`
	Excluded              map[string]int `json:"excluded" doc:"The channels that may not be offered, counted by the first cause"`
}

// Candidate is a free channel, with what its weight rests on.
type Candidate struct {
	Channel               string  `json:"channel"`
	FrequencyHz           float64 `json:"frequency_hz"`
	Class                 string  `json:"class" enum:"true_idle,false_alarm"`
	Weight                float64 `json:"weight" doc:"From 0 to 1"`
	Utilisation           float64 `json:"utilisation" doc:"Busy share, with the channels within 12.5 kHz"`
	SecondaryUsers        int     `json:"secondary_users" doc:"Registered within 12.5 kHz"`
	Capacity              float64 `json:"capacity" doc:"The share of a 15 dB link's capacity that the channel's noise leaves"`
	ObservedS             float64 `json:"observed_s" doc:"The listening that is remembered"`
	ExpectedHandoffDelayS float64 `json:"expected_handoff_delay_s"`
	ProbePlace            int     `json:"probe_place,omitempty" doc:"Where it came in the last median elimination; absent if it took no part"`
}

// Listening is the budget, and the counts that were chosen for it.
type Listening struct {
	BudgetS float64 `json:"budget_s" doc:"Seconds, summed over channels"`
	Sensed  int     `json:"sensed"`
	Probed  int     `json:"probed"`
}

func newAdvice(found advice.Advice, simulated bool) Advice {
	out := Advice{
		Simulated: simulated, Reasons: found.Reasons, Backups: []Candidate{},
		Listening: Listening{found.BudgetS, found.Sense, found.Probe}, Classes: map[string]int{}, Excluded: map[string]int{},
		Candidates: each(found.Candidates, func(c advice.Candidate) Candidate {
			return Candidate{
				c.Name, c.FrequencyHz, c.Class.String(), milli(c.Weight), micro(c.Utilisation), c.Users,
				milli(c.Capacity), milli(c.ObservedS), micro(c.HandoffDelayS), c.Place,
			}
		}),
	}
	for class, n := range found.Classes {
		out.Classes[advice.Class(class).String()] = n
	}
	for bar, n := range found.Bars {
		if advice.Bar(bar) != advice.Free {
			out.Excluded[advice.Bar(bar).String()] = n
		}
	}
	if len(found.Offers) > 0 {
		best := &out.Candidates[0]
		out.Channel, out.FrequencyHz, out.ExpectedHandoffDelayS = &best.Channel, &best.FrequencyHz, &best.ExpectedHandoffDelayS
		out.Backups = out.Candidates[1:len(found.Offers)]
	}
	return out
}

func (s *server) getAdvice(context.Context, *struct{}) (*reply[Advice], error) {
	return &reply[Advice]{newAdvice(s.Advice.Advice(), s.simulated)}, nil
}
