package model_test

import (
	"fmt"

	"sensed/model"
)

// A classifier of one layer turns the logits 3·0.8 = 2.4 and 1 + 0.1·2 = 1.2 into probabilities.
func Example() {
	c := model.Classifier{
		Features: []string{"depth", "drift_hz_per_s"},
		Classes:  []string{"voice", "spur"},
		Layers:   []model.Layer{{Weights: [][]float32{{3, 0}, {0, 0.1}}, Biases: []float32{0, 1}}},
	}
	p := make([]float32, len(c.Classes))
	c.Probabilities(p, []float32{0.8, 2})
	fmt.Printf("%s %.2f, %s %.2f\n", c.Classes[0], p[0], c.Classes[1], p[1])
	// Output: voice 0.77, spur 0.23
}
