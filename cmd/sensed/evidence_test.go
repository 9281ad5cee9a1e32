package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sensed/internal/station/state"
	"sensed/radio"
	"sensed/radio/level"
	"sensed/radio/sim"
)

// jammedScene has two calls on 127.025, and between them a burst that covers it and is centred on 127.000.
const jammedScene = `center = "127.01M"
rate = "250k"
duration_s = 24
signal = [{frequency = "127.025M", start_s = 2, duration_s = 2, cn0_dbhz = 60}, {frequency = "127.025M", start_s = 20, duration_s = 2, cn0_dbhz = 60}]
interferer = [{kind = "digital", frequency = "127M", width_hz = 80000, cn0_dbhz = 75, start_s = 6, duration_s = 8}]
`

// unzipBundle has sha256sum check a bundle, and returns what reads its files.
func unzipBundle(t *testing.T, content []byte) func(pattern string) string {
	t.Helper()
	dir := t.TempDir()
	r, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err == nil {
		err = os.CopyFS(dir, r)
	}
	if err != nil {
		t.Fatal(err)
	}
	check := exec.Command("sha256sum", "--strict", "-c", "SHA256SUMS")
	check.Dir = dir
	if out, err := check.CombinedOutput(); err != nil || bytes.Count(out, []byte(": OK\n")) != len(r.File)-1 {
		t.Fatalf("%v: %s", err, out)
	}
	return func(pattern string) string {
		t.Helper()
		names, _ := fs.Glob(r, pattern)
		if len(names) != 1 {
			t.Fatalf("%s matches %q", pattern, names)
		}
		text, _ := fs.ReadFile(r, names[0])
		return string(text)
	}
}

func TestEvidenceIsTheSameFromTheAPIAndTheCommand(t *testing.T) {
	t.Parallel()
	dir, out := t.TempDir(), filepath.Join(t.TempDir(), "complaint.zip")
	d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "scene.toml", jammedScene), "--speed", "max", "--data-dir", dir,
		"--channels", "127.000,127.025", "--clips", "alerts", "--station", "North mast", "--position", "51.47,-0.45,25", "--public")
	d.await("the scene's end and its clip", func() bool {
		_, clips := d.get("/api/v1/clips")
		return strings.Contains(d.log(), "input ended") && bytes.Contains(clips, []byte("cause_uid"))
	})
	for query, want := range map[string]int{
		"": http.StatusUnprocessableEntity, "channel=127.025&since=2026-03-02T00:00:00Z&until=2026-03-01T00:00:00Z": http.StatusUnprocessableEntity,
		"channel=118.7": http.StatusNotFound, "channel=127.025&until=2020-01-01T00:00:00Z": http.StatusNotFound,
	} {
		if status, body := d.get("/api/v1/evidence?" + query); status != want || !bytes.Contains(body, []byte(`"detail"`)) {
			t.Errorf("%q gave %d: %s", query, status, body)
		}
	}
	// The daemon may have written little of it yet.
	_, body := d.get("/api/v1/evidence?channel=127.025")
	served := unzipBundle(t, body)
	d.stop()

	period := []string{"--data-dir", dir, "--channel", "127.025"}
	run := func(args ...string) string {
		t.Helper()
		text, err := sensedCommand(t, nil, append(args, period...)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(text)
	}
	if err := os.WriteFile(out, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"--force": {"--out", out}, "give --out": nil, "end it in .zip": {"--out", out + ".db"},
		"not after --since": {"--out", out, "--force", "--since", "1h", "--until", "2h"}, "the history runs from": {"--out", out, "--force", "--until", "2020-01-01"},
	} {
		if got := refusal(t, nil, append(append([]string{"evidence"}, period...), args...)...); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", args, got)
		}
	}
	left, _ := os.ReadDir(filepath.Dir(out))
	if kept, _ := os.ReadFile(out); string(kept) != "precious" || len(left) != 1 {
		t.Errorf("the refusals left %v", left)
	}
	run("evidence", "--out", out, "--force")
	content, _ := os.ReadFile(out)
	written := unzipBundle(t, content)

	for file, args := range map[string]string{
		"calls.csv": "history calls", "artefacts.csv": "history artefacts", "interference.csv": "history interference", "emitters.csv": "history emitters",
		"transmitter.csv": "history transmitters", "occupancy.csv": "report --interval 1m", "occupancy-total.csv": "report",
	} {
		if want := run(append(strings.Fields(args), "--format", "csv")...); written(file) != want || served(file) != want || strings.Count(want, "\n") < 2 {
			t.Errorf("%s is\n%s and\n%s, want\n%s", file, written(file), served(file), want)
		}
	}
	for _, file := range []string{"clips/*_127.000_simulated.wav", "clips/*.sigmf", "spectrogram.csv", "spectrogram.png"} {
		if written(file) == "" || written(file) != served(file) {
			t.Errorf("%s is empty, or differs", file)
		}
	}
	if alerts := served("alerts.csv"); !strings.Contains(alerts, "interference,warning,127.000") {
		t.Errorf("the alerts are %s", alerts)
	}
	if own, public := written("station.json"), served("station.json"); !strings.Contains(own, `"lat_deg": 51.47`) || !strings.Contains(own, "North mast") ||
		!strings.Contains(public, `"version":`) || strings.Contains(public, "lat_deg") || strings.Contains(public+served("summary.html"), "North mast") {
		t.Errorf("the station is %s, and in public %s", own, public)
	}
}

func TestEvidenceHasALiveRadiosGainCalibrationAndFix(t *testing.T) {
	t.Parallel()
	gpsd, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer gpsd.Close()
	go func() {
		if conn, err := gpsd.Accept(); err == nil {
			defer conn.Close()
			fmt.Fprintln(conn, `{"class":"TPV","mode":3,"lat":-33.9461234,"lon":151.1772345,"altMSL":6.4}`)
			_, _ = io.Copy(io.Discard, conn) // It ends with the daemon.
		}
	}()
	dir := t.TempDir()
	spec, scenes := mockDongle(t)
	scenes <- sim.Scene{DurationS: 2}
	table := level.Table{Points: []level.Point{{GainDB: 20, FrequencyHz: 127e6, FullScaleDBm: -30}}, CableLossDB: 2.5}
	if _, err := (state.Store{Dir: dir}).SaveLevels(radio.Info{Name: spec, Live: true}, table); err != nil {
		t.Fatal(err)
	}
	d := startDaemon(t, nil, "run", "--radio", spec, "--center", "127M", "--rate", "250k", "--gain", "20", "--ppm", "3", "--data-dir", dir, "--gpsd", gpsd.Addr().String())
	var page string
	d.await("evidence with a fix", func() bool {
		if status, body := d.get("/api/v1/evidence?channel=127.05"); status == http.StatusOK {
			page = unzipBundle(t, body)("summary.html")
		}
		return strings.Contains(page, "33.94612° S, 151.17723° E, 6 m above sea level, from GPS")
	})
	for _, want := range []string{"Fixed at 19.7 dB. Levels in dBFS are referred to 19.7 dB", "at 1 point, cable loss 2.5 dB", "correction of &#43;3 ppm"} {
		if !strings.Contains(page, want) || strings.Contains(page, "Simulated") {
			t.Errorf("the summary lacks %q: %s", want, page[strings.Index(page, "as it was in this period"):][:1500])
		}
	}
}
