package experiment

import (
	"context"
	"math"

	"sensed/detect/classify"
	"sensed/dsp"
	"sensed/dsp/psd"
	"sensed/internal/cli/rows"
)

// estimatorFalseAlarms checks the estimator detectors' thresholds on noise that they were not fitted to.
func estimatorFalseAlarms(ctx context.Context, c Config) (Result, error) {
	methods, decisions := psd.Methods(), c.scaled(20000)
	// evidence holds -log10 of the chance that each decision's reading was given.
	evidence := make([][]float64, len(methods))
	err := inParallel(ctx, len(methods), func(ctx context.Context, i int) error {
		meter, err := classify.NewMeter(methods[i])
		if err != nil {
			return err
		}
		rng, x := c.stream(0), make([]complex64, classify.MeterSamples)
		for len(evidence[i]) < decisions && ctx.Err() == nil {
			fillNoise(x, rng)
			evidence[i] = append(evidence[i], -dsp.Log10Tail(meter.Sigmas(x)))
		}
		c.advance(1 / float64(len(methods)))
		return nil
	})
	if err != nil {
		return Result{}, err
	}
	table := &Table{Name: "estimator-false-alarms", Title: "Probability of a false alarm in one decision, on one block of noise", Columns: []rows.Column{
		{Name: "estimator"}, {Name: "decisions"}, {Name: "asked", Decimals: -1},
		{Name: "measured", Decimals: 5}, {Name: "low", Decimals: 5}, {Name: "high", Decimals: 5},
	}}
	for i, method := range methods {
		for _, asked := range []float64{0.01, 0.001} {
			got := above(evidence[i], -math.Log10(asked))
			table.add(method, decisions, asked, got.Value, got.Low, got.High)
		}
	}
	return Result{Tables: []*Table{table}}, nil
}
