package experiment

import (
	"testing"

	"sensed/internal/cli/rows"
)

func TestNetworkChangesArePairedAndRelativeToTheRival(t *testing.T) {
	tables, err := compareNetworks(t.Context(), quick(0.5), "", "", []string{"ours", "rival"}, make([]rows.Column, 1),
		func(method int, run uint64) []float64 { return []float64{float64(run) + 9.5 - float64(method)} })
	if err != nil {
		t.Fatal(err)
	}
	// The rival's mean is 10, and ours is 1 more in every run.
	for _, column := range []string{"change_percent", "low", "high"} {
		if got := tables[1].number(tables[1].Rows[0], column); got != 10 {
			t.Errorf("%s is %v", column, got)
		}
	}
}
