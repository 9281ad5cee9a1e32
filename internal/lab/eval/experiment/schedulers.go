package experiment

import (
	"context"
	"math"
	"math/rand/v2"

	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/internal/occupancy"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	hopRetuneS = 0.05
	// hopSettleS is about what a scan.Settle makes of hopRetuneS.
	hopSettleS = 0.08
	// Calls are short below shortCallS, and long from longCallS.
	shortCallS, longCallS = 1.5, 3
)

// hopCase is a band to hop over, and how it is heard.
type hopCase struct {
	method, traffic string
	whole           scan.Range
	rateHz          float64
	// Of the active channels, inThird lie in the top third and the rest anywhere.
	channels, inThird int
	durationS         float64
	runs              int
	newDetector       func(hopCase, uint64, []sim.Signal) (hopDetector, error)
}

// hopScore sums what one scheduler made of one case.
type hopScore struct {
	// missed holds the short calls, those between and the long ones.
	missed                  [3]eval.Share
	inside                  eval.Share
	errors, squares, widths float64
	coverages, longestWaitS float64
}

func compareSchedulers(ctx context.Context, c Config) (Result, error) {
	// A tenth of the band at a tenth of the rate has as many hops, and holds 121.5.
	tenth, hourS, iqS := scan.Range{LowHz: 120.6e6, HighHz: 122.4e6}, 3600*min(c.Effort, 1), 240*c.Effort
	cases := []hopCase{
		{"model", "spread", scan.Airband, 2.4e6, 40, 0, hourS, c.scaled(20), newIdealDetector},
		{"model", "80% in a third", scan.Airband, 2.4e6, 40, 28, hourS, c.scaled(20), newIdealDetector},
		{"model", "in a third", scan.Airband, 2.4e6, 40, 40, hourS, c.scaled(20), newIdealDetector},
		{"iq", "spread", tenth, 250e3, 40, 0, iqS, 1, newSensorDetector},
		{"iq", "in a third", tenth, 250e3, 20, 20, iqS, 1, newSensorDetector},
	}
	names := scan.Schedulers()
	scores := make([]hopScore, len(cases)*len(names))
	err := inParallel(ctx, len(scores), func(ctx context.Context, i int) error {
		defer c.advance(1 / float64(len(scores)))
		for run := range cases[i/len(names)].runs {
			if err := cases[i/len(names)].hop(ctx, names[i%len(names)], c.Seed<<16+uint64(run), &scores[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	keys := []rows.Column{{Name: "method"}, {Name: "traffic"}, {Name: "scheduler"}}
	calls := &Table{Name: "schedulers-calls", Title: "Calls that one hopping radio misses", Columns: append(keys[:3:3],
		rows.Column{Name: "length"}, rows.Column{Name: "calls"},
		rows.Column{Name: "missed", Decimals: 3}, rows.Column{Name: "low", Decimals: 3}, rows.Column{Name: "high", Decimals: 3})}
	occupancy := &Table{Name: "schedulers-occupancy", Title: "Occupancy of the active channels, against the truth", Columns: append(keys[:3:3],
		rows.Column{Name: "channels"}, rows.Column{Name: "coverage", Decimals: 3}, rows.Column{Name: "bias", Decimals: 4}, rows.Column{Name: "rms_error", Decimals: 4},
		rows.Column{Name: "interval_width", Decimals: 4}, rows.Column{Name: "inside_interval", Decimals: 3}, rows.Column{Name: "longest_revisit_s", Decimals: 2})}
	for i, s := range scores {
		h, name, n := cases[i/len(names)], names[i%len(names)], float64(s.inside.Trials)
		for k, length := range []string{"under 1.5 s", "1.5 to 3 s", "3 s or more"} {
			if s.missed[k].Trials > 0 {
				e := s.missed[k].Wilson()
				calls.add(h.method, h.traffic, name, length, s.missed[k].Trials, e.Value, e.Low, e.High)
			}
		}
		occupancy.add(h.method, h.traffic, name, s.inside.Trials, s.coverages/n, s.errors/n, math.Sqrt(s.squares/n), s.widths/n, s.inside.Wilson().Value, s.longestWaitS)
	}
	holds, err := compareHolds(ctx, c)
	return Result{Tables: []*Table{calls, occupancy, holds}}, err
}

// hopChannel is an active channel: its truth, and what is made of it.
type hopChannel struct {
	frequencyHz float64
	calls       []sim.Signal
	// A call is caught if it was on air during a visit, and a report overlaps it.
	visited, reported []bool
	// next is the first call that is not over.
	next int
	// calling says that a call which counts is open, and began that the latest visit opened one.
	calling, began bool
	visits         occupancy.Visits
	time           occupancy.Sum
}

// draw puts exchanges of two to four calls on channels of the 25 kHz raster.
func (h hopCase) draw(seed uint64) (channels []*hopChannel, signals []sim.Signal) {
	r, count := rand.New(rand.NewPCG(seed, 5)), int((h.whole.HighHz-h.whole.LowHz)/band.WideHz)
	for taken := map[int]bool{}; len(channels) < h.channels; {
		place := r.IntN(count)
		if len(channels) < h.inThird {
			place = count - 1 - r.IntN(count/3)
		}
		if taken[place] {
			continue
		}
		taken[place] = true
		c, gapS := &hopChannel{frequencyHz: h.whole.LowHz + float64(place)*band.WideHz}, 20*math.Pow(10, r.Float64())
		for atS := gapS * r.ExpFloat64(); atS < h.durationS; atS += gapS * r.ExpFloat64() {
			for range 2 + r.IntN(3) {
				lengthS := min(max(2.5*math.Exp(0.6*r.NormFloat64()), 0.4), 15)
				if atS+lengthS < h.durationS {
					c.calls = append(c.calls, sim.Signal{FrequencyHz: c.frequencyHz, StartS: atS, DurationS: lengthS, OffsetHz: 600*r.Float64() - 300, CN0DBHz: 45 + 15*r.Float64()})
				}
				atS += lengthS + 0.4 + r.Float64()
			}
		}
		c.visited, c.reported = make([]bool, len(c.calls)), make([]bool, len(c.calls))
		channels, signals = append(channels, c), append(signals, c.calls...)
	}
	return channels, signals
}

// during calls f with each call that is on air between two times, and for how long. Times only advance.
func (c *hopChannel) during(fromS, toS float64, f func(call int, overlapS float64)) {
	for c.next < len(c.calls) && c.calls[c.next].StartS+c.calls[c.next].DurationS <= fromS {
		c.next++
	}
	for i := c.next; i < len(c.calls) && c.calls[i].StartS < toS; i++ {
		f(i, min(c.calls[i].StartS+c.calls[i].DurationS, toS)-max(c.calls[i].StartS, fromS))
	}
}

// hop runs one scheduler on one draw of the traffic.
func (h hopCase) hop(ctx context.Context, name string, seed uint64, score *hopScore) error {
	hops := scan.Plan(h.whole, []radio.Info{{RateHz: h.rateHz}}, nil)[0]
	scheduler, err := scan.NewScheduler(hops, scan.Schedule{Scheduler: name}, hopSettleS)
	if err != nil {
		return err
	}
	channels, signals := h.draw(seed)
	detector, err := h.newDetector(h, seed, signals)
	if err != nil {
		return err
	}
	lastS := make([]float64, len(hops))
	for nowS := 0.0; nowS < h.durationS; {
		v := scheduler.Next(nowS, hopSettleS)
		if !v.Stay {
			nowS += hopSettleS
		}
		score.longestWaitS, lastS[v.Hop] = max(score.longestWaitS, nowS-lastS[v.Hop]), nowS
		fromS, toS := nowS, nowS+v.DwellS
		if err := detector.visit(ctx, hops[v.Hop], v, fromS, toS); err != nil {
			return err
		}
		for _, c := range channels {
			if !hops[v.Hop].Contains(c.frequencyHz) {
				continue
			}
			tally := detector.heard(c)
			c.time.Add(c.visits.Add(toS, math.Inf(1), &tally, c.calling))
			c.during(fromS, toS, func(call int, _ float64) { c.visited[call] = true })
			if c.began {
				scheduler.Heard(c.frequencyHz)
			}
		}
		nowS = toS
	}
	for _, c := range channels {
		score.add(c, h.durationS)
	}
	return nil
}

func (s *hopScore) add(c *hopChannel, durationS float64) {
	truth := 0.0
	for i, call := range c.calls {
		truth += call.DurationS / durationS
		missed := !c.visited[i] || !c.reported[i]
		switch {
		case call.DurationS < shortCallS:
			s.missed[0].Add(missed)
		case call.DurationS < longCallS:
			s.missed[1].Add(missed)
		default:
			s.missed[2].Add(missed)
		}
	}
	e := c.time.Estimate()
	s.inside.Add(e.Low <= truth && truth <= e.High)
	s.errors += e.Occupancy - truth
	s.squares += (e.Occupancy - truth) * (e.Occupancy - truth)
	s.widths += e.High - e.Low
	s.coverages += c.time.ObservedS / durationS
}
