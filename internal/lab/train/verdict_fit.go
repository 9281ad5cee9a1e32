package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"sensed/model"
	"sensed/model/optimise"
)

// VerdictExample is a candidate's features, and what the candidate really was.
type VerdictExample struct {
	// Inputs may hold NaN, which is read as 0, as it is in detection.
	Inputs []float32
	Class  int
	// Weight is the example's share of the loss, relative to the others. One of 0 is ignored.
	Weight float32
}

// VerdictData is what a verdict network is trained and checked on.
type VerdictData struct {
	Features, Classes []string
	// Calls is the index below which classes are kinds of call.
	Calls             int
	Training, HeldOut []VerdictExample
	// Origin describes the data in words.
	Origin string
}

// FittedVerdict is a trained verdict network, and how well it did.
type FittedVerdict struct {
	Classifier model.Classifier
	Provenance model.Provenance
	// HeldOutLoss is the weighted mean, in nats, of the cross-entropy over classes
	// plus three times that of call against no call.
	HeldOutLoss float64
}

// backpropagationShare is about how much of FitVerdict's time passes before the swarm starts.
const backpropagationShare = 0.7

// FitVerdict trains a verdict network in two phases. Backpropagation first fits every weight, in so many minibatches, since
// a swarm cannot search thousands of dimensions. The optimiser, one of optimise.Names, then has options.Evaluations to
// refine the output layer; "backprop" leaves that phase out.
//
// options.Progress counts once up to options.Evaluations over both phases. The fit uses one core, and leaves data
// unchanged, so fits may run side by side.
func FitVerdict(ctx context.Context, data *VerdictData, optimiser string, minibatches int, options optimise.Options) (*FittedVerdict, error) {
	swarm, err := optimise.New(optimiser)
	if err != nil {
		return nil, err
	}
	if options.Evaluations < 1 {
		return nil, fmt.Errorf("%d evaluations is no budget: give at least 1", options.Evaluations)
	}
	if err := data.validate(); err != nil {
		return nil, err
	}
	refined, firstShare := optimiser != "backprop", 1.0
	if refined {
		firstShare = backpropagationShare
	}
	random := rand.New(rand.NewPCG(options.Seed, 0x7e4d1c7))
	first := phaseOptions(options, 0, firstShare*float64(options.Evaluations)/float64(minibatches))
	first.Evaluations = minibatches
	classifier, err := backpropagateVerdict(ctx, data, random, first)
	if err != nil {
		return nil, err
	}
	if err := classifier.Check(data.Features, data.Classes); err != nil {
		return nil, fmt.Errorf("training diverged: %w", err)
	}
	training, heldOut := scoreExamples(classifier, data.Training, data.Calls), scoreExamples(classifier, data.HeldOut, data.Calls)
	p := model.Provenance{
		Optimiser: optimiser, Seed: options.Seed, Evaluations: options.Evaluations, Data: data.Origin,
		LossBeforeSwarm: training.loss(nil), HeldOutLossBeforeSwarm: heldOut.loss(nil),
	}
	p.Loss, p.HeldOutLoss = p.LossBeforeSwarm, p.HeldOutLossBeforeSwarm
	if refined {
		best, err := searchAdjustment(ctx, training, swarm, random, phaseOptions(options, firstShare, 1))
		if err != nil {
			return nil, err
		}
		// A swarm starts scattered, so on a small budget it may never get back to where backpropagation ended.
		if loss := training.loss(best); loss < p.Loss {
			p.Loss, p.HeldOutLoss = loss, heldOut.loss(best)
			best.foldInto(&classifier.Layers[len(classifier.Layers)-1])
		}
	}
	for _, e := range data.Training {
		if e.Class < data.Calls {
			p.Calls++
		} else {
			p.Others++
		}
	}
	return &FittedVerdict{Classifier: *classifier, Provenance: p, HeldOutLoss: p.HeldOutLoss}, nil
}

