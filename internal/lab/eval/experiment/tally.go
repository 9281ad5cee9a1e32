package experiment

import (
	"context"
	"math"
	"slices"

	"sensed/detect"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
)

// wantedShare of calls must be found for a level to count as heard.
const wantedShare = 0.9

// tally is one setting's counts on one receiver.
type tally struct {
	// found counts all calls, and byLevel those at each of levelsDBHz.
	found      eval.Share
	levelsDBHz []float64
	byLevel    []eval.Share
	// phantoms came among calls. falseAlarms came in hours of 2.4 MHz that were watched and had no call.
	phantoms, falseAlarms int
	hours                 float64
}

func (t *tally) sensitivityDBHz() eval.Estimate {
	return eval.Crossing(t.levelsDBHz, t.byLevel, wantedShare)
}

func (t *tally) perHour() eval.Estimate { return eval.Rate(t.falseAlarms, t.hours) }

// positivePerHour counts zero false alarms as half of one, so that the rate can go on a logarithmic axis.
func (t *tally) positivePerHour() float64 { return max(float64(t.falseAlarms), 0.5) / t.hours }

// group is the tallies of one receiver or recording, by setting.
type group struct {
	// key begins its rows.
	key []any
	// figure ends the names of its figures, and about says what they show. Without a name it has none.
	figure, about string
	tallies       []tally
}

func (g group) row(values ...any) []any { return slices.Concat(g.key, values) }

var byReceiver = []rows.Column{{Name: "receiver"}}

// receiverGroups takes the tallies of count.
func receiverGroups(calls string, tallies [][]tally) (groups []group) {
	for _, r := range receivers {
		groups = append(groups, group{[]any{r}, r.String(), calls + " on a simulated " + r.String() + " receiver", tallies[r]})
	}
	return groups
}

// count plays trials, whose calls share their levels, and returns tallies by receiver and setting.
func (c Config) count(ctx context.Context, trials []trial, settings []detect.Options) ([][]tally, error) {
	tallies := make([][]tally, len(receivers))
	for r := range tallies {
		tallies[r] = make([]tally, len(settings))
	}
	err := c.playAll(ctx, trials, settings, func(t trial, setting int, h sceneOutcome) {
		sum := &tallies[t.receiver][setting]
		if t.quiet() {
			sum.falseAlarms += len(h.phantoms)
			sum.hours += t.hours() * band.AirbandShare(t.rateHz)
			return
		}
		if sum.byLevel == nil {
			sum.levelsDBHz, sum.byLevel = t.levelsDBHz, make([]eval.Share, len(t.levelsDBHz))
		}
		sum.phantoms += len(h.phantoms)
		for i, call := range h.calls {
			sum.found.Add(h.found(i))
			sum.byLevel[slices.Index(t.levelsDBHz, call.CN0DBHz)].Add(h.found(i))
		}
	})
	return tallies, err
}

// quantile interpolates between the ranks of values. It is NaN if there are none.
func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	sorted, rank := slices.Sorted(slices.Values(values)), q*float64(len(values)-1)
	below, above := sorted[int(rank)], sorted[int(math.Ceil(rank))]
	return below + (rank-math.Floor(rank))*(above-below)
}

func above(values []float64, threshold float64) eval.Estimate {
	var share eval.Share
	for _, v := range values {
		share.Add(v > threshold)
	}
	return share.Wilson()
}
