package experiment

import (
	"context"
	"math"
	"slices"

	"sensed/dsp"
	"sensed/dsp/psd"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
)

// lineSplitting counts how often one strong line shows as several. The hard case is
// a real sinusoid of an odd number of quarter cycles that starts at 45°.
func lineSplitting(ctx context.Context, c Config) (Result, error) {
	const samples, order, points, frequency, snrDB, reach = 101, 24, 8192, 0.0725, 50, 0.01
	methods, trials := psd.Methods(), c.scaled(100)
	table := &Table{Name: "line-splitting", Title: "Share of spectra in which a line 50 dB over the noise splits: 101 samples, order 24", Columns: []rows.Column{
		{Name: "signal"}, {Name: "estimator"}, {Name: "trials"}, {Name: "split", Decimals: 2}, {Name: "low", Decimals: 2}, {Name: "high", Decimals: 2},
	}}
	figure := chart.Chart{Title: "A real sinusoid at 0.0725 cycles a sample", X: chart.Axis{Label: "Cycles a sample"}, Y: chart.Axis{Label: "Density below the peak (dB)"}}
	x, spectrum, amplitude := make([]complex64, samples), make([]float64, points), math.Sqrt(dsp.FromDB(snrDB))
	near := within(spectrum, frequency, reach)
	for _, signal := range []string{"real", "complex"} {
		for _, method := range methods {
			estimator, err := psd.New(method, psd.Options{Samples: samples, NFFT: points, Order: order, RateHz: 1})
			if err != nil {
				return Result{}, err
			}
			rng, split := c.stream(0), eval.Share{}
			for range trials {
				fillNoise(x, rng)
				if signal == "real" {
					addTone(x, frequency, amplitude/math.Sqrt2, 1.0/8)
					addTone(x, -frequency, amplitude/math.Sqrt2, -1.0/8)
				} else {
					addTone(x, frequency, amplitude, 1.0/8)
				}
				estimator.Reset()
				if err := estimator.Estimate(spectrum, x); err != nil {
					return Result{}, err
				}
				if split.Add(countPeaks(near) > 1); ctx.Err() != nil {
					return Result{}, ctx.Err()
				}
			}
			share := split.Wilson()
			table.add(signal, method, trials, share.Value, share.Low, share.High)
			if signal == "real" {
				series, peak := chart.Series{Name: method, Plain: true}, slices.Max(near)
				for k, v := range near {
					series.Points = append(series.Points, chart.Point{X: frequency - reach + float64(k)/points, Y: dsp.DB(v / peak)})
				}
				figure.Series = append(figure.Series, series)
			}
			c.advance(0.5 / float64(len(methods)))
		}
	}
	return Result{Tables: []*Table{table}, Figures: []Figure{{"line-splitting", figure}}}, nil
}

// countPeaks counts the peaks within 10 dB of the highest that a dip of 3 dB parts from one another.
func countPeaks(spectrum []float64) (peaks int) {
	least, extreme, climbing := slices.Max(spectrum)/10, 0.0, true
	for _, v := range spectrum {
		switch {
		case climbing && v < extreme/2:
			if extreme >= least {
				peaks++
			}
			climbing, extreme = false, v
		case !climbing && v > extreme*2:
			climbing, extreme = true, v
		case climbing == (v > extreme):
			extreme = v
		}
	}
	if climbing && extreme >= least {
		peaks++
	}
	return peaks
}
