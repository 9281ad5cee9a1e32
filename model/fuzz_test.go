package model

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A model is refused in one line, or else its output is a number.
func FuzzParse(f *testing.F) {
	for _, name := range []string{"version1.json", "version2.json", "detector-version1.json", "fusion-version1.json"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Add(bytes.Repeat([]byte("["), 20_000))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parse(data)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("not one line: %q", err)
			}
			return
		}
		if out := outputAtOnes(file); math.IsNaN(out) || math.IsInf(out, 0) {
			t.Fatalf("the output is %v", out)
		}
		if c := file.Verdict; c != nil {
			probabilities, total := make([]float32, len(c.Classes)), 0.0
			c.Probabilities(probabilities, slices.Repeat([]float32{math.MaxFloat32}, len(c.Features)))
			for _, p := range probabilities {
				total += float64(p)
			}
			if !(math.Abs(total-1) < 1e-4) {
				t.Fatalf("the probabilities are %v", probabilities)
			}
		}
	})
}

func outputAtOnes(file *File) float64 {
	x := make([]float64, len(file.Features))
	for i := range x {
		x[i] = 1
	}
	return file.Network.Logit(x)
}

// The fixtures were written by the first formats, and are never made again.
func TestFusionAndANFISFixturesStillOpen(t *testing.T) {
	fusion, err := Load("testdata/fusion-version1.json")
	if err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile("testdata/anfis-version1.json")
	if err != nil {
		t.Fatal(err)
	}
	var anfis ANFISFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&anfis); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]float64{{outputAtOnes(fusion), -2.5455587}, {anfis.ANFIS.Output([ANFISInputs]float64{0.2, 0.4, 0.6, 0.8}), 0.8742988}} {
		if math.Abs(c[0]-c[1]) > 1e-6 {
			t.Errorf("the output is %.7f, and was %v", c[0], c[1])
		}
	}
}
