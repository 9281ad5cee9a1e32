package psd

import (
	"errors"
	"math"
	"math/rand/v2"
)

const (
	hiddenUnits = 4
	maxEpochs   = 500
	// Training ends when the gradient is this small beside the error.
	settledGradient = 1e-4
	// maxOutputStep bounds a move of the output layer, which multiplies every other weight.
	maxOutputStep = 0.02
	// Weights that have wandered this far from 1 are drawn afresh.
	maxWeight = 1e3
)

// errDiverged reports a network whose training failed, also from fresh weights.
var errDiverged = errors.New("the network diverged: lower the order, or use burg")

// network is the real-valued predictor of Onumanyi et al. (2014): the lags feed
// linear hidden units with gains beta, and those one output with gain alpha.
//
// Each sample makes two real training rows, [Re lags, −Im lags] → Re x and
// [Im lags, Re lags] → Im x, so a unit's two weights for a lag are kept as one
// complex number. Training is full-batch backpropagation. As the units are
// linear, the sum over the rows equals a product with their covariance.
type network struct {
	// input holds each hidden unit's weights, lag by lag.
	input [][]complex128
	outputLayer
	// gradient is that of half the mean square error by the AR coefficients.
	gradient, direction, curvature []complex128
	// epochs counts the passes of the latest training.
	epochs int
}

type outputLayer struct {
	weight, beta [hiddenUnits]float64
	alpha        float64
}

func newNetwork(samples, highest int) *network {
	n := &network{
		// The rows must outnumber the weights.
		input:    make([][]complex128, min(hiddenUnits, (2*(samples-highest)-1)/(2*highest+2))),
		gradient: make([]complex128, highest), direction: make([]complex128, highest), curvature: make([]complex128, highest),
	}
	for l := range n.input {
		n.input[l] = make([]complex128, highest)
	}
	n.reset()
	return n
}

// reset draws the same small weights every time, so that results repeat.
func (n *network) reset() {
	var random rand.PCG
	random.Seed(1, 2)
	uniform := func() float64 { return float64(int64(random.Uint64())) / (1 << 63) }
	n.alpha = 1
	for l, unit := range n.input {
		w := uniform() / 4
		n.weight[l], n.beta[l] = w+math.Copysign(0.25, w), 1
		for k := range unit {
			unit[k] = scale(complex(uniform(), uniform()), 0.5/math.Sqrt(2*float64(len(unit))))
		}
	}
}

// path is the gain from hidden unit l's sum to the output.
func (n *network) path(l int) float64 { return n.alpha * n.weight[l] * n.beta[l] }

// pathPower is the sum of the squared paths.
func (n *network) pathPower() (sum float64) {
	for l := range n.input {
		sum += n.path(l) * n.path(l)
	}
	return sum
}

// forward reads the AR coefficients a from the weights, and returns their mean
// square error. It leaves the gradient for a backward pass.
func (n *network) forward(a []complex128, c *moments) float64 {
	clear(a)
	for l, unit := range n.input {
		path := n.path(l)
		for k := range a {
			a[k] -= scale(unit[k], path)
		}
	}
	n.epochs++
	return c.residual(a, n.gradient[:len(a)])
}

// train continues from the present weights, and writes the coefficients to a.
func (n *network) train(a []complex128, c *moments) error {
	for range 2 {
		n.epochs = 0
		loss := n.forward(a, c)
		for n.epochs < maxEpochs && !n.settled(len(a), loss) {
			loss = n.trainInput(a, c, n.trainOutput(a, c, loss))
		}
		// Zero coefficients would give a loss equal to the target's power, so a higher loss means that training failed.
		learnt := loss <= 1.001*real(c.row(0)[0])
		if !learnt || n.wandered() {
			n.reset()
		}
		if learnt {
			return nil
		}
	}
	clear(a)
	return errDiverged
}

func (n *network) settled(order int, loss float64) bool {
	const rounding = 1e-14
	return !(math.Sqrt(real(dot(n.gradient[:order], n.gradient))) > max(settledGradient*loss, rounding))
}

func (n *network) wandered() bool {
	var squares float64
	for _, unit := range n.input {
		squares += real(dot(unit, unit))
	}
	paths := n.pathPower()
	return !(max(squares, paths, 1/paths) < maxWeight*maxWeight)
}

// trainOutput takes a step down the gradient of the output weights and the
// gains, and keeps it if the error falls.
func (n *network) trainOutput(a []complex128, c *moments, loss float64) float64 {
	down := n.outputDescent(len(a))
	squares := down.alpha * down.alpha
	for l := range n.input {
		squares += down.weight[l]*down.weight[l] + down.beta[l]*down.beta[l]
	}
	// A strong tone steepens the error in proportion to the order.
	rate, before := min(0.2/float64(len(a)), maxOutputStep/math.Sqrt(squares)), n.outputLayer
	n.alpha += rate * down.alpha
	for l := range n.input {
		n.weight[l] += rate * down.weight[l]
		n.beta[l] += rate * down.beta[l]
	}
	if after := n.forward(a, c); after < loss {
		return after
	}
	n.outputLayer = before
	return n.forward(a, c)
}

// outputDescent propagates the error back to the output layer, as minus the gradient.
func (n *network) outputDescent(order int) (down outputLayer) {
	for l, unit := range n.input {
		// delta is the mean of the error times the unit's sum.
		delta := real(dot(n.gradient[:order], unit))
		down.weight[l], down.beta[l] = delta*n.alpha*n.beta[l], delta*n.alpha*n.weight[l]
		down.alpha += delta * n.weight[l] * n.beta[l]
	}
	return down
}

// trainInput propagates the error back to the input weights: unit l's gradient
// is the coefficients' times −path(l). The rate and the momentum are those of
// conjugate gradients, since no fixed rate is both stable beside a strong tone
// and fast enough to learn the noise under it.
func (n *network) trainInput(a []complex128, c *moments, loss float64) float64 {
	p, paths := len(a), n.pathPower()
	gradient, direction, curvature := n.gradient[:p], n.direction[:p], n.curvature[:p]
	copy(direction, gradient)
	squares := real(dot(gradient, gradient))
	for step := 0; step < 4*p && n.epochs < maxEpochs && !n.settled(p, loss); step++ {
		c.times(curvature, direction)
		rate := real(dot(direction, gradient)) / (paths * real(dot(direction, curvature)))
		for l, unit := range n.input {
			move := rate * n.path(l)
			for k, d := range direction {
				unit[k] += scale(d, move)
			}
		}
		loss = n.forward(a, c)
		before := squares
		squares = real(dot(gradient, gradient))
		for k, g := range gradient {
			direction[k] = g + scale(direction[k], squares/before)
		}
	}
	return loss
}
