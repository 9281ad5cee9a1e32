package main

import (
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"sensed/api"
	"sensed/detect/event"
)

// airfieldScene has an ATIS, and a tower that answers a new aircraft every 8 s.
func airfieldScene(durationS int, atis string, towerDBHz int) string {
	scene := fmt.Sprintf("center = \"127.003M\"\nrate = \"80k\"\nnoise_dbfs = -36\nduration_s = %d\n[[signal]]\nfrequency = \"126.975M\"\noffset_hz = 40\ncn0_dbhz = 56\n%s\n", durationS, atis)
	const call = "[[signal]]\nfrequency = \"127M\"\nstart_s = %d\nduration_s = 1.5\noffset_hz = %d\ncn0_dbhz = %d\n"
	for i := range durationS / 8 {
		scene += fmt.Sprintf(call, 1+8*i, 100+i*137%600, 45+i*7%20) + fmt.Sprintf(call, 3+8*i, -30, towerDBHz)
	}
	return scene
}

// By the second run, the tower has lost 20 dB. Only the first run's history can show that.
func TestTransmittersAreServedStoredAndRecalled(t *testing.T) {
	t.Parallel()
	dir, list := t.TempDir(), saveText(t, "list.csv", "frequency,label,continuous\n126.975,ATIS,yes\n127.000,Tower,\n127.025,Idle,\n")
	run := func(scene string) *process {
		d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "scene.toml", scene), "--speed", "max", "--data-dir", dir, "--channels", list)
		d.await("the scene to end", func() bool { return strings.Contains(d.log(), "input ended") })
		return d
	}
	near := func(got *float64, want, tolerance float64) bool {
		return got != nil && math.Abs(*got-want) <= tolerance
	}
	d := run(airfieldScene(80, "", 62))
	var now struct{ Transmitters []api.Transmitter }
	d.getJSON("/api/v1/transmitters", &now)
	if len(now.Transmitters) != 3 {
		t.Fatalf("got %+v", now)
	}
	if tower, idle := now.Transmitters[1], now.Transmitters[2]; tower.State != event.Sound || tower.Label != "Tower" || !near(tower.Usual.CN0DBHz, 62, 1) ||
		!near(tower.Present.OffsetHz, -30, 2) || idle.State != event.Unidentified || idle.Present.CN0DBHz != nil || !near(idle.Present.NoiseDBFSHz, -85, 0.5) {
		t.Errorf("got %+v", now)
	}
	if got := d.scrape("sensed_transmitter_cn0_dbhz", `channel="126.975"`); !near(&got, 56, 1) {
		t.Errorf("the ATIS's metric is %v", got)
	}
	var past struct {
		StepS  float64 `json:"step_s"`
		Points []api.TransmitterPoint
	}
	d.getJSON("/api/v1/transmitters/history?channel=127.000", &past)
	calls := 0
	for _, p := range past.Points {
		if calls += p.Calls; p.Calls > 0 && !near(p.CN0DBHz, 62, 1) || p.Calls == 0 && p.CN0DBHz != nil || !near(p.NoiseDBFSHz, -85, 0.5) || p.PowerDBm != nil {
			t.Errorf("got %+v", p)
		}
	}
	// The first two of the tower's ten calls came before it was known.
	if past.StepS != 60 || len(past.Points) < 2 || calls != 8 {
		t.Errorf("got %d calls in %+v", calls, past)
	}
	for _, query := range []string{"", "?channel=tower", "?channel=127.000&since=2026-03-02T00:00:00Z&until=2026-03-01T00:00:00Z"} {
		if status, body := d.get("/api/v1/transmitters/history" + query); status != http.StatusUnprocessableEntity {
			t.Errorf("%q gave %d: %s", query, status, body)
		}
	}
	d.stop()

	rows := func(args ...string) []string {
		out, err := sensedCommand(t, nil, append(args, "--data-dir", dir, "--format", "csv", "--channel", "127.000")...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(strings.TrimSpace(string(out)), "\n")
	}
	if got := rows("history", "transmitters"); len(got) != 1+len(past.Points) || !strings.HasSuffix(got[1], ",true,Tower") {
		t.Errorf("got %q", got)
	}
	if got := rows("history", "calls"); !strings.HasSuffix(got[0], ",sender") || !strings.HasSuffix(got[1], ",") ||
		!strings.HasSuffix(got[len(got)-2], ",aircraft") || !strings.HasSuffix(got[len(got)-1], ",ground") {
		t.Errorf("got %q", got)
	}

	d = run(airfieldScene(56, "pauses = [{at_s = 5, length_s = 100}]", 42))
	var alerts struct{ Alerts []event.Alert }
	d.getJSON("/api/v1/alerts", &alerts)
	var raised []string
	for _, a := range alerts.Alerts {
		raised = append(raised, a.Kind+" "+a.Channel)
	}
	if slices.Sort(raised); fmt.Sprint(raised) != "[broadcast_mute 126.975 transmitter_weak 127.000]" {
		t.Errorf("got %+v", alerts)
	}
}
