package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"

	"sensed/model"
	"sensed/model/optimise"
)

const (
	minibatchSize = 128
	// peakLearningRate is reached after warmUpShare of the steps, and falls to 0 along a cosine.
	peakLearningRate, warmUpShare = 0.005, 0.02
	// verdictDecay is AdamW's weight decay: each step shrinks a weight by this times the learning rate.
	verdictDecay = 0.03
	// negligible is the size below which a slope or a moment is taken as 0, since subnormal numbers are very slow.
	negligible = 1e-20
)

// verdictHiddenUnits holds the width of each hidden layer.
var verdictHiddenUnits = []int{128, 48}

// backpropagateVerdict trains every weight, in options.Evaluations minibatches.
func backpropagateVerdict(ctx context.Context, data *VerdictData, random *rand.Rand, options optimise.Options) (*model.Classifier, error) {
	scaling := newStandardiser(data.Training)
	network := newMinibatchNetwork(random, slices.Concat([]int{len(data.Features)}, verdictHiddenUnits, []int{len(data.Classes)}))
	stream := newExampleStream(random, data.Training)
	classes := make([]int, minibatchSize)
	steps := options.Evaluations
	stepsPerPoint := max(1, steps/optimise.TracePoints)
	for step := 1; step <= steps; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range classes {
			e := stream.next()
			scaling.apply(matrixRow(network.inputs, i), e.Inputs)
			augment(matrixRow(network.inputs, i), random)
			classes[i] = e.Class
		}
		loss := network.backpropagate(classes, data.Calls)
		network.descend(step, steps, peakLearningRate, verdictDecay)
		if step%stepsPerPoint == 0 || step == steps {
			options.Progress(optimise.Point{Evaluations: step, Loss: loss})
		}
	}
	c := network.classifier(data.Features, data.Classes)
	scaling.foldInto(&c.Layers[0])
	return c, nil
}

// augment adds noise to standardised inputs, and applies dropout to them. A site gives many examples of each of a few
// emitters, which a network would otherwise memorise.
func augment(inputs []float32, random *rand.Rand) {
	// These gave the least held-out loss. The noise is uniform, with a deviation of a quarter.
	const noiseReach, hiddenShare = 0.43, 0.05
	for k := range inputs {
		bits := random.Uint64()
		if float64(uint32(bits)) < hiddenShare*math.MaxUint32 {
			inputs[k] = 0
		}
		inputs[k] += noiseReach / math.MaxInt32 * float32(int32(bits>>32))
	}
}

// exampleStream yields shuffled epochs in which each example appears in proportion to its weight. The examples in a
// minibatch then count equally, and no work is spent on one that hardly counts.
type exampleStream struct {
	random   *rand.Rand
	examples []VerdictExample
	perEpoch []float64
	epoch    []int
}

func newExampleStream(random *rand.Rand, examples []VerdictExample) *exampleStream {
	s := &exampleStream{random: random, examples: examples, perEpoch: make([]float64, len(examples))}
	meanWeight := totalWeight(examples) / float64(len(examples))
	for i, e := range examples {
		s.perEpoch[i] = float64(e.Weight) / meanWeight
	}
	return s
}

func (s *exampleStream) next() *VerdictExample {
	for len(s.epoch) == 0 {
		s.epoch = drawSystematically(s.random, s.perEpoch)
		s.random.Shuffle(len(s.epoch), func(i, j int) { s.epoch[i], s.epoch[j] = s.epoch[j], s.epoch[i] })
	}
	e := &s.examples[s.epoch[0]]
	s.epoch = s.epoch[1:]
	return e
}

// minibatchNetwork is a network in training. Its matrices have a row for each example of a minibatch.
type minibatchNetwork struct {
	inputs blas32.General
	layers []*minibatchLayer
}

type minibatchLayer struct {
	// Layer shares its memory with the values of weights and biases.
	model.Layer
	weights, biases adamParameters
	// slopes holds the derivative of the loss by each unit's sum.
	outputs, slopes blas32.General
}

// newMinibatchNetwork takes the number of inputs and then each layer's units. Weights start as in He et al. (2015).
func newMinibatchNetwork(random *rand.Rand, widths []int) *minibatchNetwork {
	n := &minibatchNetwork{inputs: newMatrix(minibatchSize, widths[0])}
	for i, units := range widths[1:] {
		inputs := widths[i]
		l := &minibatchLayer{
			weights: newAdamParameters(units, inputs), biases: newAdamParameters(1, units),
			outputs: newMatrix(minibatchSize, units), slopes: newMatrix(minibatchSize, units),
		}
		for k := range l.weights.values.Data {
			l.weights.values.Data[k] = float32(random.NormFloat64() * math.Sqrt(2/float64(inputs)))
		}
		l.Layer = model.Layer{Weights: slices.Collect(slices.Chunk(l.weights.values.Data, inputs)), Biases: l.biases.values.Data}
		n.layers = append(n.layers, l)
	}
	return n
}

// classifier shares the network's weights.
func (n *minibatchNetwork) classifier(features, classes []string) *model.Classifier {
	c := &model.Classifier{Features: slices.Clone(features), Classes: slices.Clone(classes)}
	for _, l := range n.layers {
		c.Layers = append(c.Layers, l.Layer)
	}
	return c
}

// descend takes one of so many steps down the gradient that the layers hold.
func (n *minibatchNetwork) descend(step, steps int, peakRate, decay float64) {
	done := (float64(step) - 0.5) / float64(steps)
	rate := peakRate * min(1, done/warmUpShare) * (1 + math.Cos(math.Pi*done)) / 2
	for _, l := range n.layers {
		l.weights.descend(step, rate, decay)
		l.biases.descend(step, rate, 0)
	}
}

