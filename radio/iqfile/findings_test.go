package iqfile

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"sensed/radio"
)

func call(first, samples int64, lowHz float64) Finding {
	return Finding{Annotation{First: first, Samples: samples, LowHz: lowHz, HighHz: lowHz + 8000, Label: "voice", Extra: map[string]any{"cn0_dbhz": 50.5}}, "call"}
}

func mustAnnotate(t *testing.T, f *File, path string, findings ...Finding) Annotated {
	t.Helper()
	done, err := f.Annotate(path, "test", findings)
	if err != nil {
		t.Fatal(err)
	}
	return done
}

func TestASidecarOpensAsItsRecording(t *testing.T) {
	meta := sigmfMeta("ci16_le", `"core:sha512": "`+strings.Repeat("0", 128)+`",`, oneCapture)
	for _, files := range [][]entry{
		pair(meta, s16),
		{{"x.sigmf", tarOf(entry{"x/x.sigmf-meta", meta}, entry{"x/x.sigmf-data", s16})}},
		{{"gqrx_20231114_221320_127000000_1000000_fc.raw", append(slices.Clone(f32), 1)}},
		{{"x_127M.wav", riff(formatChunk(1, 2, 2e6, 16), chunk("data", s16), chunk("LIST", "notes"))}},
		{{"x.sdriq", sdriq(16, s16)}},
		{{"x.sdriq", sdriq(24, pack(le, scaled[int32](1<<23, 0)))}},
	} {
		for _, s := range []radio.Settings{{}, {CenterHz: 127.1e6, RateHz: 500e3}} {
			source := save(t, files...)
			for _, dir := range []string{filepath.Dir(source), t.TempDir()} {
				t.Run(files[0].name, func(t *testing.T) {
					path, f, found := filepath.Join(dir, "y.sigmf-meta"), mustOpen(t, source, s), call(1, 2, 127e6)
					mustAnnotate(t, f, path, found)
					mustAnnotate(t, f, path, found)
					back := mustOpen(t, path, radio.Settings{})
					want, got := f.Info(), back.Info()
					if want.Name = path; got != want {
						t.Errorf("got %+v, want %+v", got, want)
					}
					if fingerprintOf(t, path, radio.Settings{}) != fingerprintOf(t, source, s) {
						t.Error("a history would count it as another recording")
					}
					checkSamples(t, back)
					if e, _ := back.Entries(); len(e) != 1 || !e[0].ByDetector || e[0].First != 1 || e[0].Samples != 2 || e[0].LowHz != 127e6 {
						t.Errorf("got %+v", e)
					}
					checkSchema(t, path)
				})
			}
		}
	}
}

