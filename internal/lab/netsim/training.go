package netsim

import (
	"context"

	"sensed/fusion/cluster"
	"sensed/model"
	"sensed/model/optimise"
)

// Worlds for training and for checking it have run numbers that no experiment reaches, whatever its seed.
const (
	trainingRuns, heldOutRuns = 1 << 62, 1 << 63
	exampleWorlds             = 60
)

// Examples returns heads to train on and heads of other worlds to check on.
func Examples(seed uint64) (training, heldOut []model.ANFISExample) {
	for run := range uint64(exampleWorlds) {
		training = append(training, lifetimes(seed, trainingRuns+run)...)
		heldOut = append(heldOut, lifetimes(seed, heldOutRuns+run)...)
	}
	return training, heldOut
}

// lifetimes makes some nodes head of all the nodes that they can gather, and returns how long each cluster lasts, as a
// share of the time simulated.
func lifetimes(seed, run uint64) (examples []model.ANFISExample) {
	// Nearby clusters break up together, so a few heads from each of many worlds make the most varied examples.
	const heads, horizonSteps = 20, 120
	w := newWorld(clusteringLayout, seed, run)
	everyone := w.unclustered(nil)
	var clusters []group
	for i, traits := range cluster.SurveyHeads(w.reports(), w.rangeM)[:heads] {
		if traits.Neighbours > 0 {
			clusters = append(clusters, w.gather(i, anyChannel, everyone))
			examples = append(examples, model.ANFISExample{Inputs: traits.Inputs()})
		}
	}
	fallen := make([]bool, len(clusters))
	for range horizonSteps {
		w.step()
		for k := range clusters {
			if fallen[k] {
				continue
			}
			left, alive := w.survives(clusters[k])
			if clusters[k], fallen[k] = left, !alive; alive {
				examples[k].Target += 1.0 / horizonSteps
			}
		}
	}
	return examples
}

// Train tunes an ANFIS by PSWO to predict how long a head's cluster will last.
func Train(ctx context.Context, o optimise.Options) (*model.ANFISFile, error) {
	training, heldOut := Examples(o.Seed)
	a, err := model.TuneANFIS(ctx, training, optimise.PSWO, o)
	if err != nil {
		return nil, err
	}
	return &model.ANFISFile{
		ANFIS: *a, Optimiser: optimise.PSWO.Name(), Seed: o.Seed, Evaluations: o.Evaluations,
		Examples: len(training), RMSE: a.RMSE(training), HeldOutRMSE: a.RMSE(heldOut),
	}, nil
}
