package experiment

import (
	"context"
	"math"
	"slices"
	"time"

	"sensed/detect/classify"
	"sensed/dsp/psd"
	"sensed/internal/cli/rows"
)

// estimatorCost times the estimators in rotation, and keeps each one's fastest run, which other work disturbed least.
func estimatorCost(ctx context.Context, c Config) (Result, error) {
	const blocks, samples = 16, classify.MeterSamples
	methods, turns := psd.Methods(), c.scaled(30)
	x, spectrum := make([]complex64, blocks*samples), make([]float64, samples)
	fillNoise(x, c.stream(0))
	addTone(x, judgedCenter, 1, 0)
	estimators, bestS := make([]psd.Estimator, len(methods)), make([][2]float64, len(methods))
	for i, method := range methods {
		var err error
		if estimators[i], err = psd.New(method, psd.Options{Samples: samples, Order: classify.MeterOrder, RateHz: 1}); err != nil {
			return Result{}, err
		}
		bestS[i] = [2]float64{math.Inf(1), math.Inf(1)}
	}
	for range turns {
		for i, estimator := range estimators {
			for k, cold := range []bool{true, false} {
				start := time.Now()
				for block := range slices.Chunk(x, samples) {
					if cold {
						estimator.Reset()
					}
					if err := estimator.Estimate(spectrum, block); err != nil {
						return Result{}, err
					}
				}
				bestS[i][k] = min(bestS[i][k], time.Since(start).Seconds())
			}
		}
		if c.advance(1 / float64(turns)); ctx.Err() != nil {
			return Result{}, ctx.Err()
		}
	}
	table := &Table{Name: "estimator-cost", Title: "Time for a block of 256 samples, as a multiple of the periodogram's", Columns: []rows.Column{
		{Name: "estimator"}, {Name: "first_block", Decimals: 1}, {Name: "later_blocks", Decimals: 1},
	}}
	unit := bestS[slices.Index(methods, psd.Periodogram)]
	for i, method := range methods {
		table.add(method, bestS[i][0]/unit[0], bestS[i][1]/unit[1])
	}
	return Result{Tables: []*Table{table}}, nil
}
