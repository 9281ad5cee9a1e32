package model

import "math"

// Network has one hidden layer of sigmoids and a linear output, which is softly limited:
//
//	sum   = Σ Output·sigmoid(Bias + Weights·inputs)
//	logit = Limit·sigmoid(sum/Limit)
//	sigmoid(x) = x/√(1+x²)
//
// So no input, however unlike the training data, moves a decision by more than Limit.
type Network struct {
	Hidden []Unit  `json:"hidden"`
	Limit  float64 `json:"limit"`
}

// Unit is one hidden neuron.
type Unit struct {
	Weights []float64 `json:"weights"`
	Bias    float64   `json:"bias"`
	Output  float64   `json:"output"`
}

// Logit returns the network's output, or 0 if an input is not a number. It
// does not allocate, and is safe for concurrent use.
func (n *Network) Logit(inputs []float64) float64 {
	sum := n.sum(inputs)
	if math.IsNaN(sum) {
		return 0
	}
	return n.Limit * squash(sum/n.Limit)
}

// Backpropagate adds to dst, a network of the same shape, the derivative of
// scale·Logit(inputs) by each weight.
func (n *Network) Backpropagate(dst *Network, inputs []float64, scale float64) {
	scale *= squashSlope(n.sum(inputs) / n.Limit)
	for i := range n.Hidden {
		u, to := &n.Hidden[i], &dst.Hidden[i]
		x := u.preActivation(inputs)
		to.Output += scale * squash(x)
		slope := scale * u.Output * squashSlope(x)
		to.Bias += slope
		for k := range to.Weights {
			to.Weights[k] += slope * inputs[k]
		}
	}
}

func (n *Network) sum(inputs []float64) (sum float64) {
	for i := range n.Hidden {
		sum += n.Hidden[i].Output * squash(n.Hidden[i].preActivation(inputs))
	}
	return sum
}

func (u *Unit) preActivation(inputs []float64) float64 {
	x := u.Bias
	inputs = inputs[:len(u.Weights)]
	for k, w := range u.Weights {
		x += w * inputs[k]
	}
	return x
}

// squash is the algebraic sigmoid, which costs a fraction of the logistic one.
func squash(x float64) float64 { return x / math.Sqrt(1+x*x) }

func squashSlope(x float64) float64 { return 1 / ((1 + x*x) * math.Sqrt(1+x*x)) }
