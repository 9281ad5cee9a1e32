package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/store/history"
	"sensed/internal/store/report"
)

type reportRow struct {
	report.Usage
	Channel, Label string
	FrequencyHz    float64 `json:"frequency_hz"`
	Simulated      bool
}

func reportRows(t *testing.T, dir string, args ...string) []reportRow {
	t.Helper()
	list, _ := jsonRows[reportRow](t, nil, append([]string{"report", "--active", "--data-dir", dir}, args...)...)
	return list
}

// historyScene has a broadcast on 127.050, and three calls at each of 62 and 48 dB-Hz on 126.950.
func historyScene(t *testing.T, durationS int) string {
	text := fmt.Sprintf("center = \"127M\"\nrate = \"250k\"\nduration_s = %d\n", durationS)
	signal := "[[signal]]\nkind = \"voice\"\nfrequency = %q\nstart_s = %d\nduration_s = %d\ncn0_dbhz = %d\n"
	text += fmt.Sprintf(signal, "127.05M", 0, durationS, 58)
	for i := range 6 {
		text += fmt.Sprintf(signal, "126.95M", 2+6*i, 2+i%2*2, 62-i%2*14)
	}
	path := filepath.Join(t.TempDir(), "scene.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReportMatchesASceneHoweverOftenItIsAnalysed(t *testing.T) {
	work := t.TempDir()
	dir, data, bare := filepath.Join(work, "new dir?#"), filepath.Join(work, "scene.sigmf"), filepath.Join(work, "renamed.sigmf")
	run := func(args ...string) {
		t.Helper()
		if out, err := sensedCommand(t, nil, args...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	run("simulate", historyScene(t, 40), data)
	// The scene has no date, and so lies across a minute's edge.
	edge := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	if err := os.Chtimes(data, edge, edge.Add(19*time.Second)); err != nil {
		t.Fatal(err)
	}
	run("analyze", data, "--data-dir", dir)
	if err := os.Rename(data, bare); err != nil {
		t.Fatal(err)
	}
	run("analyze", bare, "--data-dir", dir)

	check := func(what string, got []reportRow, channel string, calls int, occupancies ...float64) {
		t.Helper()
		got = slices.DeleteFunc(got, func(r reportRow) bool { return r.Channel != channel })
		if len(got) != len(occupancies) {
			t.Fatalf("%s: %+v", what, got)
		}
		for i, r := range got {
			t.Logf("%s, %s: %.4f for %.4f", what, channel, r.Occupancy, occupancies[i])
			if calls -= r.Transmissions; math.Abs(r.Occupancy/occupancies[i]-1) > 0.03 || r.Coverage < 0.97 || !r.Simulated {
				t.Errorf("%s: %+v, want an occupancy of %.3f", what, r, occupancies[i])
			}
		}
		if calls != 0 {
			t.Errorf("%s: the calls on %s are off by %d", what, channel, -calls)
		}
	}
	check("whole", reportRows(t, dir), "126.950", 6, 18.0/40)
	check("whole", reportRows(t, dir), "127.050", 1, 1)
	check("above a level", reportRows(t, dir, "--min-cn0", "55"), "126.950", 3, 6.0/40)
	check("by minute", reportRows(t, dir, "--interval", "1m"), "126.950", 6, 9.0/21, 9.0/19)
	check("since", reportRows(t, dir, "--since", "2026-03-01 12:00"), "127.050", 0, 1)

	d := startDaemon(t, nil, "run", "--radio", "file:"+bare, "--speed", "max", "--data-dir", dir)
	d.await("the end of the recording", func() bool { return d.status().Radios[0].State == event.RadioEnded })
	var served report.Occupancy
	d.getJSON("/api/v1/occupancy?min_cn0_dbhz=55", new(report.Occupancy))
	if status, _ := d.get("/api/v1/occupancy?min_cn0=55"); status != 422 {
		t.Errorf("an unknown parameter gave %d", status)
	}
	d.getJSON("/api/v1/occupancy?interval=1m&channel=126.950", &served)
	var table struct{ Columns map[string][]float64 }
	d.getJSON("/api/v1/occupancy?channel=126.950&columns=frequency_hz,transmissions", &table)
	if got := fmt.Sprint(table.Columns); got != "map[frequency_hz:[1.2695e+08] transmissions:[6]]" {
		t.Errorf("the columns are %s", got)
	}
	d.stop()
	// The replay is dated from now, so it may or may not cross a minute.
	minutes := int(served.End.Truncate(time.Minute).Sub(served.Start.Truncate(time.Minute))/time.Minute) + 1
	if len(served.Series) != 1 || len(served.Series[0].Occupancy) != minutes || !served.Simulated {
		t.Errorf("the API gave %+v", served)
	}
	check("replayed", reportRows(t, dir), "126.950", 6, 18.0/40)
	if _, err := os.Stat(history.Path(dir, false)); err == nil {
		t.Error("simulated signals reached the real history")
	}
}

func TestHistoryOutlastsAKill(t *testing.T) {
	dir, scene := t.TempDir(), "sim:"+historyScene(t, 3600)
	d := startDaemon(t, nil, "run", "--radio", scene, "--data-dir", dir, "--speed", "2")
	if line := refusal(t, nil, "run", "--radio", scene, "--data-dir", dir, "--listen", "127.0.0.1:0"); !strings.Contains(line, "another sensed") {
		t.Error(line)
	}
	var written []reportRow
	d.await("a report beside the daemon", func() bool {
		time.Sleep(time.Second)
		written = reportRows(t, dir, "--channel", "127.050")
		return len(written) == 1 && written[0].BusyS > 2
	})
	_ = d.cmd.Process.Kill() // It is running.
	<-d.exited

	d = startDaemon(t, nil, "run", "--radio", scene, "--data-dir", dir)
	var page struct{ Transmissions []api.Transmission }
	d.await("the broadcast that was on air", func() bool {
		d.getJSON("/api/v1/transmissions?channel=127.050", &page)
		return len(page.Transmissions) > 0
	})
	if got := page.Transmissions; len(got) != 1 || !got[0].Cut || got[0].DurationS < written[0].BusyS-0.2 {
		t.Errorf("%+v, after %+v", got, written)
	}
}

func TestReportNamesBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"":                      "no history",
		"--interval 90s":        "whole minutes",
		"--since 03/01/2026":    "--since",
		"--since 1h --until 2h": "--until",
		"--channel 118.020x":    "--channel",
	} {
		if line := refusal(t, nil, append([]string{"report"}, strings.Fields(args)...)...); !strings.Contains(line, want) {
			t.Errorf("%s: %s", args, line)
		}
	}
}

func TestReportOfAHoppingRadioHoldsTheTruth(t *testing.T) {
	t.Parallel()
	dir, path := t.TempDir(), trafficScene(t, 250e3, 121e6, 122.8e6, 300, 20, 8)
	truth, scene := truthOf(t, path)
	d, _, _ := playOut(t, "--radio", "sim:"+path, "--range", "121M-122.8M", "--settle", "50ms", "--data-dir", dir)
	d.stop()
	var channels []api.Channel
	for _, r := range reportRows(t, dir) {
		if r.Coverage > 0.3 {
			t.Errorf("a hopping radio cannot cover %+v", r)
		}
		channels = append(channels, api.Channel{
			FrequencyHz: r.FrequencyHz, BusyS: r.BusyS, ObservedS: r.ObservedS,
			Occupancy: &r.Occupancy, OccupancyLow: &r.OccupancyLow, OccupancyHigh: &r.OccupancyHigh,
		})
	}
	s := scoreScan(truth, scene.DurationS, nil, channels)
	t.Logf("%+v", s)
	if s.active < 15 || s.inside < s.active*8/10 || math.Abs(s.estimatedSum/s.trueSum-1) > 0.03 {
		t.Errorf("the score is %+v", s)
	}
}

func TestOnlyARadioNeedsTheDefaultDirectory(t *testing.T) {
	home, temp, scene := t.TempDir(), t.TempDir(), "sim:"+historyScene(t, 3600)
	env := []string{"XDG_STATE_HOME=" + home, "TMPDIR=" + temp}
	first := startDaemon(t, env, "run", "--radio", scene)
	// The directory is claimed before the radio is dialled.
	mock := "rtltcp:" + strings.TrimPrefix(first.url, "http://")
	if line := refusal(t, env, "run", "--radio", mock, "--listen", "127.0.0.1:0"); !strings.Contains(line, "--data-dir") || !strings.Contains(line, "another sensed") {
		t.Error(line)
	}
	second := startDaemon(t, env, "run", "--radio", scene, "--clips", "alerts")
	second.getJSON("/api/v1/occupancy", new(report.Occupancy))
	if made, _ := filepath.Glob(filepath.Join(temp, "*", "clips")); len(made) != 1 {
		t.Errorf("the temporary clips are in %q", made)
	}
	second.stop()
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}
