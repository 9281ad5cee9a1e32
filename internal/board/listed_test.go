package board

import (
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

func TestListedChannelsKeepWhatWasFoundBetweenVisits(t *testing.T) {
	plan := &band.Plan{Channels: []band.Channel{{FrequencyHz: 118.7e6, Listed: true}, {FrequencyHz: 118.725e6}}}
	radio := event.Radio{State: event.RadioUp, RevisitS: 2, Hopping: event.Hopping{Hops: 2, Spans: []band.Range{{LowHz: 118e6, HighHz: 122e6}}}}
	b := New(Settings{}, true)
	b.Observe(radio)
	expect := func(when, want string) {
		t.Helper()
		rows := b.AppendListed(nil)
		got := rows[0].State.String()
		if rows[0].State == event.Unknown {
			got = rows[0].Reason.String()
		}
		if got != want || len(rows) != 1 {
			t.Errorf("%s: %d rows, and %s for %s", when, len(rows), got, want)
		}
	}
	nowS, away := 0.0, event.Tally{}
	call := event.Transmission{ID: 1, Channel: plan.Channels[0]}
	for _, step := range []struct {
		when   string
		afterS float64
		tally  event.Tally
		calls  []event.Call
		want   string
	}{
		{"before the first visit", 1, away, nil, "not_tuned"},
		{"at a visit", 1, event.Tally{State: event.Idle, ObservedS: 0.1}, nil, "idle"},
		{"after it", 1, away, nil, "idle"},
		{"in a provisional call", 1, event.Tally{State: event.Busy}, nil, "idle"},
		{"at its verdict", 0, event.Tally{State: event.Busy, BusyS: 0.1, ObservedS: 0.1}, []event.Call{{Transmission: call}}, "busy"},
		{"after that visit", 1, event.Tally{BusyS: 0.1, ObservedS: 0.1}, nil, "busy"},
		{"at its end", 1, event.Tally{ObservedS: 0.1}, []event.Call{{Transmission: call, Ended: true}}, "idle"},
		{"when visits stop", 6, away, nil, "not_tuned"},
		{"when jammed", 1, event.Tally{Reason: event.Jammed}, nil, "interference"},
		{"after that", 1, away, nil, "interference"},
		{"when free again", 1, event.Tally{ObservedS: 0.1}, nil, "idle"},
	} {
		nowS += step.afterS
		b.Observe(&event.Update{ElapsedS: nowS, Plan: plan, Ledger: []event.Tally{step.tally, {}}, Calls: step.calls})
		expect(step.when, step.want)
	}
	radio.State = event.RadioDown
	b.Observe(radio)
	expect("with the radio down", "no_samples")
}
