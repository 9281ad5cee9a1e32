package main

import (
	"encoding/csv"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"sensed/dsp/iq"
)

func TestAnalyzeScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "analyze"),
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"carriers": scriptCarriers, "column": scriptColumn},
	})
}

// scriptCarriers writes 3 s of noise at 250 kS/s with keyed AM carriers of
// −26 dBFS, as .cu8 or .cf32. An offset of NaN spoils the samples instead.
//
//	carriers FILE [OFFSET_HZ START_S END_S]...
func scriptCarriers(ts *testscript.TestScript, _ bool, args []string) {
	const rateHz = 250e3
	rng := rand.New(rand.NewPCG(1, 2))
	samples := make([]complex64, 3*rateHz)
	for i := range samples {
		samples[i] = complex64(complex(0.05*rng.NormFloat64(), 0.05*rng.NormFloat64()))
	}
	for call := range slices.Chunk(scriptNumbers(ts, args[1:]), 3) {
		for i := int(call[1] * rateHz); i < int(call[2]*rateHz); i++ {
			phasePerHz := 2 * math.Pi * float64(i) / rateHz
			samples[i] += complex64(cmplx.Rect(0.05*(1+0.3*math.Sin(700*phasePerHz)), call[0]*phasePerHz))
		}
	}
	format := iq.CU8
	if filepath.Ext(args[0]) == ".cf32" {
		format = iq.CF32
	}
	data := make([]byte, len(samples)*format.Size())
	format.Encode(data, samples)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), data, 0o644))
}

// scriptColumn checks a whole column of the CSV on standard output.
//
//	column NAME TOLERANCE VALUE...
func scriptColumn(ts *testscript.TestScript, _ bool, args []string) {
	records, err := csv.NewReader(strings.NewReader(ts.ReadFile("stdout"))).ReadAll()
	ts.Check(err)
	var texts []string
	for _, record := range records[1:] {
		texts = append(texts, record[slices.Index(records[0], args[0])])
	}
	want := scriptNumbers(ts, args[1:])
	if !slices.EqualFunc(scriptNumbers(ts, texts), want[1:], func(a, b float64) bool { return math.Abs(a-b) <= want[0] }) {
		ts.Fatalf("%s is %v, want %v within %v", args[0], texts, want[1:], want[0])
	}
}

func scriptNumbers(ts *testscript.TestScript, texts []string) []float64 {
	numbers := make([]float64, len(texts))
	for i, text := range texts {
		var err error
		numbers[i], err = strconv.ParseFloat(text, 64)
		ts.Check(err)
	}
	return numbers
}

// The fixtures stand for models that users have trained. A change of the features must migrate them.
func TestModelsOfEveryVersionStillDetect(t *testing.T) {
	t.Parallel()
	models, err := filepath.Glob("../../model/testdata/detector-version*.json")
	if err != nil || len(models) == 0 {
		t.Fatalf("no fixture: %v", err)
	}
	recording := writeScene(t, busyScene(250e3, 3, iq.CU8, 3))
	for _, path := range models {
		out, err := sensedCommand(t, nil, "analyze", recording, "--model", path, "--format", "jsonl").CombinedOutput()
		if calls := strings.Count(string(out), `"kind":"voice"`); err != nil || calls != 3 {
			t.Errorf("%s finds %d of 3 calls: %v\n%s", path, calls, err, out)
		}
	}
}