// backpropagate returns the mean loss of the minibatch in n.inputs, and leaves its gradient in the layers.
func (n *minibatchNetwork) backpropagate(classes []int, calls int) (loss float64) {
	return n.backpropagateLoss(func(i int, slopes, logits []float64) float64 { return verdictLoss(slopes, logits, classes[i], calls) })
}

// backpropagateLoss is backpropagate for any loss of the ith example, which writes its derivatives as verdictLoss does.
func (n *minibatchNetwork) backpropagateLoss(lossOf func(i int, slopes, logits []float64) float64) (loss float64) {
	last := n.layers[len(n.layers)-1]
	logits, slopes := make([]float64, last.outputs.Cols), make([]float64, last.outputs.Cols)
	for i := range minibatchSize {
		values := matrixRow(n.inputs, i)
		for _, l := range n.layers {
			outputs := matrixRow(l.outputs, i)
			l.Apply(outputs, values)
			if l != last {
				model.Rectify(outputs)
			}
			values = outputs
		}
		for k, v := range values {
			logits[k] = float64(v)
		}
		loss += lossOf(i, slopes, logits) / minibatchSize
		for k, slope := range slopes {
			matrixRow(last.slopes, i)[k] = float32(flushNegligible(slope / minibatchSize))
		}
	}
	for depth, l := range slices.Backward(n.layers) {
		inputs := n.inputs
		if depth > 0 {
			before := n.layers[depth-1]
			inputs = before.outputs
			blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, l.slopes, l.weights.values, 0, before.slopes)
			for k, output := range before.outputs.Data {
				if output == 0 {
					before.slopes.Data[k] = 0
				}
			}
		}
		blas32.Gemm(blas.Trans, blas.NoTrans, 1, l.slopes, inputs, 0, l.weights.gradient)
		clear(l.biases.gradient.Data)
		for i := range minibatchSize {
			for k, slope := range matrixRow(l.slopes, i) {
				l.biases.gradient.Data[k] += slope
			}
		}
	}
	return loss
}

// adamParameters are moved by Adam with decoupled weight decay (Loshchilov and Hutter, 2019).
type adamParameters struct {
	values, gradient blas32.General
	mean, meanSquare []float64
}

func newAdamParameters(rows, columns int) adamParameters {
	return adamParameters{newMatrix(rows, columns), newMatrix(rows, columns), make([]float64, rows*columns), make([]float64, rows*columns)}
}

// descend takes one step, the first of which is number 1.
func (p *adamParameters) descend(step int, rate, decay float64) {
	const meanMemory, squareMemory, epsilon = 0.9, 0.999, 1e-8
	meanScale, squareScale := 1/(1-math.Pow(meanMemory, float64(step))), 1/(1-math.Pow(squareMemory, float64(step)))
	for k, v := range p.values.Data {
		value, slope := float64(v), float64(p.gradient.Data[k])
		p.mean[k] = flushNegligible(meanMemory*p.mean[k] + (1-meanMemory)*slope)
		p.meanSquare[k] = flushNegligible(squareMemory*p.meanSquare[k] + (1-squareMemory)*slope*slope)
		value -= rate * (meanScale*p.mean[k]/(math.Sqrt(squareScale*p.meanSquare[k])+epsilon) + decay*value)
		p.values.Data[k] = float32(flushNegligible(value))
	}
}

func flushNegligible(v float64) float64 {
	if math.Abs(v) < negligible {
		return 0
	}
	return v
}

func newMatrix(rows, columns int) blas32.General {
	return blas32.General{Rows: rows, Cols: columns, Stride: columns, Data: make([]float32, rows*columns)}
}

func matrixRow(m blas32.General, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

const (
	// mostStandardised bounds a training input after scaling, so that a feature that is rarely set is not magnified without limit.
	mostStandardised = 30
	// constantSpread is the spread below which a feature is taken as constant, and gets no weight.
	constantSpread = 1e-5
)

// standardiser gives each feature a mean of 0 and a spread of about 1, whatever its unit.
type standardiser struct{ mean, scale []float32 }

func newStandardiser(examples []VerdictExample) standardiser {
	features, total := len(examples[0].Inputs), totalWeight(examples)
	mean, variance, furthest := make([]float64, features), make([]float64, features), make([]float64, features)
	for _, e := range examples {
		for k, v := range e.Inputs {
			mean[k] += float64(e.Weight) / total * float64(model.BoundInput(v))
		}
	}
	for _, e := range examples {
		if e.Weight == 0 {
			continue
		}
		for k, v := range e.Inputs {
			deviation := float64(model.BoundInput(v)) - mean[k]
			variance[k] += float64(e.Weight) / total * deviation * deviation
			furthest[k] = max(furthest[k], math.Abs(deviation))
		}
	}
	s := standardiser{make([]float32, features), make([]float32, features)}
	for k := range features {
		s.mean[k] = float32(mean[k])
		if spread := max(math.Sqrt(variance[k]), furthest[k]/mostStandardised); spread > constantSpread*max(1, math.Abs(mean[k])) {
			s.scale[k] = float32(1 / spread)
		}
	}
	return s
}

func (s standardiser) apply(dst, inputs []float32) {
	for k, v := range inputs {
		dst[k] = (model.BoundInput(v) - s.mean[k]) * s.scale[k]
	}
}

// foldInto makes a layer that was trained on standardised inputs take plain ones.
func (s standardiser) foldInto(first *model.Layer) {
	for unit, row := range first.Weights {
		bias := float64(first.Biases[unit])
		for k := range row {
			row[k] *= s.scale[k]
			bias -= float64(row[k]) * float64(s.mean[k])
		}
		first.Biases[unit] = float32(bias)
	}
}
