package experiment

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/internal/station/scan"
	"sensed/radio"
)

const (
	// A station decides on a hold after each block of holdBlockS, and a call stays open for holdHangoverS after key-down.
	holdBlockS, holdHangoverS = 0.016, 0.26
	// A call of up to wholeCallS counts as whole if wholeShare of it is heard, from its first visit on.
	wholeCallS, wholeShare = 4, 0.9
)

// holdCase says on how many of 40 active channels calls are wanted, and whether somebody is waiting for them.
type holdCase struct {
	name    string
	wanted  int
	awaited bool
}

// heldChannel is an active channel, with what was heard of each of its calls.
type heldChannel struct {
	*hopChannel
	// group is wantedGroup, or another index of holdScore's sums.
	group int
	// heard has an entry for each call.
	heard []heardCall
}

// heardCall is what was heard of a call.
type heardCall struct {
	// fromS is when it was first heard, or 0.
	fromS, heardS float64
	// held says that the visit which found it went on past its dwell, or to the call's end.
	held bool
}

// audibility sums calls from their first visit on.
type audibility struct{ heardS, audibleS float64 }

func (a *audibility) add(heardS, audibleS float64) {
	a.heardS, a.audibleS = a.heardS+heardS, a.audibleS+audibleS
}

// The groups of channels. Each wanted channel has a twin that carries the same calls, as a coupled frequency does.
const (
	wantedGroup = iota
	twinGroup
	otherGroup
	groups
)

type holdScore struct {
	ofAll, ofHeld       audibility
	heldS, longestWaitS float64
	held, whole, inside eval.Share
	estimated, truth    [groups]float64
}

// compareHolds runs the model of a hopping radio with holds, on the same traffic for each case.
func compareHolds(ctx context.Context, c Config) (*Table, error) {
	band := hopCase{whole: scan.Airband, rateHz: 2.4e6, channels: 40, durationS: 3600 * min(c.Effort, 1), runs: c.scaled(20)}
	cases := []holdCase{{"listening to 1", 1, true}, {"listening to 4", 4, true}, {"clips of all", band.channels, false}}
	names := scan.Schedulers()
	scores := make([]holdScore, len(cases)*len(names))
	err := inParallel(ctx, len(scores), func(ctx context.Context, i int) error {
		for run := range band.runs {
			if err := cases[i/len(names)].hop(band, names[i%len(names)], c.Seed<<16+uint64(run), &scores[i]); err != nil || ctx.Err() != nil {
				return cmp.Or(err, ctx.Err())
			}
		}
		return nil
	})
	table := &Table{Name: "schedulers-holds", Title: "Holds in the model: calls of up to 4 s from their first visit on, and summed occupancy over the truth", Columns: []rows.Column{
		{Name: "demand"}, {Name: "scheduler"}, {Name: "time_held", Decimals: 3},
		{Name: "calls_held", Decimals: 3}, {Name: "audible_of_held", Decimals: 3}, {Name: "audible", Decimals: 3}, {Name: "calls_whole", Decimals: 3},
		{Name: "wanted_ratio", Decimals: 3}, {Name: "twin_ratio", Decimals: 3}, {Name: "other_ratio", Decimals: 3},
		{Name: "inside_interval", Decimals: 3}, {Name: "longest_revisit_s", Decimals: 2},
	}}
	for i, s := range scores {
		ratio := func(part, whole float64) any {
			if whole == 0 {
				return nil
			}
			return part / whole
		}
		table.add(cases[i/len(names)].name, names[i%len(names)], s.heldS/band.durationS/float64(band.runs),
			ratio(float64(s.held.Hits), float64(s.held.Trials)), ratio(s.ofHeld.heardS, s.ofHeld.audibleS), ratio(s.ofAll.heardS, s.ofAll.audibleS),
			ratio(float64(s.whole.Hits), float64(s.whole.Trials)), ratio(s.estimated[wantedGroup], s.truth[wantedGroup]),
			ratio(s.estimated[twinGroup], s.truth[twinGroup]), ratio(s.estimated[otherGroup], s.truth[otherGroup]), s.inside.Wilson().Value, s.longestWaitS)
	}
	return table, err
}

// draw returns each hop's channels, and the frequencies that are awaited.
func (h holdCase) draw(band hopCase, hops []scan.Hop, seed uint64) (byHop [][]*heldChannel, awaitedHz []float64) {
	byHop = make([][]*heldChannel, len(hops))
	place := func(hop int, c *hopChannel, group int) {
		byHop[hop] = append(byHop[hop], &heldChannel{hopChannel: c, group: group, heard: make([]heardCall, len(c.calls))})
	}
	channels, _ := band.draw(seed)
	random := rand.New(rand.NewPCG(seed, 6))
	for i, c := range channels {
		hop := slices.IndexFunc(hops, func(hop scan.Hop) bool { return hop.Contains(c.frequencyHz) })
		if i >= h.wanted {
			place(hop, c, otherGroup)
			continue
		}
		place(hop, c, wantedGroup)
		place(random.IntN(len(hops)), &hopChannel{calls: c.calls}, twinGroup)
		if h.awaited {
			awaitedHz = append(awaitedHz, c.frequencyHz)
		}
	}
	return byHop, awaitedHz
}

