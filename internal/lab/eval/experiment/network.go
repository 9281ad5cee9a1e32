package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"sensed/internal/cli/rows"
	"sensed/internal/lab/netsim"
	"sensed/model"
	"sensed/model/optimise"
)

// clustering compares the hub's clustering with others in the same simulated networks, and the ways to fit its ANFIS.
func clustering(ctx context.Context, c Config) (Result, error) {
	fits, leastSquares, err := anfisFits(ctx, c)
	if err != nil {
		return Result{}, err
	}
	schemes := netsim.Schemes(leastSquares)
	var names []string
	for _, s := range schemes {
		names = append(names, s.Name)
	}
	tables, err := compareNetworks(ctx, c, "clustering", "Clusters of 100 nodes", names, []rows.Column{
		{Name: "common_channels", Decimals: 2}, {Name: "clusters", Decimals: 1}, {Name: "clusters_sd", Decimals: 2}, {Name: "lone_share", Decimals: 3},
		{Name: "lifetime_s", Decimals: 1}, {Name: "delay_ms", Decimals: 2}, {Name: "overhead", Decimals: 3},
	}, func(k int, run uint64) []float64 {
		r := netsim.RunClustering(schemes[k], c.Seed, run)
		return []float64{r.CommonChannels, r.Clusters, r.ClustersSD, r.LoneShare, r.LifetimeS, 1e3 * r.DelayS, r.Overhead}
	})
	return Result{Tables: append(tables, fits)}, err
}

// anfisFits scores the shipped ANFIS, and fresh ones, on worlds that none was trained on.
func anfisFits(ctx context.Context, c Config) (*Table, *model.ANFIS, error) {
	shipped := model.EmbeddedANFIS()
	training, heldOut := netsim.Examples(c.Seed)
	table := &Table{Name: "clustering-fits", Title: "Error in a cluster's lifetime, as a share of 120 s", Columns: []rows.Column{
		{Name: "fit"}, {Name: "evaluations"}, {Name: "held_out_rmse", Decimals: 4},
	}}
	table.add("shipped", shipped.Evaluations, shipped.ANFIS.RMSE(heldOut))
	pso, err := optimise.New("pso")
	if err != nil {
		return nil, nil, err
	}
	options := optimise.Options{Seed: c.Seed, Evaluations: cmp.Or(c.Evaluations, int(3000*math.Sqrt(c.Effort)))}
	for _, by := range []optimise.Optimiser{optimise.PSWO, pso, optimise.Whale} {
		tuned, err := model.TuneANFIS(ctx, training, by, options)
		if err != nil {
			return nil, nil, err
		}
		table.add(by.Name(), options.Evaluations, tuned.RMSE(heldOut))
	}
	leastSquares, err := model.LeastSquaresANFIS(training)
	if err != nil {
		return nil, nil, err
	}
	table.add("least-squares", 0, leastSquares.RMSE(heldOut))
	var targets []float64
	for _, e := range heldOut {
		targets = append(targets, e.Target)
	}
	table.add("constant", 0, stat.PopStdDev(targets, nil))
	return table, leastSquares, nil
}

// channelSelection compares the fuzzy weight with simpler choices, by the packets that each gets through.
func channelSelection(ctx context.Context, c Config) (Result, error) {
	policies := netsim.Policies()
	var names []string
	for _, p := range policies {
		names = append(names, p.Name)
	}
	tables, err := compareNetworks(ctx, c, "channel-selection", "Packets among 90 nodes", names, []rows.Column{
		{Name: "delivery", Decimals: 4}, {Name: "delay_ms", Decimals: 1}, {Name: "drops"}, {Name: "link_kbit_per_s", Decimals: 1},
		{Name: "energy_efficiency", Decimals: 3}, {Name: "mj_per_packet", Decimals: 2},
	}, func(k int, run uint64) []float64 {
		r := netsim.RunSelection(policies[k], c.Seed, run)
		return []float64{r.Delivery, 1e3 * r.DelayS, r.Drops, r.BitsPerS / 1e3, r.Efficiency, 1e3 * r.JoulesPerPacket}
	})
	return Result{Tables: tables}, err
}

// compareNetworks plays every method in the same networks. It gives their means, and how the first differs from each other.
func compareNetworks(ctx context.Context, c Config, name, title string, methods []string, metrics []rows.Column, play func(method int, run uint64) []float64) ([]*Table, error) {
	runs := max(c.scaled(8), 2)
	results := make([][]float64, len(methods)*runs)
	err := inParallel(ctx, len(results), func(_ context.Context, i int) error {
		results[i] = play(i/runs, uint64(i%runs))
		c.advance(1 / float64(len(results)))
		return nil
	})
	if err != nil {
		return nil, err
	}
	means := &Table{Name: name, Title: fmt.Sprintf("%s: means of %d simulated networks", title, runs), Columns: append([]rows.Column{{Name: "method"}}, metrics...)}
	changes := &Table{Name: name + "-changes", Title: methods[0] + " against each, in per cent, with 95% intervals from the paired networks", Columns: []rows.Column{
		{Name: "against"}, {Name: "metric"}, {Name: "change_percent", Decimals: 1}, {Name: "low", Decimals: 1}, {Name: "high", Decimals: 1},
	}}
	for k, method := range methods {
		row := []any{method}
		for m, metric := range metrics {
			var own, excess []float64
			for run := range runs {
				value := results[k*runs+run][m]
				own, excess = append(own, value), append(excess, results[run][m]-value)
			}
			mean := stat.Mean(own, nil)
			if row = append(row, mean); k > 0 && mean > 0 {
				change, sd := stat.MeanStdDev(excess, nil)
				half := sd / math.Sqrt(float64(runs)) * distuv.StudentsT{Sigma: 1, Nu: float64(runs - 1)}.Quantile(0.975)
				changes.add(method, metric.Name, 100*change/mean, 100*(change-half)/mean, 100*(change+half)/mean)
			}
		}
		means.add(row...)
	}
	return []*Table{means, changes}, nil
}
