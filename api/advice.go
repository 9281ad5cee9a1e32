package api

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio/band"
)

// advising joins an adviser to the board, whose lock guards it.
type advising struct {
	*fusion.Adviser
	plan         *band.Plan
	observations []fusion.Observation
	budgetS      float64
	nowS         float64
	radiosUp     int
	// users is in order of name.
	users []registration
}

// SetListeningBudget sets the seconds, summed over channels, for which advice chooses its counts.
func (b *Board) SetListeningBudget(budgetS float64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advising.budgetS = budgetS
}

// advise gives the adviser what Update was given, and announces what comes of it.
func (b *Board) advise(ledger []event.Tally, events []Event) {
	a := &b.advising
	if a.plan != b.plan {
		a.adopt(b.plan)
	}
	now := time.Now()
	a.expire(now)
	for i, c := range b.planned {
		t := &ledger[i]
		a.observations[i] = fusion.Observation{
			State: c.State, Provisional: c.State == event.Busy, Spur: t.Spur,
			ObservedS: t.ObservedS, LocalBusyS: t.QuickBusyS, BusyS: t.BusyS, LevelS: t.LevelS,
		}
	}
	for _, t := range b.onAir {
		if at, planned := a.place(t.FrequencyHz); planned && !t.Provisional {
			a.observations[at].Provisional = false
		}
	}
	for i := range events {
		if at, planned := a.place(events[i].FrequencyHz); planned && events[i].Begins() {
			a.observations[at].Calls++
		}
	}
	b.followRadios()
	from, advised := a.Advised()
	// A coarse clock can read the same twice.
	a.nowS, a.BudgetS = max(now.Sub(b.started).Seconds(), a.nowS+1e-6), a.budgetS
	changed := a.Observe(a.nowS, a.observations)
	if advised {
		b.handOff(from)
	}
	for i := range a.users {
		if at, planned := a.place(a.users[i].FrequencyHz); planned && !a.users[i].warned {
			b.handOff(at)
		}
	}
	if changed {
		b.stream.publish(adviceMessage{b.stream.next("advice"), b.advice()})
	}
}

func (a *advising) adopt(plan *band.Plan) {
	if a.Adviser == nil {
		a.Adviser = fusion.NewAdviser(plan)
	} else {
		a.Adviser = a.Replan(plan)
	}
	a.plan, a.observations = plan, make([]fusion.Observation, len(plan.Channels))
	for _, u := range a.users {
		a.recount(u.FrequencyHz)
	}
}

func (a *advising) place(frequencyHz float64) (i int, planned bool) {
	i = a.plan.Nearest(frequencyHz)
	return i, a.plan.Channels[i].FrequencyHz == frequencyHz
}

// followRadios lets a channel stay known between visits only while a hopping radio is well.
func (b *Board) followRadios() {
	a, up := &b.advising, 0
	forget := func(centerHz, halfHz float64) {
		for i, c := range b.planned {
			if c.State == event.Unknown && math.Abs(c.FrequencyHz-centerHz) <= halfHz {
				a.Forget(i)
			}
		}
	}
	a.RevisitS = 0
	for i := range b.radios {
		if r := &b.radios[i]; r.State == RadioUp {
			a.RevisitS, up = max(a.RevisitS, r.RevisitS), up+1
			// A hopping radio is overloaded if any hop is. That hop's channels lapse for want of listening.
			if r.Overloaded && r.RevisitS == 0 {
				forget(r.CenterHz, r.RateHz/2)
			}
		}
	}
	if up < a.radiosUp {
		forget(0, math.Inf(1))
	}
	a.radiosUp = up
}

// handOff tells those on channel i to leave, if it or a neighbour has just been busy.
func (b *Board) handOff(i int) {
	a := &b.advising
	by, disturbed := a.Disturbed(i)
	if !disturbed {
		return
	}
	from := a.plan.Channels[i]
	m := handoffMessage{
		header: b.stream.next("handoff"), Simulated: b.simulated,
		From: from.Name, FromHz: from.FrequencyHz, Busy: a.plan.Channels[by].Name, Users: []string{},
	}
	if to, ok := a.Advised(); ok {
		m.To, m.ToHz = &a.plan.Channels[to].Name, &a.plan.Channels[to].FrequencyHz
	}
	for k := range a.users {
		if u := &a.users[k]; u.FrequencyHz == from.FrequencyHz {
			u.warned, m.Users = true, append(m.Users, u.Name)
		}
	}
	b.stream.publish(m)
}

