//go:build eval

package experiment

import (
	"slices"
	"testing"

	"sensed/dsp/psd"
	"sensed/model/optimise"
)

func TestOptimisersShareOneBudget(t *testing.T) {
	t.Parallel()
	c := quick(0.01)
	c.Evaluations = 200
	result := run(t, optimisers, c)
	final, curves := result.Tables[0], result.Tables[1]
	if len(final.Rows) != len(optimise.Names()) {
		t.Fatalf("got %v", final.Rows)
	}
	for i, trace := range slices.Collect(slices.Chunk(curves.Rows, optimise.TracePoints)) {
		row, last := final.Rows[i], trace[len(trace)-1]
		if curves.number(last, "evaluations") != float64(c.Evaluations) || curves.number(last, "training_loss") != final.number(row, "training_loss") {
			t.Errorf("%v ends its trace at %v", row, last)
		}
		if !(curves.number(last, "training_loss") < curves.number(trace[0], "training_loss") && final.number(row, "held_out_q1") < final.number(row, "held_out_q3")) {
			t.Errorf("%v does not improve on %v, or its seeds are alike", row, trace[0])
		}
	}
}

func TestClustersWithBackupChannelsOutliveThoseOnOne(t *testing.T) {
	t.Parallel()
	table := run(t, clustering, quick(0.01)).Tables[0]
	lifetimeS := map[any]float64{}
	for _, row := range table.Rows {
		lifetimeS[row[0]] = table.number(row, "lifetime_s")
	}
	if one := lifetimeS["cogmesh"]; !(one > 0 && lifetimeS["anfis-pswo"] > 2*one) {
		t.Errorf("lifetimes are %v", lifetimeS)
	}
}

func TestEstimatorExperimentsListEveryMethod(t *testing.T) {
	t.Parallel()
	for _, e := range All() {
		if !slices.Contains([]string{"estimator-roc", "estimator-false-alarms", "estimator-cost", "line-splitting"}, e.Name) {
			continue
		}
		table := run(t, e.Run, quick(0.02)).Tables[0]
		for _, method := range psd.Methods() {
			if !slices.ContainsFunc(table.Rows, func(row []any) bool { return slices.Contains(row, any(method)) }) {
				t.Errorf("%s lacks %s", e.Name, method)
			}
		}
	}
}
