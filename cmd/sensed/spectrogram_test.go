package main

import (
	"bytes"
	"cmp"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/store/clip"
	"sensed/radio/sim"
)

// gramScene has one call on 127.050, from 3 to 6 s.
func gramScene(durationS float64) sim.Scene {
	return sim.Scene{Seed: 9, CenterHz: 127e6, RateHz: 250e3, DurationS: durationS, Signals: []sim.Signal{{FrequencyHz: 127.05e6, StartS: 3, DurationS: 3, CN0DBHz: 60}}}
}

// gramRecording saves ten seconds of it, from noon.
func gramRecording(t *testing.T) string {
	path := writeScene(t, gramScene(10))
	metaPath := strings.TrimSuffix(path, "data") + "meta"
	meta, err := os.ReadFile(metaPath)
	if err == nil {
		const first = `"core:sample_start"`
		err = os.WriteFile(metaPath, bytes.Replace(meta, []byte(first), []byte(`"core:datetime": "2020-03-03T12:00:00Z", `+first), 1), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func spectrogramOutput(t *testing.T, args ...string) string {
	t.Helper()
	var notes bytes.Buffer
	cmd := sensedCommand(t, nil, append([]string{"spectrogram"}, args...)...)
	cmd.Stderr = &notes
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v: %s", args, err, &notes)
	}
	return string(out)
}

func TestARecordingsSpectrogramIsTheSameHoweverItIsMade(t *testing.T) {
	t.Parallel()
	recording, dir := gramRecording(t), t.TempDir()
	csv := spectrogramOutput(t, recording, "--format", "csv")
	lines := strings.Split(strings.TrimSpace(csv), "\n")
	for second, line := range lines {
		fields := strings.Split(line, ", ")
		var numbers []float64
		for _, field := range fields[2:] {
			n, _ := strconv.ParseFloat(field, 64)
			numbers = append(numbers, n)
		}
		lowHz, highHz, stepHz, db := numbers[0], numbers[1], numbers[2], numbers[4:]
		strongest, calling := slices.Index(db, slices.Max(db)), second >= 3 && second < 6
		if len(lines) != 10 || !strings.HasPrefix(line, fmt.Sprintf("2020-03-03, 12:00:%02d, ", second)) || math.Round((highHz-lowHz)/stepHz) != float64(len(db)) ||
			calling && math.Abs(lowHz+float64(strongest)*stepHz-127.05e6) > 1 || second != 2 && second != 6 && calling != (db[strongest] > db[20]+20) {
			t.Errorf("line %d of %d, strongest at %d: %.200s", second, len(lines), strongest, line)
		}
	}

	d := startDaemon(t, nil, "run", "--radio", "file:"+recording, "--data-dir", dir, "--speed", "max")
	stored := func() string { return spectrogramOutput(t, "--data-dir", dir, "--format", "csv") }
	d.await("the replay's spectrogram", func() bool { return d.scrape("sensed_spectrogram_size_bytes") > 4*4096 })
	for analyses := range 3 {
		if got := stored(); got != csv {
			t.Fatalf("after a replay and %d analyses:\n%.300s\nwant\n%.300s", analyses, got, csv)
		}
		if out, err := sensedCommand(t, nil, "analyze", recording, "--data-dir", dir).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}

	var mean, peak api.Spectrogram
	d.getJSON("/api/v1/spectrogram?channel=127.05&times=1", &mean)
	d.getJSON("/api/v1/spectrogram?channel=127.05&times=1&reduce=peak", &peak)
	// The call is on for 3 s in 10, which is 5.2 dB.
	if !mean.Simulated || mean.Bins != 15 || len(peak.Levels) != 15 || mean.StepS != 10 || mean.DBmOffsetDB != nil || mean.Stored.Until.Sub(mean.Stored.Since) != 10*time.Second ||
		math.Abs(float64(peak.Levels[7]-mean.Levels[7])*mean.StepDB-5.7) > 1.3 {
		t.Errorf("%+v\n%+v", mean, peak)
	}
	for query, want := range map[string]string{
		"since=2020-03-03T12:00:00Z&until=2020-03-03T12:00:00Z": "empty", "since=2020-03-04T00:00:00Z&until=2020-03-03T00:00:00Z": "before",
		"low_hz=128M&high_hz=127M": "not below", "low_hz=x": "low_hz", "channel=127.05&low_hz=127M": "sets the range", "times=0": "times", "bins=99999": "bins", "reduce=max": "reduce",
	} {
		if status, body := d.get("/api/v1/spectrogram?" + query); status != http.StatusUnprocessableEntity || !strings.Contains(string(body), want) {
			t.Errorf("%s: %d: %s", query, status, body)
		}
	}
	// Each reply gives back the memory that it was allowed.
	for range 10 {
		d.getJSON("/api/v1/spectrogram?times=4096&bins=4096", &mean)
	}
	d.stop()

	// Half of this period was not observed, which only the key shows otherwise.
	picture := filepath.Join(t.TempDir(), "x.png")
	spectrogramOutput(t, "--data-dir", dir, "--since", "2020-03-03T12:00", "--until", "2020-03-03T12:00:20", "--out", picture)
	content, _ := os.ReadFile(picture)
	img, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	size := img.Bounds().Size()
	for y, wantGrey := range map[int]bool{size.Y / 4: false, size.Y * 3 / 4: true} {
		if r, _, b, _ := img.At(size.X/3, y).RGBA(); (r == b) != wantGrey {
			t.Errorf("at %d of %d down the colour is %v", y, size.Y, img.At(size.X/3, y))
		}
	}

	none := filepath.Join(t.TempDir(), "none.png")
	for _, c := range [][]string{
		{"nothing was observed from 2021-01-01 00:00:00", "--data-dir", dir, "--since", "2021-01-01", "--out", none},
		{"nothing was observed", "--data-dir", dir, "--channel", "121.5", "--format", "csv"},
		{"--until", "--data-dir", dir, "--since", "1h", "--until", "2h", "--out", none},
		{"holds no spectrogram", "--data-dir", t.TempDir(), "--out", none},
		{"--out X.png", recording},
		{"end it in .png or .csv", recording, "--out", "x.jpg"},
		{"can be written", recording, "--out", filepath.Join(none, "x.png")},
		{"whole seconds", recording, "--format", "csv", "--interval", "0.5"},
		{"--data-dir", recording, "--data-dir", dir, "--out", none},
	} {
		if line := refusal(t, nil, append([]string{"spectrogram"}, c[1:]...)...); !strings.Contains(line, c[0]) {
			t.Errorf("%q: %s", c, line)
		}
	}
	if left, _ := os.ReadDir(filepath.Dir(none)); len(left) > 0 {
		t.Errorf("a failure left %v", left)
	}
}

func TestTheSpectrogramCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"demo", "--no-history"}, {"demo", "--spectrogram-mb", "0"}, {"hub", "--nats-listen", spareAddr(t)}} {
		dir := t.TempDir()
		d := startDaemon(t, nil, append(args, "--data-dir", dir)...)
		status, body := d.get("/api/v1/spectrogram")
		d.stop()
		if kept, _ := filepath.Glob(filepath.Join(dir, "spectrogram*")); status != http.StatusNotFound || !strings.Contains(string(body), "no spectrogram") || kept != nil {
			t.Errorf("%q: %d: %s, and %q", args, status, body, kept)
		}
	}
	if line := refusal(t, nil, "demo", "--spectrogram-mb", "0.2"); !strings.Contains(line, "or 0 to keep none") {
		t.Error(line)
	}
}