// phaseOptions makes one phase of training report its progress between two shares of the whole budget.
func phaseOptions(whole optimise.Options, from, to float64) optimise.Options {
	phase := whole
	phase.Progress = func(p optimise.Point) {
		if whole.Progress != nil {
			p.Evaluations = int(math.Round(from*float64(whole.Evaluations) + (to-from)*float64(p.Evaluations)))
			whole.Progress(p)
		}
	}
	return phase
}

func (d *VerdictData) validate() error {
	if len(d.Features) < 1 || len(d.Features) > model.MostUnits || len(d.Classes) > model.MostUnits {
		return fmt.Errorf("a verdict network takes 1 to %d features and at most as many classes, not %d and %d", model.MostUnits, len(d.Features), len(d.Classes))
	}
	if d.Calls < 1 || d.Calls >= len(d.Classes) {
		return fmt.Errorf("%d of %d classes are kinds of call: some must be, and some not", d.Calls, len(d.Classes))
	}
	for _, e := range slices.Concat(d.Training, d.HeldOut) {
		switch {
		case len(e.Inputs) != len(d.Features):
			return fmt.Errorf("an example has %d inputs for %d features", len(e.Inputs), len(d.Features))
		case e.Class < 0 || e.Class >= len(d.Classes):
			return fmt.Errorf("an example has class %d, and there are %d classes", e.Class, len(d.Classes))
		case !(e.Weight >= 0 && e.Weight <= math.MaxFloat32):
			return fmt.Errorf("an example of %q has a weight of %v", d.Classes[e.Class], e.Weight)
		}
		// One such value would swamp the feature's mean and spread.
		if k := slices.IndexFunc(e.Inputs, func(v float32) bool { return v > model.MostInput || v < -model.MostInput }); k >= 0 {
			return fmt.Errorf("an example of %q has a %q of %v", d.Classes[e.Class], d.Features[k], e.Inputs[k])
		}
	}
	has := func(examples []VerdictExample, call bool) bool {
		return slices.ContainsFunc(examples, func(e VerdictExample) bool { return e.Weight > 0 && (e.Class < d.Calls) == call })
	}
	if !has(d.Training, true) || !has(d.Training, false) {
		return errors.New("training needs examples both of calls and of other things: use more scenes")
	}
	if !has(d.HeldOut, true) && !has(d.HeldOut, false) {
		return errors.New("no example is held out: use more scenes")
	}
	return nil
}

func totalWeight(examples []VerdictExample) (total float64) {
	for _, e := range examples {
		total += float64(e.Weight)
	}
	return total
}

// drawSystematically does systematic resampling: index i is drawn expected[i] times, rounded up or down at random. That
// adds far less noise than independent draws do.
func drawSystematically(random *rand.Rand, expected []float64) (drawn []int) {
	due := random.Float64()
	for i, times := range expected {
		for due += times; due >= 1; due-- {
			drawn = append(drawn, i)
		}
	}
	return drawn
}

// callEmphasis weighs the error of call against no call, on top of the error of class.
// A missed call or a phantom matters more than the wrong name for either.
const callEmphasis = 3

// verdictLoss returns one example's loss in nats, given its logits:
//
//	−ln p(class) − callEmphasis·ln Σ p(k), over the classes k on its side of calls
//
// Unless slopes is nil, it receives the derivative by each logit. The logits are overwritten.
func verdictLoss(slopes, logits []float64, class, calls int) float64 {
	first, end := 0, calls
	if class >= calls {
		first, end = calls, len(logits)
	}
	// The floor keeps the logarithm finite for an example that is hopelessly wrong.
	const leastLogit = -150
	greatest := slices.Max(logits)
	odds, total, side := logits, 0.0, 0.0
	for k, v := range logits {
		odds[k] = math.Exp(max(v-greatest, leastLogit))
		total += odds[k]
	}
	for _, v := range odds[first:end] {
		side += v
	}
	if slopes != nil {
		for k, v := range odds {
			slopes[k] = (1 + callEmphasis) * v / total
		}
		for k := first; k < end; k++ {
			slopes[k] -= callEmphasis * odds[k] / side
		}
		slopes[class]--
	}
	return math.Log(total/odds[class]) + callEmphasis*math.Log(total/side)
}
