package experiment

import (
	"context"
	"fmt"
	"slices"

	"sensed/fusion/advice"
	"sensed/internal/cli/chart"
	"sensed/internal/cli/rows"
)

// activeSensing compares probing several channels with taking the first that is reported idle.
func activeSensing(ctx context.Context, c Config) (Result, error) {
	const channels, budget, senseCost, probeCost = 100, 50_000, 4, 200
	busyShares := []float64{0.1, 0.2, 0.5, 0.8}
	outcomes := make([][]advice.Outcome, len(busyShares))
	err := inParallel(ctx, len(busyShares), func(_ context.Context, i int) error {
		search := advice.Search{Busy: slices.Repeat(busyShares[i:i+1], channels), Budget: budget, SenseCost: senseCost, ProbeCost: probeCost}
		outcomes[i] = search.Run(c.scaled(2000), c.Seed)
		c.advance(1 / float64(len(busyShares)))
		return nil
	})
	if err != nil {
		return Result{}, err
	}

	columns := []rows.Column{
		{Name: "busy_share", Decimals: 1}, {Name: "method"}, {Name: "sensed"}, {Name: "probed"},
		{Name: "throughput_nat_s_hz", Decimals: 3}, {Name: "low", Decimals: 3}, {Name: "high", Decimals: 3}, {Name: "regret_nat_s_hz", Decimals: 3},
	}
	best := &Table{Name: "active-sensing", Title: "Active sensing against singleton probing, each at its best counts", Columns: columns}
	grid := &Table{Name: "active-sensing-grid", Detail: true, Columns: columns}
	x := chart.Axis{Label: "Channels probed (1 is singleton probing)"}
	gains := chart.Chart{Title: "Throughput against cardinality", X: x, Y: chart.Axis{Label: "Throughput (nat/s/Hz)"}}
	regrets := chart.Chart{Title: "Regret against cardinality", X: x, Y: chart.Axis{Label: "Regret (nat/s/Hz)"}}
	for i, q := range busyShares {
		add := func(t *Table, o advice.Outcome) {
			method := "active"
			if o.Probe == 1 {
				method = "singleton"
			}
			t.add(q, method, o.Sense, o.Probe, o.Throughput, o.Throughput-1.96*o.StandardError, o.Throughput+1.96*o.StandardError, o.Regret)
		}
		var byProbe []advice.Outcome
		for _, o := range outcomes[i] {
			add(grid, o)
			if last := len(byProbe) - 1; last < 0 || byProbe[last].Probe != o.Probe {
				byProbe = append(byProbe, o)
			} else if o.Throughput > byProbe[last].Throughput {
				byProbe[last] = o
			}
		}
		add(best, byProbe[0])
		add(best, advice.Best(byProbe[1:]))
		gain := chart.Series{Name: fmt.Sprintf("%.0f%% busy", 100*q)}
		regret := gain
		for _, o := range byProbe {
			gain.Points = append(gain.Points, chart.Point{X: float64(o.Probe), Y: o.Throughput})
			regret.Points = append(regret.Points, chart.Point{X: float64(o.Probe), Y: o.Regret})
		}
		gains.Series, regrets.Series = append(gains.Series, gain), append(regrets.Series, regret)
	}
	return Result{Tables: []*Table{best, grid}, Figures: []Figure{{"active-sensing-throughput", gains}, {"active-sensing-regret", regrets}}}, nil
}
