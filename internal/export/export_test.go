package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/internal/store/report"
	"sensed/internal/wire"
	"sensed/radio/band"
)

var labels = []string{
	"Tower", "", "Tower", "", `"Quoted"`, `a "stray`, `end", "b`, "a;b; c", "a,b|c", `C:\new\x41\`, `</Name>&amp;<![CDATA[`, "=1+1", "'=1", "-5", "@SUM(A1)", "#1",
	"Zürich 東京 🛩", strings.Repeat("é", 119) + "…", "118.500", "Tower (118.005)", "priority", `"); @include "x" /* //`, "%s%n", "n/a",
}

// hostile returns a channel for each label, every so many steps of the raster. Those on a 25 kHz centre take both names in turn.
func hostile(step int) (heard []report.Discovery) {
	plan, _ := band.NewPlan(120e6, 121e6, 0, nil)
	for i, label := range labels {
		c := plan.Channels[i*step]
		if i%6 == 0 {
			c, _ = band.ParseChannel(fmt.Sprint(c.FrequencyHz + 5e3))
		}
		if label == "118.500" {
			label = c.Name
		}
		heard = append(heard, report.Discovery{
			Channel: c.Name, FrequencyHz: c.FrequencyHz, Label: label, Kind: event.KindVoice, Calls: 120, BusyS: 121.5,
			Marks: wire.Marks{Priority: i%4 == 1, Continuous: i%5 == 2, WidthHz: []float64{0, 25e3, 8333}[i%3]},
		})
	}
	return heard
}

// near fits in one dongle's span, and far does not.
var near, far = hostile(1), hostile(97)

func mustExport(t *testing.T, name string, heard []report.Discovery) (path, text string) {
	t.Helper()
	f, err := Find(name)
	file, exportErr := f.Discoveries(heard)
	path = filepath.Join(t.TempDir(), f.FileName(false))
	if err := errors.Join(err, exportErr, os.WriteFile(path, file, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path, string(file)
}

func loadBack(t *testing.T, name string, heard []report.Discovery) []band.Channel {
	t.Helper()
	path, text := mustExport(t, name, heard)
	list, err := band.LoadList(path, nil)
	if err != nil || len(list.Rows) != len(heard) || len(list.Faults) > 0 {
		t.Fatalf("%s gives %+v and %v from:\n%s", name, list, err, text)
	}
	return band.Merge(list.Rows)
}

func TestEveryExportLoadsBack(t *testing.T) {
	holds := map[string]string{"csv": "width priority continuous", "chirp": "priority", "gqrx": "filter priority continuous", "sdrpp": "filter", "sdrsharp": "filter priority"}
	for _, f := range Formats() {
		has := func(what string) bool { return strings.Contains(holds[f.Name], what) }
		for _, heard := range [][]report.Discovery{near, far, near[1:2]} {
			for i, got := range loadBack(t, f.Name, heard) {
				want := heard[i].Entry()
				want.Listed, want.Priority, want.Continuous = true, want.Priority && has("priority"), want.Continuous && has("continuous")
				if has("filter") && want.WidthHz == 0 {
					want.WidthHz = 8000
				} else if !has("filter") && !has("width") {
					want.WidthHz = 0
				}
				if got != want {
					t.Errorf("%s: got %+v, want %+v", f.Name, got, want)
				}
			}
		}
	}
}

// A damaged or foreign history may hold a label that no list would have given.
func TestALabelOfManyLinesBecomesOne(t *testing.T) {
	heard := slices.Clone(near[:2])
	heard[0].Label, heard[1].Label = "a\n119.000,b\x00c", strings.Repeat("x", 2000)
	for _, f := range Formats() {
		if got := loadBack(t, f.Name, heard); got[0].Label != "a 119.000,b c" || got[1].Label != strings.Repeat("x", 119)+"…" {
			t.Errorf("%s: got %+v", f.Name, got)
		}
	}
}

func TestFilesAreAsTheirProgramsReadThem(t *testing.T) {
	heard := []report.Discovery{{Channel: "132.840", FrequencyHz: 132841667, Label: "=a;b", Kind: event.KindACARS, Simulated: true}}
	for name, want := range map[string]string{
		"csv": "\n132.840,132841667,acars,", "chirp": "\n1,'=a;b,132.841666,off,0.000000,,88.5,88.5,023,NN,AM,8.33,S,", "sdrsharp": "<Frequency>132841667</Frequency>",
		"gqrx": "\n   132841667; '=a\u037eb ", "sdrpp": `"frequency": 132841667,`, "rtl-airband": "freq = 132841667;",
	} {
		if _, text := mustExport(t, name, heard); !strings.Contains(text, want) || !strings.Contains(text, "simulated") {
			t.Errorf("%s lacks %q, or the word simulated:\n%s", name, want, text)
		}
		if _, text := mustExport(t, name, far); name != "csv" && strings.Contains(text, "simulated") {
			t.Errorf("%s calls real channels simulated", name)
		}
	}
	_, text := mustExport(t, "gqrx", far)
	_, bookmarks, _ := strings.Cut(text, "\n\n")
	for line := range strings.Lines(bookmarks) {
		if strings.Count(line, ";") != 4 {
			t.Errorf("GQRX would drop %q", line)
		}
	}
	for _, name := range []string{"csv", "chirp"} {
		_, text := mustExport(t, name, far)
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || slices.ContainsFunc(slices.Concat(records...), func(cell string) bool { return strings.IndexAny(cell, "=+-@") == 0 }) {
			t.Errorf("%s has a formula, or %v:\n%s", name, err, text)
		}
	}
}

func TestADongleIsTunedClearOfItsChannels(t *testing.T) {
	for _, c := range []struct {
		mhz  []float64
		fits bool
	}{{[]float64{121.5}, true}, {[]float64{118.5, 119.4, 120.3}, true}, {[]float64{118, 120}, true}, {[]float64{118, 119, 120}, false}, {[]float64{118, 120.1}, false}} {
		var entries []entry
		for _, mhz := range c.mhz {
			entries = append(entries, entry{Channel: band.Channel{FrequencyHz: mhz * 1e6}})
		}
		centerHz, fits := centerFor(entries)
		if misplaced := func(mhz float64) bool { off := math.Abs(mhz*1e6 - centerHz); return off < 35e3 || off > 1.024e6 }; fits != c.fits || fits && slices.ContainsFunc(c.mhz, misplaced) {
			t.Errorf("%v: got %v, %v", c.mhz, centerHz, fits)
		}
	}
}

func TestRTLAirbandAcceptsItsExport(t *testing.T) {
	program, err := exec.LookPath("rtl_airband")
	if err != nil {
		t.Skip("rtl_airband is not on the PATH")
	}
	for mode, heard := range map[string][]report.Discovery{"multichannel": near, "scan": far} {
		path, text := mustExport(t, "rtl-airband", heard)
		// No dongle has this index, so it stops once it has checked the configuration and set up the outputs.
		if err := os.WriteFile(path, []byte(strings.Replace(text, "index = 0;", "index = 99;", 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		cmd := exec.CommandContext(ctx, program, "-F", "-e", "-c", path)
		cmd.Dir = filepath.Dir(path)
		out, _ := cmd.CombinedOutput()
		if !strings.Contains(text, `mode = "`+mode) || !bytes.Contains(out, []byte("Failed to open rtlsdr device #99")) || bytes.Contains(out, []byte("Warning")) {
			t.Errorf("%s: it said %s of:\n%s", mode, out, text)
		}
	}
}
