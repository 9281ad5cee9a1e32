package model_test

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"sensed/model"
)

const fixture = "testdata/version1.json"

func load(t *testing.T, path string) *model.File {
	t.Helper()
	f, err := model.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// edited writes a fixture's text as changed by edit.
func edited(t *testing.T, fixture string, edit func(string) string) string {
	t.Helper()
	text, err := os.ReadFile(fixture)
	path := filepath.Join(t.TempDir(), "mine.json")
	if err == nil {
		err = os.WriteFile(path, []byte(edit(string(text))), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want one line with %q", err, word)
		}
	}
}

func TestVersion1KeepsItsMeaning(t *testing.T) {
	f := load(t, fixture)
	// The units see ±¾, whose sigmoid is ±0.6; they sum to 3, and 4·sigmoid(¾) is 2.4.
	if got := f.Network.Logit([]float64{0.875, 0.75}); math.Abs(got-2.4) > 1e-12 {
		t.Errorf("logit %v, want 2.4", got)
	}
	want := model.Provenance{Optimiser: "asa", Seed: 7, Evaluations: 100, Data: "none", Calls: 3, Others: 4, Loss: 0.6, HeldOutLoss: 0.65}
	if f.Name != "fixture" || f.Calibration != 0.5 || f.Provenance != want {
		t.Errorf("read %+v", f)
	}
}

func TestLogitIsBoundedAndDoesNotAllocate(t *testing.T) {
	n := &load(t, fixture).Network
	for _, v := range []float64{0, 1e3, -1e30, 1e300, math.Inf(1), math.NaN()} {
		if got := n.Logit([]float64{v, v}); !(math.Abs(got) < n.Limit) {
			t.Errorf("inputs of %v give %v", v, got)
		}
	}
	inputs := []float64{1, 2}
	if allocs := testing.AllocsPerRun(10, func() { n.Logit(inputs) }); allocs > 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	for name, edit := range map[string]func(string) string{
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	} {
		if !reflect.DeepEqual(load(t, edited(t, fixture, edit)), load(t, fixture)) {
			t.Errorf("%s changes the model", name)
		}
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"format_version": 1`, `"format_version": 4, "layers": []`, "format_version is 4"},
		{`"format_version": 1,`, ``, "no format_version"},
		{`[1, -0.5]`, `[1]`, "hidden[0] has 1 weights for 2 features"},
		{`[0, 2]`, `[0, 1e300]`, `"offset_hz" in network.hidden[1]`},
		{`[0, 2]`, `[0, 1e999]`, "weights"},
		{`[0, 2]`, `[0, "NaN"]`, "weights"},
		{`[0, 2]`, `[0, NaN]`, "NaN"},
		{`[0, 2]`, `[0, null]`, "null"},
		{`"limit": 4`, `"limit": 0`, "network.limit"},
		{`"calibration"`, `"calibrashun"`, "calibrashun"},
		{`"none"`, `"` + strings.Repeat("x", model.MostBytes) + `"`, "1 MiB"},
		{"0.65}\n}", "", "not a model file"},
	} {
		_, err := model.Load(edited(t, fixture, func(s string) string { return strings.Replace(s, c.from, c.to, 1) }))
		wantError(t, err, "mine.json", c.want, "sensed train")
	}
	_, err := model.Load("absent.json")
	wantError(t, err, "absent.json", "no such file")
}

func TestCheckNamesTheFeature(t *testing.T) {
	f := load(t, fixture)
	if err := f.Check([]string{"length_s", "offset_hz"}); err != nil {
		t.Error(err)
	}
	wantError(t, f.Check([]string{"length_s"}), `needs the feature "offset_hz"`)
	wantError(t, f.Check([]string{"length_s", "offset_hz", "flank_db"}), `lacks the feature "flank_db"`)
	wantError(t, f.Check([]string{"offset_hz", "length_s"}), `"length_s" where "offset_hz" belongs`)
}

func TestAFailedSaveLosesNothing(t *testing.T) {
	f, path := load(t, fixture), filepath.Join(t.TempDir(), "saved.json")
	if err := f.Save(path); err != nil {
		t.Fatal(err)
	}
	f.Network.Hidden[0].Weights[1] = math.NaN()
	wantError(t, f.Save(path), "saved.json", `"offset_hz"`, "finite")
	if !reflect.DeepEqual(load(t, path), load(t, fixture)) {
		t.Error("the saved model changed")
	}
}

func TestAnUnknownEmbeddedModelIsRefusedByName(t *testing.T) {
	_, err := model.Embedded("cfar")
	wantError(t, err, `"cfar"`)
}
