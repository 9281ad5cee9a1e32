package train

import (
	"errors"
	"math"
	"slices"

	"sensed/detect/classify"
	"sensed/model"
)

const (
	hiddenUnits = 4
	// limitNats bounds a network's output, so that it can neither veto strong evidence nor make a call out of none.
	limitNats = 3
	// Optimisers search ±box. These scales map that onto weights of useful size.
	searchBound, weightScale, outputScale = 5, 0.2, 0.8
	// decay is the L2 penalty. It is divided by the examples' total weight, so it acts as a prior that more data overrules.
	decay = 0.5
	// levelNats is the width of the bands of evidence within which classes are balanced.
	levelNats = 1
	// leastSpread keeps an input that hardly varied in training from being magnified.
	leastSpread = 0.3
	// evidenceFeature gets no weight. Offset already holds it, and a slope learned near the search's threshold would be
	// extrapolated far into the tail.
	evidenceFeature = "best_sigmas"
)

// sample is an example with standardised inputs, and its weight in the loss.
type sample struct {
	inputs []float64
	// sign is 1 for a call and −1 otherwise.
	sign, weight float64
}

// balance weighs examples so that in each band of evidence both classes weigh the
// same, and a band weighs as much as its rarer class allows. Bands with one class
// are left out. The weights add up to 1; total is what they added up to before.
func balance(examples []Example) (samples []sample, total float64, err error) {
	type tally struct{ calls, others float64 }
	level := func(e Example) float64 { return math.Floor(e.Offset / levelNats) }
	bands := map[float64]tally{}
	for _, e := range examples {
		t := bands[level(e)]
		if e.Call {
			t.calls++
		} else {
			t.others++
		}
		bands[level(e)] = t
	}
	for _, e := range examples {
		t := bands[level(e)]
		s := sample{e.Inputs, -1, 2 * t.calls / (t.calls + t.others)}
		if e.Call {
			s.sign, s.weight = 1, 2*t.others/(t.calls+t.others)
		}
		if s.weight > 0 {
			samples, total = append(samples, s), total+s.weight
		}
	}
	if total == 0 {
		return nil, 0, errors.New("no call is weak enough to be confused with noise, so there is nothing to learn: use more scenes")
	}
	for i := range samples {
		samples[i].weight /= total
	}
	return samples, total, nil
}

// crossEntropy is the weighted logistic loss, in nats. A network that says nothing scores ln 2.
func crossEntropy(n *model.Network, samples []sample) (loss float64) {
	for i := range samples {
		s := &samples[i]
		loss += s.weight * math.Log(1+math.Exp(-s.sign*n.Logit(s.inputs)))
	}
	return loss
}

// objective is the training loss as a function of a flat vector, which holds
// each hidden unit's weights, bias and output in turn. One goroutine uses it.
type objective struct {
	samples      []sample
	mean, spread []float64
	decay        float64
	// network and slope are scratch, and work on standardised inputs.
	network, slope model.Network
}

func newObjective(examples []Example) (*objective, error) {
	samples, total, err := balance(examples)
	if err != nil {
		return nil, err
	}
	inputs := len(samples[0].inputs)
	o := &objective{
		samples: samples, mean: make([]float64, inputs), spread: make([]float64, inputs), decay: decay / total,
		network: newNetwork(inputs), slope: newNetwork(inputs),
	}
	for k := range inputs {
		variance := 0.0
		for _, s := range samples {
			o.mean[k] += s.weight * s.inputs[k]
		}
		for _, s := range samples {
			variance += s.weight * (s.inputs[k] - o.mean[k]) * (s.inputs[k] - o.mean[k])
		}
		o.spread[k] = max(math.Sqrt(variance), leastSpread)
	}
	o.spread[slices.Index(classify.NoiseFeatures(), evidenceFeature)] = math.Inf(1)
	for i, s := range samples {
		samples[i].inputs = make([]float64, inputs)
		for k, v := range s.inputs {
			samples[i].inputs[k] = (v - o.mean[k]) / o.spread[k]
		}
	}
	return o, nil
}

func newNetwork(inputs int) model.Network {
	n := model.Network{Hidden: make([]model.Unit, hiddenUnits), Limit: limitNats}
	for i := range n.Hidden {
		n.Hidden[i].Weights = make([]float64, inputs)
	}
	return n
}

func (o *objective) dimensions() int { return hiddenUnits * (len(o.mean) + 2) }

// unit returns the part of a flat vector that belongs to one hidden unit.
func (o *objective) unit(x []float64, i int) (weights []float64, bias, output *float64) {
	n := len(o.mean)
	x = x[i*(n+2):]
	return x[:n], &x[n], &x[n+1]
}

// set loads x into the network, and returns the decay's part of the loss.
func (o *objective) set(x []float64) (penalty float64) {
	for i := range o.network.Hidden {
		u := &o.network.Hidden[i]
		weights, bias, output := o.unit(x, i)
		for k, w := range weights {
			u.Weights[k] = weightScale * w
		}
		u.Bias, u.Output = weightScale**bias, outputScale**output
	}
	for _, v := range x {
		penalty += o.decay * v * v
	}
	return penalty
}

func (o *objective) loss(x []float64) float64 {
	penalty := o.set(x)
	return penalty + crossEntropy(&o.network, o.samples)
}

func (o *objective) gradient(dst, x []float64) float64 {
	loss := o.set(x)
	for i, u := range o.slope.Hidden {
		clear(u.Weights)
		o.slope.Hidden[i] = model.Unit{Weights: u.Weights}
	}
	for _, s := range o.samples {
		odds := math.Exp(-s.sign * o.network.Logit(s.inputs))
		loss += s.weight * math.Log(1+odds)
		o.network.Backpropagate(&o.slope, s.inputs, -s.sign*s.weight*odds/(1+odds))
	}
	for i, u := range o.slope.Hidden {
		weights, bias, output := o.unit(dst, i)
		for k, w := range u.Weights {
			weights[k] = weightScale * w
		}
		*bias, *output = weightScale*u.Bias, outputScale*u.Output
	}
	for d, v := range x {
		dst[d] += 2 * o.decay * v
	}
	return loss
}

// export returns the network of x with the standardisation folded in, so that it takes plain inputs.
func (o *objective) export(x []float64) model.Network {
	o.set(x)
	n := newNetwork(len(o.mean))
	for i, from := range o.network.Hidden {
		to := &n.Hidden[i]
		to.Bias, to.Output = from.Bias, from.Output
		for k, w := range from.Weights {
			to.Weights[k] = w / o.spread[k]
			to.Bias -= to.Weights[k] * o.mean[k]
		}
	}
	return n
}
