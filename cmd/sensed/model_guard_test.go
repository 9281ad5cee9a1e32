package main

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sensed/detect/classify"
	"sensed/model"
)

// rejectingModel is the shipped one, but takes everything for noise, and then for a spur.
func rejectingModel(t workbench) *model.File {
	shipped, err := model.Embedded("asa-nn")
	t.check(err)
	file, verdict := *shipped, *shipped.Verdict
	file.Verdict, verdict.Layers = &verdict, slices.Clone(verdict.Layers)
	last := &verdict.Layers[len(verdict.Layers)-1]
	last.Biases = slices.Clone(last.Biases)
	last.Biases[classify.Steady] = 1e4
	file.Calibration = 1e6
	return &file
}

func TestNoModelSilencesTheEmergencyChannel(test *testing.T) {
	t := workbench{test, test.TempDir()}
	t.check(rejectingModel(t).Save(filepath.Join(t.dir, "deaf.json")))
	t.write("scene.toml", []byte(`center = "121.45M"
rate = "250k"
duration_s = 9
signal = [
  { frequency = "121.5M", start_s = 1, duration_s = 2, cn0_dbhz = 52 },
  { frequency = "121.4M", start_s = 1.5, duration_s = 2, cn0_dbhz = 52 },
  { frequency = "121.5M", start_s = 4, duration_s = 4, cn0_dbhz = 50, kind = "elt" },
]`))
	t.run("simulate", "scene.toml", "site")
	got := t.run("analyze", "site.sigmf-meta", "--model", "deaf.json", "--format", "csv")
	if strings.Count(got, "\n121.500,") != 2 || !strings.Contains(got, ",voice,") || !strings.Contains(got, ",elt,") || strings.Contains(got, "\n121.400,") {
		t.Errorf("want the speech and the beacon on 121.5 MHz, and nothing else:\n%s", got)
	}
}