func TestAnnotatingKeepsWhatIsThere(t *testing.T) {
	// The second capture is 1 MHz higher, after 1,000 lost samples. The offset is more than a float64 holds.
	path := save(t, pair([]byte(`{"global": {"core:datatype": "ci8", "core:version": "1.0.0", "core:sample_rate": 1e6,
		"core:offset": 1700000000000000001, "lab:serial": 123456789012345678901234567890, "core:author": "A <a@b.c> & é"},
	"captures": [{"core:sample_start": 1700000000000000001, "core:global_index": 0, "core:frequency": 127e6, "lab:gain": 1.50},
		{"core:sample_start": 1700000000000000101, "core:global_index": 1100, "core:frequency": 128e6}],
	"annotations": [{"core:sample_start": 1700000000000000151, "core:sample_count": 9, "lab:id": 9007199254740993,
		"core:freq_lower_edge": 128.2e6, "core:freq_upper_edge": 128.3e6}]}`), make([]byte, 400))...)
	mustAnnotate(t, mustOpen(t, path, radio.Settings{}), path, call(1110, 20, 128e6), call(90, 500, 127e6))
	moved := filepath.Join(filepath.Dir(path), "moved.sigmf-meta")
	mustAnnotate(t, mustOpen(t, path, radio.Settings{CenterHz: 130e6}), moved, call(1110, 20, 131e6), call(90, 500, 130e6))
	for path, shiftHz := range map[string]float64{path: 0, moved: 3e6} {
		text, _ := os.ReadFile(path)
		for _, kept := range []string{"123456789012345678901234567890", "9007199254740993", "A <a@b.c> & é", "1.50", ": 1700000000000000091", ": 1700000000000000111"} {
			if !bytes.Contains(text, []byte(kept)) {
				t.Errorf("%s is not in\n%s", kept, text)
			}
		}
		var got [][3]float64
		for _, a := range mustOpen(t, path, radio.Settings{}).Annotations() {
			got = append(got, [3]float64{float64(a.First), float64(a.Samples), a.LowHz - shiftHz})
		}
		if want := [][3]float64{{90, 10, 127e6}, {1110, 20, 128e6}, {1150, 9, 128.2e6}}; !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	checkSchema(t, moved)
}

// edit saves metadata again as an editor in a browser does, through floats.
func edit(t *testing.T, path string, change func(annotations []any) []any) {
	var meta map[string]any
	text, _ := os.ReadFile(path)
	if err := json.Unmarshal(text, &meta); err != nil {
		t.Fatal(err)
	}
	meta["annotations"] = change(meta["annotations"].([]any))
	if err := os.WriteFile(path, encode(meta), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestCorrectionsOutlastTheDetector(t *testing.T) {
	path := save(t, pair(sigmfMeta("ci8", "", oneCapture), make([]byte, 2000))...)
	f := mustOpen(t, path, radio.Settings{})
	mustAnnotate(t, f, path, call(0, 90, 127e6), call(100, 90, 127e6), call(200, 90, 127e6), call(300, 90, 127e6))
	edit(t, path, func(all []any) []any {
		all[1].(map[string]any)[labelKey] = "spur"
		return append(all[1:], map[string]any{startKey: 50, labelKey: "drawn"})
	})
	// Another model finds the first three a little differently, misses the fourth, and rejects something where the first was.
	blip := call(5, 80, 127e6)
	blip.Label, blip.Class = "blip", "blip"
	for range 2 {
		done := mustAnnotate(t, f, path, call(5, 90, 127.001e6), call(105, 90, 127e6), call(205, 90, 127e6), blip)
		var got []string
		entries, _ := mustOpen(t, path, radio.Settings{}).Entries()
		for _, e := range entries {
			got = append(got, string(bytes.TrimSpace(encode([]any{e.First, e.Label, e.ByDetector, e.Corrected}))))
		}
		want := []string{`[5,"blip",true,false]`, `[50,"drawn",false,false]`, `[100,"spur",false,true]`, `[205,"voice",true,false]`}
		if !slices.Equal(got, want) || done.Withheld != 2 || done.Kept != 2 {
			t.Errorf("got %v and %+v, want %v", got, done, want)
		}
	}
}

func TestARefusedSidecarStaysAsItWas(t *testing.T) {
	raw, meta := entry{"x_127M_1M.cs16", s16}, sigmfMeta("ci16_le", "", oneCapture)
	for want, files := range map[string][]entry{
		"24-bit":            {{"x_127M.wav", riff(formatChunk(1, 2, 2e6, 24), chunk("data", s16))}, {"y.sigmf-meta", meta}},
		"another recording": {raw, {"y.sigmf-meta", meta}, {"y.sigmf-data", s16}},
		"describes z.cs16":  {raw, {"y.sigmf-meta", sigmfMeta("ci16_le", `"core:dataset": "z.cs16",`, oneCapture)}},
		"sample format":     {raw, {"y.sigmf-meta", sigmfMeta("ci8", "", oneCapture)}},
		"a centre of 127M":  {{"x_128M_1M.cs16", s16}, {"y.sigmf-meta", meta}},
		"not JSON":          {raw, {"y.sigmf-meta", meta[:50]}},
		"not SigMF":         {raw, {"y.sigmf-meta", []byte(`{"a": 1}`)}},
		"not a list":        {raw, {"y.sigmf-meta", bytes.Replace(meta, []byte("[]"), []byte(`{"a": 1}`), 1)}},
	} {
		source := save(t, files...)
		path, f := filepath.Join(filepath.Dir(source), "y.sigmf-meta"), mustOpen(t, source, radio.Settings{})
		_, err := f.Annotate(path, "test", nil)
		for _, err := range []error{err, f.CheckSidecar(path)} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		left, _ := os.ReadDir(filepath.Dir(source))
		if text, _ := os.ReadFile(path); !bytes.Equal(text, files[1].data) || len(left) != len(files) {
			t.Errorf("%s: left %v, with %s", want, left, text)
		}
	}
}
