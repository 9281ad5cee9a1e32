package train

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sensed/detect/classify"
	"sensed/model"
	"sensed/model/optimise"
	"sensed/radio/sim"
)

// shifted makes calls differ from the rest by two deviations in one input. The
// best possible AUC is then Φ(√2), or 0.921.
func shifted(n int) *Dataset {
	rng := rand.New(rand.NewPCG(1, 2))
	draw := func() (examples []Example) {
		for i := range n {
			e := Example{Inputs: make([]float64, len(classify.NoiseFeatures())), Offset: -8 + rng.Float64(), Call: i%3 == 0}
			for k := range e.Inputs {
				e.Inputs[k] = 1 + 0.5*rng.NormFloat64()
			}
			if e.Call {
				e.Inputs[3]++
			}
			examples = append(examples, e)
		}
		return examples
	}
	return &Dataset{Training: draw(), HeldOut: draw()}
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	o, err := newObjective(shifted(30).Training)
	if err != nil {
		t.Fatal(err)
	}
	rng := rand.New(rand.NewPCG(3, 4))
	x, gradient := make([]float64, o.dimensions()), make([]float64, o.dimensions())
	for d := range x {
		x[d] = rng.NormFloat64()
	}
	if got, want := o.gradient(gradient, x), o.loss(x); math.Abs(got-want) > 1e-12 {
		t.Errorf("the gradient's loss is %v, not %v", got, want)
	}
	const h = 1e-5
	for d := range x {
		up, down := slices.Clone(x), slices.Clone(x)
		up[d], down[d] = x[d]+h, x[d]-h
		if want := (o.loss(up) - o.loss(down)) / (2 * h); math.Abs(gradient[d]-want) > 1e-8 {
			t.Errorf("parameter %d: %v, want %v", d, gradient[d], want)
		}
	}
}

func TestTheDefaultOptimiserLearns(t *testing.T) { checkLearns(t, "asa") }

func checkLearns(t *testing.T, optimiser string) {
	t.Helper()
	d := shifted(240)
	f, err := Fit(t.Context(), d, optimiser, optimise.Options{Seed: 1, Evaluations: 8000})
	if err != nil {
		t.Fatal(err)
	}
	if f.HeldOutAUC < 0.75 || f.HeldOutAUC > 0.97 || f.Trace[len(f.Trace)-1].Loss >= f.Trace[0].Loss {
		t.Errorf("%s: AUC %.3f, loss from %v to %v", optimiser, f.HeldOutAUC, f.Trace[0], f.Trace[len(f.Trace)-1])
	}
	if !reflect.DeepEqual(d, shifted(240)) {
		t.Errorf("%s changed the dataset", optimiser)
	}
}

// Calls are commoner where the evidence is higher, but Offset says that already.
func TestEvidenceIsNotLearnedTwice(t *testing.T) {
	d := shifted(900)
	for _, part := range [][]Example{d.Training, d.HeldOut} {
		for i := range part {
			e := &part[i]
			level := float64(i % 2)
			e.Offset, e.Call = -8+4*level, (i/2%5 == 0) != (level == 1)
			e.Inputs[3] = level
		}
	}
	f, err := Fit(t.Context(), d, "backprop", optimise.Options{Evaluations: 400})
	if err != nil {
		t.Fatal(err)
	}
	low := slices.Repeat([]float64{1}, len(classify.NoiseFeatures()))
	high := slices.Clone(low)
	low[3] = 0
	// Without the balance, the gap would be 2·ln 4, or 2.8.
	if gap := f.Network.Logit(high) - f.Network.Logit(low); math.Abs(gap) > 0.3 {
		t.Errorf("the level is worth %.2f nats", gap)
	}
}

