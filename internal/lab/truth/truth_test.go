package truth

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/radio"
	"sensed/radio/iqfile"
)

// open gives a recording of 1 s at 127 MHz and 100 kS/s.
func open(t *testing.T, s radio.Settings, annotations ...string) *iqfile.File {
	t.Helper()
	stem := filepath.Join(t.TempDir(), "x")
	meta := `{"global": {"core:datatype": "ci8", "core:sample_rate": 1e5}, "captures": [{"core:sample_start": 0, "core:frequency": 127e6}],
		"annotations": [` + strings.Join(annotations, ",") + `]}`
	for ext, content := range map[string][]byte{".sigmf-meta": []byte(meta), ".sigmf-data": make([]byte, 2e5)} {
		if err := os.WriteFile(stem+ext, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	file, err := iqfile.Open(stem, s)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func box(label string, start, count int, lowHz, highHz float64) string {
	return fmt.Sprintf(`{"core:label": %q, "core:sample_start": %d, "core:sample_count": %d, "core:freq_lower_edge": %f, "core:freq_upper_edge": %f}`,
		label, start, count, lowHz, highHz)
}

func TestTheLabelDecides(t *testing.T) {
	for label, want := range map[string]meaning{
		" Voice": {kind: event.KindVoice}, "VDL 2": {kind: event.KindVDL2}, "": {}, "unknown": {}, "tower": {},
		"Steady Carrier": {role: Interference, reason: event.SteadyCarrier}, "SPUR": {role: Interference}, "unsure": {role: Doubtful},
	} {
		marks, notes, err := Read(open(t, radio.Settings{}, box(label, 0, 100, 127e6, 127.01e6)))
		if err != nil || len(marks) != 1 || (meaning{marks[0].Role, marks[0].Kind, marks[0].Reason}) != want || (len(notes) > 0) != (label == "tower") {
			t.Errorf("%q: got %+v, %q, %v", label, marks, notes, err)
		}
	}
}

func TestFlawsAreNamed(t *testing.T) {
	first := box("voice", 10000, 20000, 127e6, 127.008e6)
	for _, c := range []struct {
		second, note string
		marks        int
	}{
		{box("acars", 29000, 20000, 127e6, 127.008e6), "", 2},
		{box("acars", 10000, 20000, 127.007e6, 127.015e6), "", 2},
		{box("acars", 12000, 20000, 127e6, 127.008e6), `annotation 2 ("acars" at 0.120 s) overlaps annotation 1 ("voice" at 0.100 s)`, 2},
		{box("spur", 0, 100000, 127e6, 127.008e6), `annotation 1 ("voice" at 0.100 s) overlaps annotation 2`, 2},
		{box("elt", 100000, 5, 127e6, 127.008e6), `annotation 2 ("elt" at 1.000 s) lies outside the file`, 1},
		{box("elt", 90000, 20000, 127e6, 127.008e6), "lies partly outside", 2},
		{box("elt", 50000, 100, 128e6, 128.008e6), "lies outside the file, which spans", 1},
		{box("elt", 50000, 100, 127.008e6, 127e6), "upper edge below", 2},
		{box("elt", 50000, 0, 127e6, 127.008e6), "covers no samples", 1},
		{`{"core:sample_start": 50000, "core:freq_lower_edge": 127e6}`, "annotation 2 (at 0.500 s) lacks a frequency edge", 2},
		{`{"core:sample_start": "soon"}`, "annotation 2 needs a number", 1},
		{`7`, "annotation 2 is not a JSON object", 1},
	} {
		marks, notes, err := Read(open(t, radio.Settings{}, first, c.second))
		if err != nil || len(marks) != c.marks || len(notes) != min(1, len(c.note)) || !strings.Contains(strings.Join(notes, ""), c.note) {
			t.Errorf("%s: got %d marks, %q, %v", c.second, len(marks), notes, err)
		}
		for _, m := range marks {
			if m.endS() > 1 || m.LowHz > m.HighHz {
				t.Errorf("%s: got %+v", c.second, m)
			}
		}
	}
}

func TestEdgesStayOnTheirSignal(t *testing.T) {
	for _, c := range []struct {
		settings      radio.Settings
		lowHz, wantHz float64
	}{
		{radio.Settings{}, -20e3, 126.98e6},
		{radio.Settings{CenterHz: 130e6}, 127.01e6, 130.01e6},
		{radio.Settings{CenterHz: 130e6}, 130.01e6, 130.01e6},
		{radio.Settings{RateHz: 2e5}, 127.01e6, 127.02e6},
	} {
		marks, notes, err := Read(open(t, c.settings, box("voice", 0, 100, c.lowHz, c.lowHz+8e3)))
		if err != nil || len(notes) > 0 || len(marks) != 1 || marks[0].LowHz != c.wantHz {
			t.Errorf("%+v: got %+v, %q, %v", c, marks, notes, err)
		}
	}
}

func TestAPersonsBoxBeatsTheDetectors(t *testing.T) {
	kept, notes, err := settleOverlaps([]Mark{
		{Name: "line", Role: Interference, DurationS: 60, LowHz: 1000, HighHz: 1100, ByDetector: true},
		{Name: "blip", Role: Interference, StartS: 5, DurationS: 1, LowHz: 1000, HighHz: 1100, ByDetector: true},
		{Name: "drawn", StartS: 4, DurationS: 3, LowHz: 500, HighHz: 1500},
		{Name: "heard", StartS: 20, DurationS: 3, LowHz: 500, HighHz: 1500, ByDetector: true},
	})
	if err != nil || len(kept) != 3 || len(notes) != 1 || !strings.HasPrefix(notes[0], "blip is the detector's and lies under drawn") {
		t.Errorf("got %+v, %q, %v", kept, notes, err)
	}
}

func TestARelabelledArtefactSparesTheCallsWithinIt(t *testing.T) {
	for corrected, want := range map[bool]int{true: 2, false: 1} {
		kept, _, _ := settleOverlaps([]Mark{
			{Role: Interference, DurationS: 60, LowHz: 1000, HighHz: 9000, corrected: corrected},
			{StartS: 20, DurationS: 3, LowHz: 2000, HighHz: 3000, ByDetector: true},
		})
		if len(kept) != want {
			t.Errorf("corrected is %v: kept %+v", corrected, kept)
		}
	}
}
