package model_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sensed/model"
)

const verdictFixture = "testdata/version2.json"

// randomClassifier has so many inputs, and then layers of so many units, with weights of about this size.
func randomClassifier(size float64, widths ...int) *model.Classifier {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(size * (2*random.Float64() - 1))
		}
		return values
	}
	names := func(n int) (all []string) {
		for i := range n {
			all = append(all, fmt.Sprint("name", i))
		}
		return all
	}
	c := &model.Classifier{Features: names(widths[0]), Classes: names(widths[len(widths)-1])}
	for i, units := range widths[1:] {
		layer := model.Layer{Biases: draw(units)}
		for range units {
			layer.Weights = append(layer.Weights, draw(widths[i]))
		}
		c.Layers = append(c.Layers, layer)
	}
	return c
}

func probabilities(c *model.Classifier, inputs ...float32) []float32 {
	dst := make([]float32, len(c.Classes))
	c.Probabilities(dst, inputs)
	return dst
}

func TestVersion2KeepsItsMeaning(t *testing.T) {
	f := load(t, verdictFixture)
	// The hidden units give 1 and, rectified, 0. So the logits are 1, 1 and ½.
	total := 2 + math.Exp(-0.5)
	got := probabilities(f.Verdict, 0.25, 3)
	for i, want := range []float64{1 / total, 1 / total, math.Exp(-0.5) / total} {
		if math.Abs(float64(got[i])-want) > 1e-6 {
			t.Errorf("%s has %v, want %v", f.Verdict.Classes[i], got[i], want)
		}
	}
	if p := f.VerdictProvenance; p.Loss != 0.2 || p.LossBeforeSwarm != 0.25 || p.HeldOutLossBeforeSwarm != 0.35 {
		t.Errorf("read %+v", p)
	}
}

func TestALayerOfAnyWidthGivesThePlainSums(t *testing.T) {
	inputs := []float32{1, -2, 0.5, 3, -0.25}
	for units := 1; units <= 9; units++ {
		layer, got := randomClassifier(1, len(inputs), units).Layers[0], make([]float32, units)
		layer.Apply(got, inputs)
		for j, row := range layer.Weights {
			want := float64(layer.Biases[j])
			for k, w := range row {
				want += float64(w) * float64(inputs[k])
			}
			if math.Abs(float64(got[j])-want) > 1e-5 {
				t.Errorf("unit %d of %d gives %v, want %v", j, units, got[j], want)
			}
		}
	}
}

func TestProbabilitiesSurviveAnyInputAndDoNotAllocate(t *testing.T) {
	c := randomClassifier(1e6, 128, 128, 128, 128, 128, 128, 13)
	all := func(v float64) []float32 { return slices.Repeat([]float32{float32(v)}, 128) }
	for _, v := range []float64{0, 1, -math.MaxFloat32, math.Inf(1), math.NaN()} {
		total := 0.0
		for _, p := range probabilities(c, all(v)...) {
			total += float64(p)
		}
		if !(math.Abs(total-1) < 1e-5) {
			t.Errorf("inputs of %v give probabilities that add up to %v", v, total)
		}
	}
	small := load(t, verdictFixture).Verdict
	if got, want := probabilities(small, 1, float32(math.NaN())), probabilities(small, 1, 0); !slices.Equal(got, want) {
		t.Errorf("NaN gives %v, and 0 gives %v", got, want)
	}
	dst, inputs := make([]float32, 13), all(1)
	if allocs := testing.AllocsPerRun(10, func() { c.Probabilities(dst, inputs) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestClassifierCheckNamesTheDifference(t *testing.T) {
	c := load(t, verdictFixture).Verdict
	features, classes := []string{"depth", "drift_hz"}, []string{"voice", "spur", "noise"}
	if err := c.Check(features, classes); err != nil {
		t.Error(err)
	}
	wantError(t, c.Check(features[:1], classes), "verdict", `needs the feature "drift_hz"`)
	wantError(t, c.Check(features, append(classes, "elt")), `lacks the class "elt"`)
	wantError(t, c.Check(features, []string{"spur", "voice", "noise"}), `class "voice" where "spur" belongs`)
	for _, wide := range []*model.Classifier{randomClassifier(1, 129, 2), randomClassifier(1, 2, 129, 2)} {
		wantError(t, wide.Check(wide.Features, wide.Classes), "129", "1 to 128")
	}
}

func TestBadVerdictsAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"format_version": 2`, `"format_version": 1`, "format_version 1 has no verdict"},
		{`[0, 6]`, `[0]`, "layers[1].weights[1] has 1 weights for 2 inputs"},
		{`[0, 6]`, `[0, 1e7]`, "layers[1].weights[1][1]"},
		{`[0, 6]`, `[0, 1e39]`, "weights"},
		{`[0, 6]`, `[0, null]`, "null"},
		{`[0.5, 0]`, `[0.5]`, "1 biases for 2 units"},
		{`[0.5, 0]`, `[0.5, 1e7]`, "a bias in verdict.layers[0]"},
		{`, "noise"`, ``, "3 units for 2 classes"},
	} {
		_, err := model.Load(edited(t, verdictFixture, func(s string) string { return strings.Replace(s, c.from, c.to, 1) }))
		wantError(t, err, "mine.json", c.want, "sensed train")
	}
}

func TestAVerdictIsSavedExactlyAndCompactly(t *testing.T) {
	f, path := load(t, verdictFixture), filepath.Join(t.TempDir(), "saved.json")
	f.Verdict, f.Name = randomClassifier(1, 64, 48, 24, 13), "[\n 1, 2 ]"
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(load(t, path), f) {
		t.Error("the model changed")
	}
	if info, err := os.Stat(path); err != nil || info.Size() > 64<<10 {
		t.Errorf("4,600 weights take more than 64 KiB, or %v", err)
	}
	f.Verdict = randomClassifier(1, slices.Repeat([]int{128}, 9)...)
	wantError(t, f.Save(path), "not written", "1 MiB")
}

func BenchmarkProbabilities(b *testing.B) {
	c := randomClassifier(0.2, 64, 48, 24, 13)
	dst, inputs := make([]float32, 13), c.Layers[0].Weights[0]
	for b.Loop() {
		c.Probabilities(dst, inputs)
	}
}
