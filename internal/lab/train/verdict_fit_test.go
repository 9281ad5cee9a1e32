package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"sensed/model"
	"sensed/model/optimise"
)

// gaussianClasses gives class k a mean of 3 sigmas in feature k. Features differ widely in scale
// and offset, and the last is constant.
func gaussianClasses(features, classes, examples int) *VerdictData {
	random := rand.New(rand.NewPCG(3, 4))
	d := &VerdictData{Calls: classes / 2, Origin: "Gaussians"}
	for k := range features {
		d.Features = append(d.Features, fmt.Sprint("feature", k))
	}
	for k := range classes {
		d.Classes = append(d.Classes, fmt.Sprint("class", k))
	}
	all := make([]VerdictExample, examples)
	for i := range all {
		e := VerdictExample{Inputs: make([]float32, features), Class: random.IntN(classes), Weight: 0.5 + random.Float32()}
		for k := range features - 1 {
			v := 20 + random.NormFloat64()
			if k == e.Class {
				v += 3
			}
			e.Inputs[k] = float32(v * math.Pow(100, float64(k%3-1)))
		}
		e.Inputs[features-1] = 7
		all[i] = e
	}
	d.Training, d.HeldOut = all[examples/4:], all[:examples/4]
	return d
}

func mustFitVerdict(t testing.TB, d *VerdictData, optimiser string, evaluations int) *FittedVerdict {
	t.Helper()
	f, err := FitVerdict(t.Context(), d, optimiser, evaluations, optimise.Options{Seed: 1, Evaluations: evaluations})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// lossByDefinition works the loss out from the probabilities that detection would see.
func lossByDefinition(c *model.Classifier, d *VerdictData, examples []VerdictExample) (loss float64) {
	p := make([]float32, len(d.Classes))
	for _, e := range examples {
		c.Probabilities(p, e.Inputs)
		side := 0.0
		for k, v := range p {
			if (k < d.Calls) == (e.Class < d.Calls) {
				side += float64(v)
			}
		}
		loss -= float64(e.Weight) * (math.Log(float64(p[e.Class])) + 3*math.Log(side))
	}
	return loss / totalWeight(examples)
}

func TestVerdictGradientMatchesFiniteDifferences(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	n, classes := newMinibatchNetwork(random, []int{3, 6, 5, 4}), make([]int, minibatchSize)
	for k := range n.inputs.Data {
		n.inputs.Data[k], classes[k/3] = float32(random.NormFloat64()), random.IntN(4)
	}
	for _, l := range n.layers {
		// With biases of 0, a unit whose inputs are all off would sit exactly on its corner.
		for k := range l.Biases {
			l.Biases[k] = 0.1 + random.Float32()
		}
	}
	for depth, l := range n.layers {
		for _, p := range []*adamParameters{&l.weights, &l.biases} {
			for k, v := range p.values.Data {
				const step = 2e-4
				lossAt := func(v float32) float64 {
					p.values.Data[k] = v
					return n.backpropagate(classes, 2)
				}
				want := (lossAt(v+step) - lossAt(v-step)) / (2 * step)
				lossAt(v)
				// The tolerance allows for float32 rounding, and for an example that crosses a corner.
				if got := float64(p.gradient.Data[k]); math.Abs(got-want) > 0.01 {
					t.Errorf("layer %d, parameter %d: the slope is %v, want %v", depth, k, got, want)
				}
			}
		}
	}
}

func TestVerdictNearsTheBayesLossAndReportsItTruly(t *testing.T) {
	d := gaussianClasses(6, 4, 12000)
	// The true logit of class k is 3 times its feature in sigmas.
	bayes := &model.Classifier{Features: d.Features, Classes: d.Classes, Layers: []model.Layer{{Biases: make([]float32, 4)}}}
	for k := range 4 {
		row := make([]float32, 6)
		row[k] = float32(3 / math.Pow(100, float64(k%3-1)))
		bayes.Layers[0].Weights = append(bayes.Layers[0].Weights, row)
	}
	least := lossByDefinition(bayes, d, d.HeldOut)
	for _, optimiser := range []string{"asa", "firefly", "backprop"} {
		f := mustFitVerdict(t, d, optimiser, 1000)
		p := f.Provenance
		if f.HeldOutLoss > 1.15*least {
			t.Errorf("%s: the held-out loss is %v, and %v is possible", optimiser, f.HeldOutLoss, least)
		}
		training, heldOut := lossByDefinition(&f.Classifier, d, d.Training), lossByDefinition(&f.Classifier, d, d.HeldOut)
		if math.Abs(training-p.Loss) > 1e-5 || math.Abs(heldOut-p.HeldOutLoss) > 1e-5 || p.Calls+p.Others != len(d.Training) {
			t.Errorf("the losses are %v and %v, and the provenance is %+v", training, heldOut, p)
		}
		if p.Loss > p.LossBeforeSwarm || optimiser == "backprop" && p.Loss != p.LossBeforeSwarm {
			t.Errorf("%s took the loss from %v to %v", optimiser, p.LossBeforeSwarm, p.Loss)
		}
		if w := f.Classifier.Layers[0].Weights[0][5]; w != 0 {
			t.Errorf("the constant feature has a weight of %v", w)
		}
	}
}

func TestSwarmsImproveTheOutputLayer(t *testing.T) {
	d := gaussianClasses(6, 4, 8000)
	c := &mustFitVerdict(t, d, "backprop", 200).Classifier
	trained := lossByDefinition(c, d, d.Training)
	adjustment{0, 0.8, 0, 0, -0.5, -0.8, 0, 0}.foldInto(&c.Layers[2])
	spoilt := scoreExamples(c, d.Training, d.Calls)
	for _, name := range []string{"asa", "firefly"} {
		swarm, _ := optimise.New(name)
		best, err := searchAdjustment(t.Context(), spoilt, swarm, rand.New(rand.NewPCG(1, 2)), optimise.Options{Evaluations: 1500})
		if got := spoilt.loss(best); err != nil || got >= trained {
			t.Errorf("%s took the loss from %v to %v, and backpropagation had reached %v (error %v)", name, spoilt.loss(nil), got, trained, err)
		}
	}
}

func TestVerdictFollowsTheWeights(t *testing.T) {
	nan := float32(math.NaN())
	examples := []VerdictExample{{[]float32{nan}, 0, 3}, {[]float32{0}, 1, 1}, {[]float32{0}, 1, 0}}
	d := &VerdictData{Features: []string{"depth"}, Classes: []string{"voice", "spur"}, Calls: 1, Training: examples, HeldOut: examples}
	p := make([]float32, 2)
	mustFitVerdict(t, d, "backprop", 1000).Classifier.Probabilities(p, []float32{0})
	if math.Abs(float64(p[0])-0.75) > 0.02 {
		t.Errorf("weights of 3 and 1 give %v", p)
	}
}

func TestVerdictIsTheSameOnMoreCores(t *testing.T) {
	d := gaussianClasses(70, 5, 2500)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := mustFitVerdict(t, d, "asa", 60)
	runtime.GOMAXPROCS(4)
	if !reflect.DeepEqual(one, mustFitVerdict(t, d, "asa", 60)) {
		t.Error("one seed gave two networks")
	}
}

func TestVerdictReportsProgressAndStops(t *testing.T) {
	d, done := gaussianClasses(3, 2, 100), 0
	options := optimise.Options{Evaluations: 50, Progress: func(p optimise.Point) {
		if p.Evaluations < done {
			t.Errorf("progress fell from %d to %d", done, p.Evaluations)
		}
		done = p.Evaluations
	}}
	if _, err := FitVerdict(t.Context(), d, "asa", 200, options); err != nil || done != 50 {
		t.Errorf("progress ended at %d of 50, with error %v", done, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	options = optimise.Options{Evaluations: 5000, Progress: func(optimise.Point) { cancel() }}
	if _, err := FitVerdict(ctx, d, "backprop", 5000, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after an interrupt", err)
	}
}

func TestUnusableVerdictDataIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*VerdictData){
		"2 inputs for 3 features": func(d *VerdictData) { d.HeldOut[0].Inputs = []float32{1, 2} },
		"class 2":                 func(d *VerdictData) { d.Training[0].Class = 2 },
		"weight of -1":            func(d *VerdictData) { d.Training[0].Weight = -1 },
		`"feature1" of +Inf`:      func(d *VerdictData) { d.Training[0].Inputs[1] = float32(math.Inf(1)) },
		"kinds of call":           func(d *VerdictData) { d.Calls = 2 },
		"both of calls":           func(d *VerdictData) { d.Training = d.Training[:1] },
		"held out":                func(d *VerdictData) { d.HeldOut = nil },
	} {
		d := gaussianClasses(3, 2, 100)
		spoil(d)
		if _, err := FitVerdict(t.Context(), d, "asa", 1, optimise.Options{Evaluations: 1}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
