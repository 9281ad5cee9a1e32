package iqfile

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"sensed/dsp/iq"
	"sensed/radio"
)

func TestEveryDatatype(t *testing.T) {
	data := map[string][]byte{"cu8": u8, "cu8_le": u8, "ci8": pack(le, scaled[int8](128, 0))}
	for name, values := range map[string]any{
		"ci16": scaled[int16](1<<15, 0), "cu16": scaled[uint16](1<<15, 1<<15),
		"ci32": scaled[int32](1<<31, 0), "cu32": scaled[uint32](1<<31, 1<<31),
		"cf32": scaled[float32](1, 0), "cf64": scaled[float64](1, 0),
	} {
		data[name+"_le"], data[name+"_be"] = pack(le, values), pack(be, values)
	}
	for datatype, samples := range data {
		t.Run(datatype, func(t *testing.T) {
			checkSamples(t, mustOpen(t, save(t, pair(sigmfMeta(datatype, "", oneCapture), samples)...), radio.Settings{}))
		})
	}
}

func TestAnyNameOpensAPair(t *testing.T) {
	meta := pack(le, "\ufeff", sigmfMeta("cu8", "", oneCapture))
	stem := strings.TrimSuffix(save(t, pair(meta, u8)...), metaExt)
	for _, ext := range []string{"", metaExt, dataExt} {
		checkSamples(t, mustOpen(t, stem+ext, radio.Settings{}))
	}
}

func TestHeaderAndTrailingBytesAreSkipped(t *testing.T) {
	meta := sigmfMeta("ci16_le", `"core:dataset": "y.dat", "core:trailing_bytes": 4, "core:offset": 1000,`,
		`{"core:sample_start": 1000, "core:frequency": 127e6, "core:header_bytes": 3}, {"core:sample_start": 1002.0, "core:header_bytes": 5}`)
	path := save(t, entry{"x.sigmf-meta", meta}, entry{"y.dat", pack(le, "abc", s16[:8], "defgh", s16[8:], "tail")})
	if last := checkSamples(t, mustOpen(t, path, radio.Settings{}))[2]; last.gap || last.position != 2 || last.info.CenterHz != 127e6 {
		t.Errorf("the second capture should continue the first: %+v", last)
	}
}

func TestCaptures(t *testing.T) {
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		second   string
		gap      bool
		position int64
		centerHz float64
		later    time.Duration
	}{
		{`"core:frequency": 127e6, "core:datetime": "2026-01-01T00:00:00.001Z"`, false, 2, 127e6, 0},
		{`"core:frequency": 129e6`, true, 2, 129e6, 0},
		{`"core:global_index": 50`, true, 50, 127e6, 0},
		{`"core:datetime": "2026-01-01T01:01:00.000002+01:00"`, true, 2, 127e6, time.Minute},
	} {
		captures := `{"core:sample_start": 0, "core:frequency": 127e6, "core:datetime": "2026-01-01 00:00:00"},
			{"core:sample_start": 2, ` + c.second + `}, {"core:sample_start": 99, "core:frequency": 1e9}`
		path := save(t, pair(sigmfMeta("cu8", "", captures), u8)...)
		for given, shiftHz := range map[float64]float64{0: 0, 128e6: 1e6} {
			got := checkSamples(t, mustOpen(t, path, radio.Settings{CenterHz: given}))
			if before := got[1]; before.gap || before.info.CenterHz != 127e6+shiftHz || !before.info.Start.Equal(start) {
				t.Errorf("before %s: %+v", c.second, before)
			}
			if s := got[2]; s.gap != c.gap || s.position != c.position || s.info.CenterHz != c.centerHz+shiftHz ||
				s.info.Start.Sub(start.Add(c.later)).Abs() > time.Nanosecond {
				t.Errorf("after %s: %+v", c.second, s)
			}
		}
	}
}

var (
	writtenInfo = radio.Info{Name: "test", Format: iq.CS16, CenterHz: 127e6, RateHz: 1e6, Start: time.Unix(1700000000, 5e8).UTC(), Simulated: true}
	written     = []Annotation{
		{First: 0, Samples: 1},
		{First: 1, Samples: 100, LowHz: 126e6, HighHz: 128e6, Label: "127.000", Comment: "across the gap", Extra: map[string]any{"cn0_dbhz": 50.5}},
	}
)

