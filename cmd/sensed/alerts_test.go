package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"sensed/api"
	"sensed/detect/event"
	"sensed/internal/store/clip"
)

// troubleScene has a call on 121.5, and a transmitter that never stops.
const troubleScene = `center = "121.5125M"
rate = "128k"
[[signal]]
frequency = "121.5M"
start_s = 1
duration_s = 1
cn0_dbhz = 60
[[signal]]
frequency = "121.55M"
start_s = 2
cn0_dbhz = 60
`

func TestAlertsReloadAndClips(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	d := startDaemon(t, nil, "run", "--radio", "sim:"+write("scene.toml", troubleScene), "--speed", "20", "--clips", "alerts",
		"--config", write("sensed.toml", "alerts_off = [\"stuck_microphone\"]\nstuck_microphone = 2\n"))
	reload := func(text, logged string) {
		before := strings.Count(d.log(), logged)
		write("sensed.toml", text)
		if err := d.cmd.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		d.await(logged, func() bool { return strings.Count(d.log(), logged) > before })
	}
	stuck := func() float64 {
		return d.scrape("sensed_alert_active", `kind="stuck_microphone"`, `channel="121.550"`)
	}

	var clips struct{ Clips []clip.Clip }
	d.await("a clip", func() bool { d.getJSON("/api/v1/clips?channel=121.5", &clips); return len(clips.Clips) == 1 })
	if status, body := d.get(clips.Clips[0].AudioURL); status != http.StatusOK || http.DetectContentType(body) != "audio/wave" {
		t.Errorf("the audio gave %d and %s", status, http.DetectContentType(body))
	}
	for path, want := range map[string]int{
		clips.Clips[0].SigMFURL: http.StatusOK, "/api/v1/clips/" + clips.Clips[0].ID + ".json": http.StatusNotFound,
		"/api/v1/clips/..%2Fclips%2F" + clips.Clips[0].ID + ".wav": http.StatusNotFound, "/api/v1/alerts?kind=fire": http.StatusUnprocessableEntity,
	} {
		if status, _ := d.get(path); status != want {
			t.Errorf("%s gave %d, want %d", path, status, want)
		}
	}

	d.await("the figures on air to move", func() bool {
		c := d.stream()
		defer c.conn.Close()
		return len(c.snapshot.OnAir) == 1 && c.snapshot.OnAir[0].DurationS > 5 && c.snapshot.OnAir[0].Kind == "voice"
	})
	reload("stuck_microphone = 2\nnoise_rise = -1\n", "line 2: noise_rise")
	if stuck() != 0 {
		t.Error("a bad file was put in force")
	}
	stream := d.stream()
	reload("stuck_microphone = \"2 s\"\n", `what="alert settings"`+"\n")
	for stream.next("alert").Kind != event.AlertStuckMicrophone {
	}
	var list struct{ Alerts []event.Alert }
	d.getJSON("/api/v1/alerts?active=true&kind=stuck_microphone", &list)
	if len(list.Alerts) != 1 || stuck() != 1 || d.scrape("sensed_alerts_total", `kind="emergency_activity"`) != 1 {
		t.Errorf("got %+v", list)
	}
	reload("alerts_off = \"stuck-microphone\"\n", `what="alert settings"`+"\n")
	if stuck() != 0 {
		t.Error("an alert that was turned off is still active")
	}
	if strings.Contains(d.log(), "need a restart") {
		t.Error("settings that did not change were said to need a restart")
	}
	reload("noise_rise = 9\nhistory_days = 3\n", "settings=history_days\n")
	d.stop()
}

func TestBadAlertAndClipSettings(t *testing.T) {
	for _, flag := range []string{"--alerts-off=fire", "--stuck-microphone=0", "--noise-rise=nan", "--clips=every", "--clips=listed", "--clip-audio-only=true", "--clip-quota=1"} {
		name, _, _ := strings.Cut(flag, "=")
		if line := refusal(t, nil, "demo", "--listen", "127.0.0.1:0", flag); !strings.Contains(line, name) {
			t.Errorf("%s gave %s", flag, line)
		}
	}
}

// The first run hears ordinary calls on two channels. By the second, a microphone has stuck on one, and the broadcast is dead.
func TestARestartRecallsEachChannelsCalls(t *testing.T) {
	t.Parallel()
	const head = "center = \"127M\"\nrate = \"128k\"\n"
	signal := func(frequency, times string) string {
		return fmt.Sprintf("[[signal]]\nfrequency = %q\ncn0_dbhz = 58\n%s\n", frequency, times)
	}
	dir, scene := t.TempDir(), head+"duration_s = 12\n"+signal("126.975M", "start_s = 2\nduration_s = 1")
	for i := range 3 {
		scene += signal("127.025M", fmt.Sprintf("start_s = %d\nduration_s = 1", 1+4*i))
	}
	run := func(scene string, args ...string) *process {
		return startDaemon(t, nil, append(args, "--radio", "sim:"+saveText(t, "scene.toml", scene), "--speed", "20", "--data-dir", dir)...)
	}
	d := run(scene, "run")
	d.await("the scene to end", func() bool { return strings.Contains(d.log(), "input ended") })
	d.stop()

	d = run(head+signal("127.025M", ""), "run", "--channels", saveText(t, "list.csv", "frequency,label,continuous\n127.000,ATIS,yes\n"))
	for kind, channel := range map[string]string{event.AlertStuckMicrophone: "127.025", event.AlertBroadcastLost: "127.000"} {
		d.await(kind, func() bool { return d.scrape("sensed_alert_active", `kind="`+kind+`"`, `channel="`+channel+`"`) == 1 })
	}
	var advice api.Advice
	if d.getJSON("/api/v1/advice", &advice); advice.Excluded["used"] != 2 {
		t.Errorf("the advice excludes %v", advice.Excluded)
	}
}