func (b *Board) advice() Advice {
	var found fusion.Advice
	if b.advising.Adviser != nil {
		found = b.advising.Advice()
	}
	out := Advice{
		Simulated: b.simulated, Candidates: make([]Candidate, len(found.Candidates)), Backups: []Candidate{},
		Listening: Listening{b.advising.budgetS, found.Sense, found.Probe}, Classes: map[string]int{}, Excluded: map[string]int{},
	}
	for i, c := range found.Candidates {
		out.Candidates[i] = Candidate{
			c.Name, c.FrequencyHz, c.Class.String(), milli(c.Weight), micro(c.Utilisation), c.Users,
			milli(c.Capacity), milli(c.ObservedS), micro(c.HandoffDelayS), c.Place,
		}
	}
	for class, n := range found.Classes {
		out.Classes[fusion.Class(class).String()] = n
	}
	for bar, n := range found.Bars {
		if fusion.Bar(bar) != fusion.Free {
			out.Excluded[fusion.Bar(bar).String()] = n
		}
	}
	if len(found.Offers) == 0 {
		out.Reasons = b.whyNothing(&found)
		return out
	}
	best := &out.Candidates[0]
	out.Channel, out.FrequencyHz, out.ExpectedHandoffDelayS = &best.Channel, &best.FrequencyHz, &best.ExpectedHandoffDelayS
	out.Backups, out.Reasons = out.Candidates[1:len(found.Offers)], whyChosen(best, found.Bars[fusion.Free])
	return out
}

func whyChosen(c *Candidate, free int) []string {
	probing := "probing has found none clearly better"
	if c.ProbePlace == 1 {
		probing = "it won the last median elimination"
	}
	return []string{
		fmt.Sprintf("it is one of %d free channels: no call heard within 12.5 kHz in the last %d minutes, and its class is %s", free, fusion.UsedForS/60, c.Class),
		fmt.Sprintf("it weighs %.3f: utilisation %.2f%% in %.0f s of listening, secondary users %d, capacity %.0f%%",
			c.Weight, 100*c.Utilisation, c.ObservedS, c.SecondaryUsers, 100*c.Capacity),
		probing,
		"quiet here does not mean unassigned",
	}
}

var barWords = [...]string{
	fusion.Guard: "guard", fusion.Listed: "listed", fusion.OutOfBand: "outside the airband", fusion.Used: "used lately",
	fusion.Unknown: "unknown or not yet watched for long enough", fusion.Adjacent: "beside a used, listed or unknown one",
	fusion.BusyClass: "classed as busy", fusion.Spur: "holding a spur",
}

func (b *Board) whyNothing(found *fusion.Advice) []string {
	var counts []string
	for bar, words := range barWords {
		if n := found.Bars[bar]; n > 0 && words != "" {
			counts = append(counts, fmt.Sprintf("%d %s", n, words))
		}
	}
	reasons := []string{"there is no channel to offer"}
	if !slices.ContainsFunc(b.radios, func(r Radio) bool { return r.State == RadioUp }) {
		reasons = append(reasons, "no samples are flowing")
	}
	if slices.ContainsFunc(b.radios, func(r Radio) bool { return r.Overloaded }) {
		reasons = append(reasons, "a radio is overloaded")
	}
	if len(counts) > 0 {
		reasons = append(reasons, "of the channels, "+strings.Join(counts, "; "))
	}
	return reasons
}

func (b *Board) addAdvice(rest huma.API, get huma.Operation) {
	huma.Register(rest, get, func(context.Context, *struct{}) (*reply[Advice], error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return &reply[Advice]{b.advice()}, nil
	})
	b.addUsers(rest)
}
