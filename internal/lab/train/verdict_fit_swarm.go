package train

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"sensed/model"
	"sensed/model/optimise"
)

const (
	// swarmExamples bounds the examples on which a swarm's loss is evaluated.
	swarmExamples = 1500
	// A swarm may scale each class's logit by up to mostGainChange either way, and shift it by up to mostShiftNats.
	mostGainChange, mostShiftNats = 0.1, 0.5
)

// adjustment changes the output layer. For each class in turn it holds a change of gain and a shift,
// from −1 to 1. Swarms converge in these few dimensions, and do not among the layer's hundreds of
// weights. A nil adjustment changes nothing.
type adjustment []float64

func (a adjustment) of(class int) (gain, shiftNats float64) {
	if a == nil {
		return 1, 0
	}
	return 1 + mostGainChange*a[2*class], mostShiftNats * a[2*class+1]
}

func (a adjustment) foldInto(output *model.Layer) {
	for class, row := range output.Weights {
		gain, shiftNats := a.of(class)
		for k := range row {
			row[k] *= float32(gain)
		}
		output.Biases[class] = float32(gain*float64(output.Biases[class]) + shiftNats)
	}
}

// scoredExamples keeps what the network made of each example. An adjustment needs no more than that,
// so the hidden layers run only once.
type scoredExamples struct {
	examples       []scoredExample
	classes, calls int
}

type scoredExample struct {
	logits []float32
	class  int
	// weight is the example's share of the mean loss.
	weight float64
}

func scoreExamples(c *model.Classifier, examples []VerdictExample, calls int) *scoredExamples {
	s := &scoredExamples{examples: make([]scoredExample, len(examples)), classes: len(c.Classes), calls: calls}
	logits, total := newMatrix(len(examples), s.classes), totalWeight(examples)
	for i, e := range examples {
		s.examples[i] = scoredExample{matrixRow(logits, i), e.Class, float64(e.Weight) / total}
		c.Logits(s.examples[i].logits, e.Inputs)
	}
	return s
}

// eachLoss gives visit every example's loss after an adjustment, with its derivatives in slopes unless that is nil.
func (s *scoredExamples) eachLoss(a adjustment, slopes []float64, visit func(e *scoredExample, loss float64)) {
	logits := make([]float64, s.classes)
	for i := range s.examples {
		e := &s.examples[i]
		for class, v := range e.logits {
			gain, shiftNats := a.of(class)
			logits[class] = gain*float64(v) + shiftNats
		}
		visit(e, verdictLoss(slopes, logits, e.class, s.calls))
	}
}

func (s *scoredExamples) loss(a adjustment) (mean float64) {
	s.eachLoss(a, nil, func(e *scoredExample, loss float64) { mean += e.weight * loss })
	return mean
}

// gradient is that of loss, where nothing is adjusted.
func (s *scoredExamples) gradient() []float64 {
	gradient, slopes := make([]float64, 2*s.classes), make([]float64, s.classes)
	s.eachLoss(nil, slopes, func(e *scoredExample, _ float64) {
		for class, slope := range slopes {
			gradient[2*class] += e.weight * slope * mostGainChange * float64(e.logits[class])
			gradient[2*class+1] += e.weight * slope * mostShiftNats
		}
	})
	return gradient
}

// subset draws at most about size examples, the likelier the more they add to the loss. So it keeps
// the hard ones, and a sample of the easy ones that is weighted up to stand for the rest.
func (s *scoredExamples) subset(random *rand.Rand, size int) *scoredExamples {
	if len(s.examples) <= size {
		return s
	}
	// Every example is taken to have this much more loss, so that the easiest may be drawn too.
	leastLoss := s.loss(nil)/4 + negligible
	chances, total := make([]float64, 0, len(s.examples)), 0.0
	s.eachLoss(nil, nil, func(e *scoredExample, loss float64) {
		chances = append(chances, e.weight*(loss+leastLoss))
		total += e.weight * (loss + leastLoss)
	})
	scale := float64(size) / total
	for i := range chances {
		chances[i] = min(1, scale*chances[i])
	}
	subset := &scoredExamples{classes: s.classes, calls: s.calls}
	for _, i := range drawSystematically(random, chances) {
		e := s.examples[i]
		e.weight /= chances[i]
		subset.examples = append(subset.examples, e)
	}
	return subset
}

// searchAdjustment has a swarm look for the adjustment with the least loss.
func searchAdjustment(ctx context.Context, all *scoredExamples, swarm optimise.Optimiser, random *rand.Rand, options optimise.Options) (adjustment, error) {
	subset := all.subset(random, swarmExamples)
	// The subset's sampling error is larger than the gain on offer, and a swarm would fit that error. A linear control
	// variate gives the subset's loss the same gradient as the whole set's.
	slopeCorrection := all.gradient()
	floats.Sub(slopeCorrection, subset.gradient())
	loss := func(x []float64) float64 {
		sum := subset.loss(x)
		for d, v := range x {
			sum += slopeCorrection[d] * v
		}
		return max(0, sum)
	}
	result, err := swarm.Minimise(ctx, optimise.Problem{Dimensions: len(slopeCorrection), Low: -1, High: 1, Loss: loss}, options)
	return result.Best, err
}
