package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/train"
	"sensed/model/optimise"
)

const (
	optimiserSeeds = 10
	// gatherShare is roughly how much of the work lies in making the examples.
	gatherShare = 0.2
)

// optimisers trains the detectors' network with every optimiser, on the same examples, seeds and budget.
func optimisers(ctx context.Context, c Config) (Result, error) {
	// A fit costs examples times evaluations, so each takes the root of the effort.
	const quickScenes, quickEvaluations = 4, 3000
	scenes := int(math.Ceil(quickScenes * max(0.5, math.Sqrt(c.Effort))))
	evaluations := cmp.Or(c.Evaluations, int(quickEvaluations*math.Sqrt(c.Effort)))
	data, err := train.Gather(ctx, c.Seed, scenes, func(int, int) { c.advance(gatherShare / float64(scenes)) })
	if err != nil {
		return Result{}, err
	}
	names := optimise.Names()
	fits := make([]*train.Fitted, len(names)*optimiserSeeds)
	err = inParallel(ctx, len(fits), func(ctx context.Context, i int) (err error) {
		options := optimise.Options{Seed: c.Seed*optimiserSeeds + uint64(i%optimiserSeeds), Evaluations: evaluations}
		fits[i], err = train.Fit(ctx, data, names[i/optimiserSeeds], options)
		c.advance((1 - gatherShare) / float64(len(fits)))
		return err
	})
	if err != nil {
		return Result{}, err
	}

	title := fmt.Sprintf("median and quartiles of %d seeds", optimiserSeeds)
	final := &Table{Name: "optimisers", Title: "Loss after equal evaluations (cfar alone scores 0.693): " + title, Columns: []rows.Column{
		{Name: "optimiser"}, {Name: "seeds"}, {Name: "examples"}, {Name: "evaluations"},
		{Name: "training_loss", Decimals: 4}, {Name: "training_q1", Decimals: 4}, {Name: "training_q3", Decimals: 4},
		{Name: "held_out_loss", Decimals: 4}, {Name: "held_out_q1", Decimals: 4}, {Name: "held_out_q3", Decimals: 4},
	}}
	curves := &Table{Name: "optimisers-curves", Detail: true, Columns: []rows.Column{
		{Name: "optimiser"}, {Name: "evaluations"},
		{Name: "training_loss", Decimals: 5}, {Name: "training_q1", Decimals: 5}, {Name: "training_q3", Decimals: 5},
	}}
	figure := chart.Chart{Title: "Convergence: " + title, X: chart.Axis{Label: "Evaluations"}, Y: chart.Axis{Label: "Least training loss (nats)", Log: true}}
	for i, name := range names {
		own := fits[i*optimiserSeeds:][:optimiserSeeds]
		quartiles := func(loss func(*train.Fitted) float64) (median, q1, q3 float64) {
			var losses []float64
			for _, f := range own {
				losses = append(losses, loss(f))
			}
			return quantile(losses, 0.5), quantile(losses, 0.25), quantile(losses, 0.75)
		}
		series := chart.Series{Name: name, Plain: true}
		for k, at := range own[0].Trace {
			median, q1, q3 := quartiles(func(f *train.Fitted) float64 { return f.Trace[k].Loss })
			curves.add(name, at.Evaluations, median, q1, q3)
			point := chart.Point{X: float64(at.Evaluations), Y: median}
			// The optimisers take turns to show their bars, which would hide one another.
			if k%(2*len(names)) == 2*i+1 {
				point.YBar = chart.Bar{Low: q1, High: q3}
			}
			series.Points = append(series.Points, point)
		}
		figure.Series = append(figure.Series, series)
		median, q1, q3 := quartiles(func(f *train.Fitted) float64 { return f.Provenance.Loss })
		heldOut, heldOutQ1, heldOutQ3 := quartiles(func(f *train.Fitted) float64 { return f.HeldOutLoss })
		final.add(name, optimiserSeeds, len(data.Training), evaluations, median, q1, q3, heldOut, heldOutQ1, heldOutQ3)
	}
	return Result{Tables: []*Table{final, curves}, Figures: []Figure{{"optimisers", figure}}}, nil
}
