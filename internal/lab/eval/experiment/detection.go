package experiment

import (
	"context"

	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
)

var shareAxis = chart.Axis{Label: "Share of calls found", Min: 0, Max: 1}

// detection measures the share of calls found against their strength.
func detection(ctx context.Context, c Config) (Result, error) {
	levelsDBHz := []float64{16, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 32, 35, 40}
	tallies, err := c.count(ctx, c.callTrials("detection", levelsDBHz, 4, receivers...), c.settings())
	if err != nil {
		return Result{}, err
	}
	summary := &Table{Name: "detection", Title: "C/N0 from which 90% of 2 s calls are found", Columns: []rows.Column{
		{Name: "receiver"}, {Name: "detector"}, {Name: "cn0_90_dbhz", Decimals: 1}, {Name: "low_dbhz", Decimals: 1},
		{Name: "high_dbhz", Decimals: 1}, {Name: "calls"}, {Name: "found"}, {Name: "phantoms"},
	}}
	curves := &Table{Name: "detection-curves", Detail: true, Columns: []rows.Column{
		{Name: "receiver"}, {Name: "detector"}, {Name: "cn0_dbhz"}, {Name: "calls"}, {Name: "found"},
		{Name: "share", Decimals: 4}, {Name: "share_low", Decimals: 4}, {Name: "share_high", Decimals: 4},
	}}
	result := Result{Tables: []*Table{summary, curves}}
	for _, r := range receivers {
		figure := chart.Chart{Title: "2 s calls on a simulated " + r.String() + " receiver", X: chart.Axis{Label: "C/N0 (dB-Hz)"}, Y: shareAxis}
		for i, d := range c.Detectors {
			t, series := &tallies[r][i], chart.Series{Name: d.Name}
			level := t.sensitivityDBHz()
			summary.add(r, d.Name, level.Value, level.Low, level.High, t.found.Trials, t.found.Hits, t.phantoms)
			for l, found := range t.byLevel {
				share := found.Wilson()
				curves.add(r, d.Name, levelsDBHz[l], found.Trials, found.Hits, share.Value, share.Low, share.High)
				series.Points = append(series.Points, chart.Point{X: levelsDBHz[l], Y: share.Value, YBar: bar(share)})
			}
			figure.Series = append(figure.Series, series)
		}
		result.Figures = append(result.Figures, Figure{"detection-" + r.String(), figure})
	}
	return result, nil
}