// startWriting writes want with a gap before its last sample.
func startWriting(t *testing.T, path string) *Writer {
	w, err := Create(path, writtenInfo, "A test")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Abort)
	for i, first := range []int64{0, 1, 100} {
		if err := w.Write(iq.Block{First: first, Gap: first == 100, Format: iq.CS16, Data: s16[4*i:][:4]}); err != nil {
			t.Fatal(err)
		}
	}
	w.Annotate(written[1])
	w.Annotate(written[0])
	return w
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	for _, name := range []string{"x", "x_127.5M", "x.sigmf-meta", "x.sigmf-data", "x.sigmf", strings.Repeat("é", 60) + ".sigmf"} {
		path := filepath.Join(t.TempDir(), name)
		if err := startWriting(t, path).Close(); err != nil {
			t.Fatal(err)
		}
		f := mustOpen(t, path, radio.Settings{})
		wantInfo := writtenInfo
		wantInfo.Name, wantInfo.Samples = path, 101
		if got := checkSamples(t, f); got[1].gap || !got[2].gap || got[2].position != 100 || got[2].info != wantInfo {
			t.Errorf("%s: got %+v", name, got)
		}
		if got := f.Annotations(); !reflect.DeepEqual(got, written) {
			t.Errorf("%s: got %+v, want %+v", name, got, written)
		}
	}
}

func TestWrittenMetadataFollowsTheSchema(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.sigmf-meta")
	if err := startWriting(t, path).Close(); err != nil {
		t.Fatal(err)
	}
	checkSchema(t, path)
}

func checkSchema(t *testing.T, path string) {
	compiler := jsonschema.NewCompiler()
	compiler.UseRegexpEngine(func(pattern string) (jsonschema.Regexp, error) {
		// Go cannot compile the look-aheads in core:datetime, so that gets a stricter pattern.
		if strings.Contains(pattern, "(?!") {
			pattern = `^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$`
		}
		return regexp.Compile(pattern)
	})
	schema, err := compiler.Compile(sharedData(t, "sigmf-schema.json"))
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	meta, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil {
		err = schema.Validate(meta)
	}
	if err != nil {
		t.Errorf("%v in\n%s", err, text)
	}
}

func TestAFailedWriteLosesNothing(t *testing.T) {
	for name, fail := range map[string]func(*Writer){
		"abort": (*Writer).Abort,
		"bad block": func(w *Writer) {
			if w.Write(iq.Block{Format: iq.CU8, Data: u8}) == nil || w.Close() == nil {
				t.Error("a block in another format was accepted")
			}
		},
		"bad annotation": func(w *Writer) {
			if w.Annotate(Annotation{Extra: map[string]any{"f": t.Error}}); w.Close() == nil {
				t.Error("an annotation that is not JSON was accepted")
			}
		},
	} {
		old := pair([]byte("old meta"), []byte("old data"))
		path := save(t, old...)
		fail(startWriting(t, path))
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 2 {
			t.Errorf("%s left %v", name, left)
		}
		for _, e := range old {
			if got, _ := os.ReadFile(filepath.Join(filepath.Dir(path), e.name)); !slices.Equal(got, e.data) {
				t.Errorf("%s changed %s", name, e.name)
			}
		}
	}
}

func TestOldSamplesStayIfTheirMetadataCannotBeReplaced(t *testing.T) {
	metaPath, dataPath := pairOf(save(t, pair(sigmfMeta("ci16_le", "", oneCapture), s16)...))
	w, err := Create(metaPath, radio.Info{Format: iq.CU8, RateHz: 1e6, CenterHz: 127e6}, "")
	if err != nil {
		t.Fatal(err)
	}
	// Not even root can replace a directory that holds something.
	if err := errors.Join(w.Write(iq.Block{Format: iq.CU8, Data: []byte{1, 2}}), os.Remove(metaPath), os.MkdirAll(filepath.Join(metaPath, "x"), 0o700)); err != nil {
		t.Fatal(err)
	}
	err = w.Close()
	if kept, _ := os.ReadFile(dataPath); err == nil || !slices.Equal(kept, s16) {
		t.Errorf("the error is %v, and the samples are %v", err, kept)
	}
}