func TestAFullDiskCostsSpectrogramAndClipsBeforeCalls(t *testing.T) {
	t.Parallel()
	if exec.Command("unshare", "-rm", "true").Run() != nil {
		t.Skip("this user cannot have a disk of its own: it takes unshare and user namespaces")
	}
	const diskBytes, reserveBytes = 16 << 20, 4e6
	dir, scene := t.TempDir(), filepath.Join(t.TempDir(), "scene.toml")
	text := "center = \"121.525M\"\nrate = \"250k\"\n"
	for i := range 400 {
		text += fmt.Sprintf("[[signal]]\nfrequency = %q\nstart_s = %d\nduration_s = 1\ncn0_dbhz = 60\n", map[bool]string{true: "121.5M", false: "121.55M"}[i == 0], 1+15*i)
	}
	if err := os.WriteFile(scene, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := sensedCommand(t, nil, "run", "--radio", "sim:"+scene, "--clips", "121.5,121.55", "--speed", "30", "--data-dir", dir, "--listen", "127.0.0.1:0")
	cmd.Path, _ = exec.LookPath("unshare")
	cmd.Args = append([]string{"unshare", "-rm", "sh", "-c", fmt.Sprintf(`mount -t tmpfs -o size=%d none "$0" && exec "$@"`, diskBytes), dir}, cmd.Args...)
	d := launchDaemon(t, cmd).listening()
	clipsOn := func(channel string) int {
		var list struct{ Clips []clip.Clip }
		d.getJSON("/api/v1/clips?channel="+channel, &list)
		return len(list.Clips)
	}
	d.await("spectrogram and clips", func() bool { return d.scrape("sensed_spectrogram_size_bytes") > 0 && clipsOn("121.55") > 1 })
	if strings.Contains(d.log(), event.AlertStorageFull) {
		t.Fatal("a disk with room is called full")
	}

	// Even without spectrogram and routine clips, this leaves less than the reserve.
	disk := fmt.Sprintf("/proc/%d/root%s", cmd.Process.Pid, dir)
	if err := os.WriteFile(filepath.Join(disk, "filling"), make([]byte, diskBytes-reserveBytes), 0o600); err != nil {
		t.Fatal(err)
	}
	d.await("room to be made", func() bool {
		files, _ := filepath.Glob(filepath.Join(disk, "spectrogram*", "*", "*"))
		return len(files) == 0 && clipsOn("121.55") == 0 && d.scrape("sensed_alert_active", `kind="storage_full"`) == 1 && d.scrape("sensed_spectrogram_failed_writes_total") > 0
	})
	if clipsOn("121.5") != 1 || !strings.Contains(d.log(), "deleted the oldest routine clips") {
		t.Errorf("%d clips of the emergency are left", clipsOn("121.5"))
	}
	if err := os.Remove(filepath.Join(disk, "filling")); err != nil {
		t.Fatal(err)
	}
	d.await("recovery", func() bool {
		return strings.Contains(d.log(), "the disk has room again") && strings.Contains(d.log(), "the spectrogram is written again") && clipsOn("121.55") > 0
	})
	if lost := cmp.Or(d.scrape("sensed_history_failed_writes_total"), d.scrape("sensed_history_dropped_total")); lost > 0 {
		t.Error("the history suffered")
	}
	d.stop()
}
