package experiment

import (
	"cmp"
	"context"
	"math"

	"sensed/detect/event"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
)

// A rate is reported only if leastExpected false alarms would occur at it, since a count of 0 then rules it out at 95%.
const leastExpected = 3

// roc sweeps the configured rate, and compares the detectors where their measured rates are equal.
func roc(ctx context.Context, c Config) (Result, error) {
	ratesPerHour := []float64{event.DefaultFalseAlarmsPerHour, 10, 200, 3600}
	levelsDBHz := []float64{17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32}
	hours := cmp.Or(c.Hours, c.Effort/120)
	trials := append(c.quietTrials("roc", narrowRateHz, hours, receivers...), c.callTrials("roc", levelsDBHz, 1, receivers...)...)
	tallies, err := c.count(ctx, trials, c.sweep(ratesPerHour...))
	if err != nil {
		return Result{}, err
	}
	equal := &Table{Name: "equal-false-alarms", Title: "Detectors at equal measured false alarms, on 2 s calls of 17 to 32 dB-Hz", Columns: []rows.Column{
		{Name: "receiver"}, {Name: "measured_per_hour"}, {Name: "detector"}, {Name: "configured_per_hour", Decimals: 1},
		{Name: "share", Decimals: 3}, {Name: "cn0_90_dbhz", Decimals: 1},
	}}
	curves := &Table{Name: "roc", Title: "Calls of 17 to 32 dB-Hz found, against measured false alarms per hour and 2.4 MHz", Columns: []rows.Column{
		{Name: "receiver"}, {Name: "detector"}, {Name: "configured_per_hour", Decimals: -1}, {Name: "hours", Decimals: 3}, {Name: "false_alarms"},
		{Name: "measured_per_hour", Decimals: 1}, {Name: "low_per_hour", Decimals: 1}, {Name: "high_per_hour", Decimals: 1}, {Name: "calls"},
		{Name: "share", Decimals: 3}, {Name: "share_low", Decimals: 3}, {Name: "share_high", Decimals: 3}, {Name: "cn0_90_dbhz", Decimals: 1},
	}}
	result := Result{Tables: []*Table{curves, equal}}
	for _, r := range receivers {
		figure := chart.Chart{Title: "2 s calls of 17 to 32 dB-Hz on a simulated " + r.String() + " receiver", X: measuredAxis, Y: chart.Axis{Label: shareAxis.Label}}
		points := make([][]operatingPoint, len(c.Detectors))
		for i, d := range c.Detectors {
			series := chart.Series{Name: d.Name}
			for k, configured := range ratesPerHour {
				t := &tallies[r][i*len(ratesPerHour)+k]
				rate, share, level := t.perHour(), t.found.Wilson(), t.sensitivityDBHz().Value
				curves.add(r, d.Name, configured, t.hours, t.falseAlarms, rate.Value, rate.Low, rate.High, t.found.Trials, share.Value, share.Low, share.High, level)
				series.Points = append(series.Points, chart.Point{X: t.positivePerHour(), Y: share.Value, XBar: bar(rate), YBar: bar(share)})
				points[i] = append(points[i], operatingPoint{configured, t.positivePerHour(), share.Value, level})
			}
			figure.Series = append(figure.Series, series)
		}
		result.Figures = append(result.Figures, Figure{"roc-" + r.String(), figure})
		for _, target := range []float64{1, 10, 100, 1000} {
			if target*hours < leastExpected {
				continue
			}
			for i, d := range c.Detectors {
				p := atMeasured(points[i], target)
				equal.add(r, target, d.Name, p.configuredPerHour, p.share, p.sensitivityDBHz)
			}
		}
	}
	return result, nil
}

// operatingPoint is a detector at one setting.
type operatingPoint struct{ configuredPerHour, measuredPerHour, share, sensitivityDBHz float64 }

// atMeasured interpolates a sweep, strictest first, to where its measured rate
// first passes target. If it never does, the loosest setting stands. If even the
// strictest is beyond it, every figure is NaN.
func atMeasured(sweep []operatingPoint, target float64) operatingPoint {
	for i, above := range sweep {
		if above.measuredPerHour <= target {
			continue
		}
		if i == 0 {
			return operatingPoint{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
		}
		below := sweep[i-1]
		part := math.Log(target/below.measuredPerHour) / math.Log(above.measuredPerHour/below.measuredPerHour)
		return operatingPoint{
			configuredPerHour: below.configuredPerHour * math.Pow(above.configuredPerHour/below.configuredPerHour, part),
			measuredPerHour:   target,
			share:             below.share + part*(above.share-below.share),
			sensitivityDBHz:   below.sensitivityDBHz + part*(above.sensitivityDBHz-below.sensitivityDBHz),
		}
	}
	return sweep[len(sweep)-1]
}
