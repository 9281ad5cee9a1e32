//go:build eval

package netsim

import (
	"testing"

	"gonum.org/v1/gonum/stat"

	"sensed/model"
)

func TestTheShippedANFISForetellsLifetimesInOtherWorlds(t *testing.T) {
	t.Parallel()
	a := model.EmbeddedANFIS().ANFIS
	var foretold, lasted []float64
	for run := range uint64(15) {
		for _, e := range lifetimes(3, run) {
			foretold, lasted = append(foretold, a.Output(e.Inputs)), append(lasted, e.Target)
		}
	}
	// Chance gives about ±0.1.
	if r := stat.Correlation(foretold, lasted, nil); !(r > 0.25) {
		t.Errorf("the correlation is %v", r)
	}
}

func TestTheFuzzyWeightBeatsChanceAndTheSeedDecides(t *testing.T) {
	t.Parallel()
	policies := Policies()
	fuzzy, chance := RunSelection(policies[0], 3, 0), RunSelection(policies[len(policies)-1], 3, 0)
	if fuzzy.Delivery <= chance.Delivery || fuzzy.DelayS >= chance.DelayS || fuzzy.BitsPerS > 1.02*packetsPerS*packetBits {
		t.Errorf("%+v against %+v", fuzzy, chance)
	}
	if again := RunSelection(policies[0], 3, 0); again != fuzzy {
		t.Errorf("%+v, and then %+v", fuzzy, again)
	}
}
