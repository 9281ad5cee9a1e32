package main

import (
	"cmp"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"sensed/internal/store/report"
)

// csvRows runs a command with --format csv, and returns each row by its columns' names.
func csvRows(t *testing.T, args ...string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(mustOutput(t, append(args, "--format", "csv")...))).ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%q gives %q, %v", args, records, err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, name := range records[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func fileHash(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data))
}

// datedRecording simulates a scene, and adds fields to the recording's metadata as `sensed record` would.
func datedRecording(t *testing.T, scene, start string, gainDB float64) string {
	path := filepath.Join(t.TempDir(), "made.sigmf-meta")
	mustOutput(t, "simulate", saveText(t, "scene.toml", scene), path)
	var meta map[string]any
	text, err := os.ReadFile(path)
	if err = cmp.Or(err, json.Unmarshal(text, &meta)); err != nil {
		t.Fatal(err)
	}
	meta["global"].(map[string]any)["sensed:gain_db"], meta["captures"].([]any)[0].(map[string]any)["core:datetime"] = gainDB, start
	text, err = json.Marshal(meta)
	if err = cmp.Or(err, os.WriteFile(path, text, 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryReportSaysWhatObserved(t *testing.T) {
	t.Parallel()
	scene := "center = '127.01M'\nrate = '250k'\nduration_s = 8\n[receiver]\nppm = 12\n"
	for i := range 7 {
		scene += fmt.Sprintf("[[signal]]\nfrequency = %d\ncn0_dbhz = 60\nstart_s = 0.5\nduration_s = 4\n", 126925000+25000*i)
	}
	const ownModel = "../../model/weights/ann-fa.json"
	dir, builtIn, own := t.TempDir(), fileHash(t, "../../model/weights/asa-nn.json"), fileHash(t, ownModel)
	mustOutput(t, "analyze", datedRecording(t, scene, "2026-03-01T10:00:00Z", 20.7), "--data-dir", dir)
	model, _ := filepath.Abs(ownModel)
	d := startDaemon(t, nil, "run", "--radio", "file:"+datedRecording(t, "seed = 2\n"+scene, "2026-03-01T11:00:00Z", 32.8), "--speed", "max", "--data-dir", dir, "--model", model)
	d.await("the end of the replay", func() bool { return strings.Contains(d.log(), "input ended") })
	var served report.Occupancy
	if d.getJSON("/api/v1/occupancy?since=2026-03-01T11:00:00Z", &served); len(served.Provenance) == 0 || served.Provenance[0].ModelSHA256 != own {
		t.Errorf("the API gives %+v", served.Provenance)
	}
	d.stop()

	hours := csvRows(t, "report", "--data-dir", dir, "--band", "--interval", "1h")
	for i, want := range [][]string{{"asa-nn", builtIn[:12], "20.7"}, {"ann-fa", own[:12], "32.8"}} {
		row := hours[i]
		// The estimate may have been stored before it was verified too.
		ppm, _ := strconv.ParseFloat(row["ppm"][strings.LastIndex(row["ppm"], " ")+1:], 64)
		if row["version"] == "" || row["model"] != want[0] || row["model_hash"] != want[1] || row["gain_db"] != want[2] || row["calibration"] != "none" || math.Abs(math.Abs(ppm)-12) > 1 {
			t.Errorf("hour %d: %v", i, row)
		}
	}
	if whole := csvRows(t, "report", "--data-dir", dir, "--active")[0]; whole["gain_db"] != "20.7 | 32.8" || whole["version"] != hours[0]["version"] {
		t.Errorf("the whole period: %v", whole)
	}
	for _, format := range []string{"table", "jsonl", "html"} {
		if text := mustOutput(t, "report", "--data-dir", dir, "--active", "--format", format); !strings.Contains(text, builtIn[:12]) || !strings.Contains(text, own[:12]) || !strings.Contains(text, "32.8") {
			t.Errorf("the %s lacks a model or a gain", format)
		}
	}
	if setups := csvRows(t, "history", "setups", "--data-dir", dir); setups[0]["model_sha256"] != builtIn || setups[len(setups)-1]["since"] < "2026-03-01T11" {
		t.Errorf("the set-ups are %v", setups)
	}
}

// One channel of 75 kHz is busy among six of 25 kHz, so it is a seventh of the channels and a third of the band.
func TestBandOccupancyCountsEachChannelByItsWidth(t *testing.T) {
	t.Parallel()
	const scene = "center = '446.1M'\nrate = '250k'\nduration_s = 6\n[[signal]]\nfrequency = '446.05M'\ncn0_dbhz = 60\nstart_s = 0.5\nduration_s = 5\n"
	dir := t.TempDir()
	d := startDaemon(t, nil, "run", "--radio", "file:"+datedRecording(t, scene, "2026-03-01T10:00:00Z", 0), "--speed", "max", "--data-dir", dir,
		"--channels", saveText(t, "list.csv", "frequency,width\n446.05,75\n"))
	d.await("the end of the replay", func() bool { return strings.Contains(d.log(), "input ended") })
	share := func(prefix, unit string) float64 {
		return d.scrape("sensed_"+prefix+"_busy_"+unit+"_total") / d.scrape("sensed_"+prefix+"_watched_"+unit+"_total")
	}
	scraped := map[string]float64{"resource_occupancy": share("resource", "seconds"), "band_occupancy": share("band", "hertz_seconds")}
	d.stop()
	row := csvRows(t, "report", "--data-dir", dir, "--band")[0]
	for name, want := range map[string]float64{"resource_occupancy": 5.0 / 6 / 7, "band_occupancy": 5.0 / 6 / 3} {
		// The first and last slices of the recording are not observed.
		if got, _ := strconv.ParseFloat(row[name], 64); math.Abs(got/want-1) > 0.05 || math.Abs(scraped[name]/got-1) > 0.01 {
			t.Errorf("%s is %g in the report and %g in the metrics, want %g", name, got, scraped[name], want)
		}
	}
}
