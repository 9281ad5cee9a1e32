package fusion

import (
	"maps"
	"math"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

// hopper visits channels 0 to 287 for one report in every twelve, from report phase on.
type hopper struct {
	Reporter
	phase  int
	calls  []keyUp
	onAir  map[int]Call
	lastID uint64
}

func (h *hopper) report(plan *band.Plan, name string, n int) Report {
	toS := float64(n) * ReportS
	if h.onAir == nil {
		h.onAir, h.Next = map[int]Call{}, Report{Station: name, FromS: testEpochS}
		h.Hop("radio", []Span{{band.LowHz, band.HighHz, Visit{RevisitS: 3}}})
	}
	if n%12 != h.phase {
		return h.Take(testEpochS + toS)
	}
	ledger, first := make([]event.Tally, len(plan.Channels)), plan.Nearest(channelHz(0))
	for channel := range 288 {
		busy := slices.ContainsFunc(h.calls, func(k keyUp) bool { return k.channel == channel && k.startS < toS-ReportS && k.startS+k.lengthS > toS })
		call, open := h.onAir[channel]
		if ledger[first+channel].ObservedS = ReportS; busy && !open {
			h.lastID++
			call.Transmission = event.Transmission{
				ID: h.lastID, Channel: plan.Channels[first+channel], StartS: testEpochS + toS - ReportS, CN0DBHz: 60, Significant: true, Confidence: 1, Partial: true,
			}
		}
		if busy {
			ledger[first+channel].BusyS, call.DurationS = ReportS, testEpochS+toS-call.StartS
			h.onAir[channel] = call
			h.Call(call)
		} else if call.Ended = true; open {
			delete(h.onAir, channel)
			h.Call(call)
		}
	}
	h.Listen(plan.Channels, ledger)
	return h.Take(testEpochS + toS)
}

// combineHopping plays 40 s, and returns the totals of channel 0.
func combineHopping(t *testing.T, rule string, hoppers []*hopper, parked ...site) (ends []Call, total event.Tally, stations []Station) {
	plan := airbandPlan(t)
	c, err := NewCombiner(Config{Plan: plan, Rule: rule})
	if err != nil {
		t.Fatal(err)
	}
	for n := 1; n <= 160; n++ {
		for i, h := range hoppers {
			c.Add(h.report(plan, "hopper"+string(rune('a'+i)), n))
		}
		for i := range parked {
			c.Add(parked[i].report(string(rune('a'+i)), float64(n)*ReportS))
		}
		events, ledger := c.Advance(testEpochS + float64(n)*ReportS)
		ends = append(ends, slices.DeleteFunc(events, func(e Call) bool { return !e.Ended })...)
		tally := ledger[plan.Nearest(channelHz(0))]
		total.ObservedS, total.BusyS = total.ObservedS+tally.ObservedS, total.BusyS+tally.BusyS
	}
	return ends, total, c.Stations()
}

func TestHoppingRadiosShareACallAndCountOnlyTheirVisits(t *testing.T) {
	calls := []keyUp{{0, 5, 12, 60}}
	ends, total, _ := combineHopping(t, "", []*hopper{{phase: 0, calls: calls}, {phase: 6, calls: calls}})
	if len(ends) != 1 || len(ends[0].HeardBy()) != 2 || total.ObservedS != 26*ReportS || total.BusyS != 8*ReportS {
		t.Errorf("%+v in %+v", ends, total)
	}
}

func TestAHoppingRadioYieldsToAParkedOne(t *testing.T) {
	// The hopper takes the first two for one call, misses the third, and alone hears the last.
	shared := []keyUp{{0, 5, 2, 50}, {0, 8, 2, 50}, {0, 12.1, 0.5, 50}, {0, 20, 2, 50}}
	ends, total, _ := combineHopping(t, "and", []*hopper{{calls: append(shared, keyUp{0, 23, 2, 50})}}, site{calls: shared})
	if len(ends) != 4 || math.Abs(total.BusyS-6.5) > 0.3 || math.Abs(total.ObservedS-40) > 0.3 {
		t.Fatalf("%+v in %+v", ends, total)
	}
	for i, e := range ends {
		if math.Abs(e.DurationS-shared[i].lengthS) > 1e-3 || e.Partial || (len(e.HeardBy()) == 1) != (i == 2) {
			t.Errorf("%+v", e)
		}
	}
	if ends, _, _ = combineHopping(t, "", []*hopper{{calls: append(shared, keyUp{0, 23, 2, 50})}}, site{calls: shared}); len(ends) != 5 {
		t.Errorf("under the default rule: %+v", ends)
	}
}

func TestAHoppingRadioWithManyBroadcastsIsNotStuck(t *testing.T) {
	var broadcasts []keyUp
	for channel := range 9 {
		broadcasts = append(broadcasts, keyUp{3 * channel, 0, 100, 60})
	}
	_, _, stations := combineHopping(t, "", []*hopper{{calls: broadcasts}}, site{calls: broadcasts}, site{calls: broadcasts})
	if slices.ContainsFunc(stations, func(s Station) bool { return s.Health != Healthy }) {
		t.Errorf("%+v", stations)
	}
}

func TestAHoppingRadiosCallGoesOnAfterARestart(t *testing.T) {
	stored, h := map[string]event.Transmission{}, hopper{calls: []keyUp{{0, 5, 30, 60}}}
	config := Config{Plan: airbandPlan(t), Recall: func(_, _, _ float64) []event.Transmission { return slices.Collect(maps.Values(stored)) }}
	memory := &Memory{}
	for _, reports := range [][2]int{{1, 60}, {61, 200}} {
		c, err := NewCombiner(config)
		if err != nil {
			t.Fatal(err)
		}
		store := func(events []Call, _ []event.Tally) {
			for _, r := range c.Amendments().Revisions {
				events = append(events, r.Call)
			}
			for _, e := range events {
				if e.SteadyS = e.StartS; e.Ended {
					stored[e.UID] = e.Transmission
				}
			}
		}
		c.Resume(memory)
		for n := reports[0]; n <= reports[1]; n++ {
			c.Add(h.report(config.Plan, "hopper", n))
			store(c.Advance(testEpochS + float64(n)*ReportS))
		}
		store(c.Interrupt())
		memory = c.Remember()
	}
	// The visits see it from 5.75 s to 33 s.
	if calls := slices.Collect(maps.Values(stored)); len(calls) != 1 || calls[0].DurationS != 27.25 || calls[0].Cut {
		t.Errorf("got %+v", calls)
	}
}
