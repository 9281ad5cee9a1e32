package train

import (
	"cmp"
	"context"
	"slices"

	"sensed/model"
	"sensed/model/optimise"
)

// Fitted is a trained network, and how well it did.
type Fitted struct {
	Network    model.Network
	Provenance model.Provenance
	// Trace follows the training loss, which includes weight decay.
	Trace []optimise.Point
	// HeldOutLoss is the balanced cross-entropy in nats. CFAR alone scores ln 2, or 0.693.
	HeldOutLoss float64
	// HeldOutAUC is the chance that a call outscores anything else with about the same CFAR
	// evidence. CFAR alone scores 0.5.
	HeldOutAUC float64
}

// Fit trains a network with one of optimise.Names. It leaves d unchanged, so fits may run side by side.
func Fit(ctx context.Context, d *Dataset, optimiser string, options optimise.Options) (*Fitted, error) {
	method, err := optimise.New(optimiser)
	if err != nil {
		return nil, err
	}
	if err := d.validate(); err != nil {
		return nil, err
	}
	o, err := newObjective(d.Training)
	if err != nil {
		return nil, err
	}
	heldOut, _, err := balance(d.HeldOut)
	if err != nil {
		return nil, err
	}
	problem := optimise.Problem{Dimensions: o.dimensions(), Low: -searchBound, High: searchBound, Loss: o.loss, Gradient: o.gradient}
	result, err := method.Minimise(ctx, problem, options)
	if err != nil {
		return nil, err
	}
	f := &Fitted{Network: o.export(result.Best), Trace: result.Trace}
	f.HeldOutLoss, f.HeldOutAUC = crossEntropy(&f.Network, heldOut), auc(&f.Network, heldOut)
	calls := countCalls(d.Training)
	f.Provenance = model.Provenance{
		Optimiser: optimiser, Seed: options.Seed, Evaluations: options.Evaluations, Data: d.Origin,
		Calls: calls, Others: len(d.Training) - calls, Loss: result.Loss, HeldOutLoss: f.HeldOutLoss,
	}
	return f, nil
}

// auc is the area under the ROC of samples in which each class weighs ½.
func auc(n *model.Network, samples []sample) (area float64) {
	type scored struct{ score, call, other float64 }
	all := make([]scored, len(samples))
	for i, s := range samples {
		all[i] = scored{n.Logit(s.inputs), s.weight * (1 + s.sign), s.weight * (1 - s.sign)}
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Compare(a.score, b.score) })
	below := 0.0
	for i := 0; i < len(all); {
		tied := scored{score: all[i].score}
		for ; i < len(all) && all[i].score == tied.score; i++ {
			tied.call, tied.other = tied.call+all[i].call, tied.other+all[i].other
		}
		area += tied.call * (below + tied.other/2)
		below += tied.other
	}
	return area
}
