package model

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"sensed/model/optimise"
)

// ANFISExample is an input and the output that it should give.
type ANFISExample struct {
	Inputs [ANFISInputs]float64
	Target float64
}

const (
	anfisConsequents = anfisRules * (ANFISInputs + 1)
	anfisParameters  = 4*ANFISInputs + anfisConsequents
)

// RMSE is the root of the mean squared error.
func (a *ANFIS) RMSE(examples []ANFISExample) float64 {
	var sum float64
	for _, e := range examples {
		miss := a.Output(e.Inputs) - e.Target
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(examples)))
}

// TuneANFIS searches premises and consequents together for the least RMSE.
func TuneANFIS(ctx context.Context, examples []ANFISExample, by optimise.Optimiser, o optimise.Options) (*ANFIS, error) {
	result, err := by.Minimise(ctx, optimise.Problem{Dimensions: anfisParameters, Low: -1, High: 1, Loss: func(x []float64) float64 {
		a := anfisAt(x)
		return a.RMSE(examples)
	}}, o)
	if err != nil {
		return nil, err
	}
	return new(anfisAt(result.Best)), nil
}

// anfisAt maps coordinates from −1 to 1 onto centres from 0 to 1, sigmas from 0.05 to 1 and consequents from −2 to 2.
func anfisAt(x []float64) (a ANFIS) {
	next := func(low, high float64) float64 {
		v := x[0]
		x = x[1:]
		return low + (high-low)*(v+1)/2
	}
	for i := range a.Premises {
		for j := range a.Premises[i] {
			a.Premises[i][j] = Gaussian{next(0, 1), next(0.05, 1)}
		}
	}
	for r := range a.Consequents {
		for j := range a.Consequents[r] {
			a.Consequents[r][j] = next(-2, 2)
		}
	}
	return a
}

// LeastSquaresANFIS fixes the premises on an even grid, and solves for the consequents.
func LeastSquaresANFIS(examples []ANFISExample) (*ANFIS, error) {
	// The ridge penalty keeps the solution unique where no example fires a rule.
	const ridge = 0.03
	a := &ANFIS{}
	for i := range a.Premises {
		a.Premises[i] = [2]Gaussian{{0, 0.425}, {1, 0.425}}
	}
	design := mat.NewDense(len(examples)+anfisConsequents, anfisConsequents, nil)
	targets := mat.NewVecDense(len(examples)+anfisConsequents, nil)
	for k, e := range examples {
		targets.SetVec(k, e.Target)
		for r, strength := range a.strengths(e.Inputs) {
			for j, x := range append(e.Inputs[:], 1) {
				design.Set(k, r*(ANFISInputs+1)+j, strength*x)
			}
		}
	}
	for j := range anfisConsequents {
		design.Set(len(examples)+j, j, ridge)
	}
	var solution mat.VecDense
	if err := solution.SolveVec(design, targets); err != nil {
		return nil, err
	}
	for r := range a.Consequents {
		copy(a.Consequents[r][:], solution.RawVector().Data[r*(ANFISInputs+1):])
	}
	return a, nil
}
