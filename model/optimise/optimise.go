package optimise

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// Problem is a function to minimise, with every coordinate between Low and High.
type Problem struct {
	Dimensions int
	Low, High  float64
	// Loss is never negative. NaN counts as worse than any number.
	Loss func(x []float64) float64
	// Gradient writes the gradient to dst and returns the loss. Only
	// backpropagation needs it, and pays two evaluations: a pass each way.
	Gradient func(dst, x []float64) float64
}

// Options set one run.
type Options struct {
	Seed        uint64
	Evaluations int
	// Progress, if set, is given each point of the trace as it is reached.
	Progress func(Point)
}

// TracePoints is the length of a trace, unless the budget is smaller.
const TracePoints = 100

// Point is the least loss seen within so many evaluations.
type Point struct {
	Evaluations int
	Loss        float64
}

// Result is the outcome of a run.
type Result struct {
	Best []float64
	Loss float64
	// Trace has evenly spaced points, the same for every optimiser on one budget.
	Trace []Point
}

// Optimiser is a method of search.
type Optimiser interface {
	Name() string
	// Minimise gives the same result for the same problem and options.
	Minimise(ctx context.Context, p Problem, o Options) (Result, error)
}

var methods = []method{
	{name: "asa", search: advancedSquirrels},
	{name: "ssa", search: squirrels},
	{name: "firefly", search: fireflies},
	{name: "bee-firefly", search: beeFireflies},
	{name: "pso", search: particles},
	{name: "gsa", search: gravity},
	{name: "psogsa", search: particleGravity},
	{name: "abc", search: bees},
	{name: "backprop", search: descend, needsGradient: true},
}

// Names lists the optimisers that train a detector's network.
func Names() []string {
	names := make([]string, len(methods))
	for i, m := range methods {
		names[i] = m.name
	}
	return names
}

// New returns the optimiser with one of Names.
func New(name string) (Optimiser, error) {
	i := slices.Index(Names(), name)
	if i < 0 {
		return nil, fmt.Errorf("there is no optimiser %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return methods[i], nil
}

type method struct {
	name          string
	search        func(*run)
	needsGradient bool
}

func (m method) Name() string { return m.name }

func (m method) Minimise(ctx context.Context, p Problem, o Options) (Result, error) {
	switch {
	case p.Dimensions < 1 || !(p.Low < p.High) || p.Loss == nil:
		return Result{}, errors.New("a problem needs a loss, a dimension and a box")
	case m.needsGradient && p.Gradient == nil:
		return Result{}, fmt.Errorf("%s needs a gradient", m.name)
	case o.Evaluations < 1:
		return Result{}, fmt.Errorf("%d evaluations is no budget: give at least 1", o.Evaluations)
	}
	r := &run{
		Problem: p, Rand: rand.New(rand.NewPCG(o.Seed, 0x5e45ed)), ctx: ctx, options: o,
		span: p.High - p.Low, best: agent{make([]float64, p.Dimensions), math.Inf(1)},
	}
	m.search(r)
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if math.IsInf(r.best.loss, 0) {
		return Result{}, errors.New("the loss was nowhere finite")
	}
	return Result{Best: r.best.x, Loss: r.best.loss, Trace: r.trace}, nil
}