func TestUnusableDataIsRefused(t *testing.T) {
	for want, spoil := range map[string]func(*Dataset){
		"one class":                 func(d *Dataset) { d.Training = d.Training[1:3] },
		classify.NoiseFeatures()[2]: func(d *Dataset) { d.HeldOut[4].Inputs[2] = math.NaN() },
		"evidence is not finite":    func(d *Dataset) { d.Training[0].Offset = math.Inf(1) },
	} {
		d := shifted(30)
		spoil(d)
		if _, err := Fit(t.Context(), d, "asa", optimise.Options{Evaluations: 10}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestObservationsAreGroupedAndLabelled(t *testing.T) {
	l := labeller{heard: map[int]int{}, truth: []trueCall{
		{lowHz: 9e3, highHz: 11e3, startS: 2, endS: 4}, {startS: 20, endS: 22, timeOnly: true},
	}}
	for _, observation := range []classify.Example{
		{FrequencyHz: 10e3, StartS: 0.5, EndS: 1},     // noise before the call
		{FrequencyHz: 10e3, StartS: 2.1, EndS: 2.5},   // the call
		{FrequencyHz: 50e3, StartS: 2.1, EndS: 2.6},   // noise elsewhere
		{FrequencyHz: 12.5e3, StartS: 2.1, EndS: 2.7}, // perhaps a sideband
		{FrequencyHz: 50.3e3, StartS: 2.1, EndS: 2.8}, // that noise again
		{FrequencyHz: 10e3, StartS: 1.9, EndS: 3},     // the call again
		{FrequencyHz: 10e3, StartS: 3.8, EndS: 5},     // perhaps its tail
		{FrequencyHz: 90e3, StartS: 20.5, EndS: 21},   // perhaps the call without a frequency
	} {
		l.observe(observation)
	}
	type summary struct {
		call         bool
		observations int
	}
	var got []summary
	for _, e := range l.events {
		got = append(got, summary{e.call, len(e.observations)})
	}
	if want := []summary{{false, 1}, {true, 2}, {false, 2}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A calibrated network lets noise past a threshold as often as CFAR does, well beyond the peaks it was set on.
func TestCalibrationKeepsTheRateOfFalseAlarms(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	network := newNetwork(len(classify.NoiseFeatures()))
	feature := slices.Index(classify.NoiseFeatures(), "offset_hz")
	network.Hidden[0].Weights[feature], network.Hidden[0].Output = -1, 3
	draw := func() (observation classify.Example) {
		observation.Inputs = make([]float64, len(classify.NoiseFeatures()))
		observation.EndS, observation.Offset, observation.Inputs[feature] = 1, -10+rng.ExpFloat64(), min(6.7*rng.Float64()-2, 2)
		return observation
	}
	var noise Noise
	for range 10_000 {
		noise.events = append(noise.events, labelledEvent{observations: []classify.Example{draw()}})
	}
	calibration := noise.Calibration(&network)
	var plain, corrected float64
	for range 300_000 {
		const threshold = -4
		observation := draw()
		if observation.Offset > threshold {
			plain++
		}
		if observation.Offset+network.Logit(observation.Inputs)-calibration > threshold {
			corrected++
		}
	}
	// About 750 cross; the calibration, from 500 peaks, is good to 7%.
	if ratio := corrected / plain; calibration < 0.3 || ratio < 0.8 || ratio > 1.25 {
		t.Errorf("calibration %.2f lets %v past, against %v", calibration, corrected, plain)
	}
}

func TestScenesAreValidAndKeepClearOfOtherSeeds(t *testing.T) {
	seen := map[uint64]bool{}
	for i := range 20 {
		for _, scene := range []sim.Scene{trainingScene(1, i), noiseScene(1, i), trainingSite(1, i)} {
			if _, err := sim.New(scene); err != nil || scene.Seed < firstSeed || seen[scene.Seed] {
				t.Errorf("scene %d has seed %d: %v", i, scene.Seed, err)
			}
			seen[scene.Seed] = true
		}
	}
}

func TestShippedNetworksCannotOverruleStrongEvidence(t *testing.T) {
	for _, name := range shipped {
		f, err := model.Embedded(name)
		if err == nil {
			err = f.Check(classify.NoiseFeatures())
		}
		if err != nil {
			t.Fatal(err)
		}
		if most := f.Network.Limit + math.Abs(f.Calibration); most > 4 {
			t.Errorf("%s can move a decision by %.1f nats", name, most)
		}
	}
}
