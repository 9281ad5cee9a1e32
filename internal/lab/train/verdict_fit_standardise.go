package train

import (
	"math"

	"sensed/model"
)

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
