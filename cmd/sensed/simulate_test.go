package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sensed/radio"
	"sensed/radio/iqfile"
)

func TestSimulateWritesTheTruth(t *testing.T) {
	dir := t.TempDir()
	scene, out := filepath.Join(dir, "scene.toml"), filepath.Join(dir, "out.sigmf-meta")
	text := `center = "132.8M"
		signal = [{frequency = "132.833333M", start_s = 0.5, duration_s = 9, cn0_dbhz = 55, offset_hz = 120}]
		receiver.loss = [{at_s = 0.1, samples = 100}]`
	if err := os.WriteFile(scene, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	length := lengthFlag(2)
	if err := (&simulateCmd{Scene: scene, Out: out, Duration: &length, Rate: 200e3}).Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	// An interrupted run leaves the first recording alone.
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := (&simulateCmd{Scene: "noise", Out: out}).Run(cancelled); err == nil || !strings.Contains(err.Error(), "not written") {
		t.Errorf("an interrupted run gave %v", err)
	}

	file, err := iqfile.Open(out, radio.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if info := file.Info(); !info.Simulated || info.CenterHz != 132.8e6 || info.RateHz != 200e3 || info.Samples != 399900 {
		t.Errorf("got %+v", info)
	}
	notes := file.Annotations()
	if len(notes) != 1 {
		t.Fatalf("got %+v, want one annotation", notes)
	}
	if a := notes[0]; a.Label != "voice" || a.First != 99900 || a.Samples != 300000 || a.Extra["channel"] != "132.835" ||
		a.Extra["frequency_hz"] != 132833333.0 || a.Extra["cn0_dbhz"] != 55.0 || a.Extra["offset_hz"] != 120.0 {
		t.Errorf("got %+v", a)
	}
}

func TestSimulateReadsLengths(t *testing.T) {
	for text, want := range map[string]lengthFlag{"90": 90, "0.5": 0.5, "1m30s": 90, "0": 0, "-1": 0, "NaN": 0, "": 0} {
		var got lengthFlag
		if err := got.UnmarshalText([]byte(text)); got != want || (err == nil) != (want > 0) {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}
