package model_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"sensed/model"
)

func TestVersion1IsMigratedAndSavedAsItWas(t *testing.T) {
	for _, path := range []string{
		"testdata/detector-version1.json", "testdata/fusion-version1.json", "weights/fusion-asa-nn.json", "weights/fusion-ann-fa.json",
	} {
		f, saved := load(t, path), filepath.Join(t.TempDir(), "saved.json")
		if f.FormatVersion != model.FormatVersion || f.Verdict != nil || f.VerdictProvenance != nil {
			t.Errorf("%s was read as %+v", path, f)
		}
		if err := f.Save(saved); err != nil {
			t.Fatal(err)
		}
		before, _ := os.ReadFile(path)
		if after, err := os.ReadFile(saved); err != nil || !bytes.Equal(before, after) {
			t.Errorf("%s was saved with other bytes, or %v", path, err)
		}
	}
}

func TestWideningKeepsTheOutput(t *testing.T) {
	const path = "testdata/detector-version1.json"
	f := load(t, path)
	features := slices.Concat(f.Features, []string{"depth", "drift_hz"})
	wide, err := f.Widen(features)
	if err == nil {
		err = wide.Check(features)
	}
	if err != nil {
		t.Fatal(err)
	}
	inputs := make([]float64, len(features))
	for i := range inputs {
		inputs[i] = float64(i) - 4.5
	}
	if got, want := wide.Network.Logit(inputs), f.Network.Logit(inputs[:len(f.Features)]); got != want {
		t.Errorf("the output is %v, and was %v", got, want)
	}
	wide.Network.Hidden[0].Weights[1]++
	if !reflect.DeepEqual(f, load(t, path)) {
		t.Error("the original changed")
	}
}

func TestWideningOnlyAppends(t *testing.T) {
	for want, features := range map[string][]string{
		`needs the feature "offset_hz"`:        {"length_s"},
		`lacks the feature "depth"`:            {"length_s", "depth", "offset_hz"},
		`"length_s" where "offset_hz" belongs`: {"offset_hz", "length_s", "depth"},
	} {
		_, err := load(t, fixture).Widen(features)
		wantError(t, err, want)
	}
}