func (h holdCase) hop(band hopCase, name string, seed uint64, score *holdScore) error {
	hops := scan.Plan(band.whole, []radio.Info{{RateHz: band.rateHz}}, nil)[0]
	scheduler, err := scan.NewScheduler(hops, scan.Schedule{Scheduler: name}, hopSettleS)
	if err != nil {
		return err
	}
	byHop, awaitedHz := h.draw(band, hops, seed)
	lastS := make([]float64, len(hops))
	for nowS := 0.0; nowS < band.durationS; {
		scheduler.Expect(nowS, true, awaitedHz)
		v := scheduler.Next(nowS, hopSettleS)
		if !v.Stay {
			nowS += hopSettleS
		}
		visitS := nowS
		// Each turn hears the dwell, or else one block of a hold.
		for course, countedS, toS := scan.Sample, nowS, nowS+v.DwellS; course != scan.Leave; toS += holdBlockS {
			demand := scan.NoDemand
			for _, c := range byHop[v.Hop] {
				if c.hear(visitS, nowS, toS) && c.group == wantedGroup {
					demand = scan.Wanted
				}
			}
			next := scheduler.Stay(toS, hopSettleS, demand)
			if course == scan.Sample && next != scan.Sample {
				score.longestWaitS, lastS[v.Hop] = max(score.longestWaitS, countedS-lastS[v.Hop]), countedS
				for _, c := range byHop[v.Hop] {
					c.count(countedS, toS, scheduler)
				}
			} else if course == scan.Hold {
				countedS = toS
			}
			if nowS, course = toS, next; course != scan.Leave {
				score.heldS += holdBlockS
			}
		}
	}
	for _, c := range slices.Concat(byHop...) {
		score.add(c, band.durationS)
	}
	return nil
}

// hear notes that the radio listened from one time to another, in a visit that began at visitS. It reports whether a call is then open.
func (c *heldChannel) hear(visitS, fromS, toS float64) (open bool) {
	// The calls that ended lately are kept in view, for the hangover and for count.
	c.during(fromS-1, toS, func(i int, _ float64) {
		startS, endS := c.calls[i].StartS, c.calls[i].StartS+c.calls[i].DurationS
		overlapS := max(0, min(endS, toS)-max(startS, fromS))
		h := &c.heard[i]
		if h.fromS == 0 && overlapS > 0 && min(endS, toS)-startS >= leastOverlapS {
			h.fromS = max(startS, fromS)
		}
		if h.fromS > 0 {
			h.heardS, open = h.heardS+overlapS, open || toS < endS+holdHangoverS
			h.held = h.held || h.fromS >= visitS && (fromS > visitS || toS >= endS)
		}
	})
	return open
}

// count adds a dwell to the channel's occupancy.
func (c *heldChannel) count(fromS, toS float64, scheduler *scan.Scheduler) {
	tally := event.Tally{ObservedS: toS - fromS}
	for _, call := range c.calls[c.next:] {
		if call.StartS >= toS {
			break
		}
		tally.BusyS += max(0, min(call.StartS+call.DurationS, toS)-max(call.StartS, fromS))
	}
	if tally.BusyS > 0 && !c.calling {
		scheduler.Heard(c.frequencyHz)
	}
	c.calling = tally.BusyS > 0
	c.time.Add(c.visits.Add(toS, math.Inf(1), &tally, c.calling))
}

func (s *holdScore) add(c *heldChannel, durationS float64) {
	truth := 0.0
	for i, call := range c.calls {
		truth += call.DurationS / durationS
		if h := c.heard[i]; c.group == wantedGroup && h.fromS > 0 && call.DurationS <= wholeCallS {
			audibleS := call.StartS + call.DurationS - h.fromS
			s.ofAll.add(h.heardS, audibleS)
			if s.held.Add(h.held); h.held {
				s.ofHeld.add(h.heardS, audibleS)
			}
			s.whole.Add(h.heardS >= wholeShare*audibleS)
		}
	}
	e := c.time.Estimate()
	s.inside.Add(e.Low <= truth && truth <= e.High)
	s.estimated[c.group], s.truth[c.group] = s.estimated[c.group]+e.Occupancy, s.truth[c.group]+truth
}
