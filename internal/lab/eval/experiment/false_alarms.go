package experiment

import (
	"cmp"
	"context"

	"sensed/detect/event"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
)

var measuredAxis = chart.Axis{Label: "Measured false alarms per hour and 2.4 MHz", Log: true}

// falseAlarms sets measured rates beside configured ones, over the full span.
func falseAlarms(ctx context.Context, c Config) (Result, error) {
	ratesPerHour := []float64{event.DefaultFalseAlarmsPerHour, 30, 1000}
	trials := c.watchedTrials("false-alarms", event.ReferenceSpanHz, cmp.Or(c.Hours, c.Effort/120), receivers...)
	tallies, err := c.count(ctx, trials, c.sweep(ratesPerHour...))
	if err != nil {
		return Result{}, err
	}
	table := &Table{Name: "false-alarms", Title: "False transmissions per hour and 2.4 MHz", Columns: []rows.Column{
		{Name: "receiver"}, {Name: "detector"}, {Name: "configured_per_hour", Decimals: -1}, {Name: "hours", Decimals: 3}, {Name: "false_alarms"},
		{Name: "measured_per_hour", Decimals: 2}, {Name: "low_per_hour", Decimals: 2}, {Name: "high_per_hour", Decimals: 2},
	}}
	result := Result{Tables: []*Table{table}}
	for _, r := range receivers {
		figure := chart.Chart{
			Title: "False alarms on a simulated " + r.String() + " receiver",
			X:     chart.Axis{Label: "Configured false alarms per hour and 2.4 MHz", Log: true}, Y: measuredAxis,
		}
		for i, d := range c.Detectors {
			series := chart.Series{Name: d.Name}
			for k, configured := range ratesPerHour {
				t := &tallies[r][i*len(ratesPerHour)+k]
				rate := t.perHour()
				table.add(r, d.Name, configured, t.hours, t.falseAlarms, rate.Value, rate.Low, rate.High)
				series.Points = append(series.Points, chart.Point{X: configured, Y: t.positivePerHour(), YBar: bar(rate)})
			}
			figure.Series = append(figure.Series, series)
		}
		promise := chart.Series{Name: "as configured", Plain: true}
		for _, configured := range ratesPerHour {
			promise.Points = append(promise.Points, chart.Point{X: configured, Y: configured})
		}
		figure.Series = append(figure.Series, promise)
		result.Figures = append(result.Figures, Figure{"false-alarms-" + r.String(), figure})
	}
	return result, nil
}
