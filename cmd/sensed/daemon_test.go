package main

import (
	"context"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
	"sensed/radio"
	"sensed/radio/sim"
)

const towerLabel = `channel="127.050"`

// mockDongle is an rtl_tcp server at 127 MHz and 250 kS/s. Each client gets the
// header, then the next of the scenes sent to it, and then silence.
func mockDongle(t *testing.T) (spec string, scenes chan<- sim.Scene) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	queue := make(chan sim.Scene, 1)
	var serving sync.WaitGroup
	t.Cleanup(func() {
		listener.Close()
		serving.Wait()
	})
	serving.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			_, _ = conn.Write([]byte("RTL0\x00\x00\x00\x05\x00\x00\x00\x1d")) // A client that left fails the copy too.
			select {
			case scene := <-queue:
				playScene(t, conn, scene)
			default:
			}
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	})
	return "rtltcp:" + listener.Addr().String(), queue
}

func playScene(t *testing.T, w io.Writer, scene sim.Scene) {
	scene.CenterHz, scene.RateHz = radio.OffChannel(127e6), 250e3
	src, err := sim.New(scene)
	buf := make([]byte, 10_000)
	for began := time.Now(); err == nil; {
		block, err := src.Read(context.Background(), buf)
		if err != nil {
			return
		}
		time.Sleep(time.Duration(block.End())*time.Second/250e3 - time.Since(began))
		if _, err := w.Write(block.Data); err != nil {
			return
		}
	}
	t.Error(err)
}

func (d *process) towerState() string {
	d.t.Helper()
	var list struct{ Channels []api.Channel }
	d.getJSON("/api/v1/channels", &list)
	return list.Channels[slices.IndexFunc(list.Channels, func(c api.Channel) bool { return c.Channel == "127.050" })].State
}

func saveText(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// The dongle gives a header and nothing else, then stalls mid-call, then returns.
func TestDaemonOutlivesItsDongle(t *testing.T) {
	t.Parallel()
	spec, scenes := mockDongle(t)
	d := startDaemon(t, nil, "run", "--radio", spec, "--center", "127M", "--rate", "250k", "--gain", "20")
	stream := d.stream()
	expectDown := func() {
		t.Helper()
		d.await("the radio to be down", func() bool { return d.status().Radios[0].State == event.RadioDown })
		ready, _ := d.get("/readyz")
		healthy, _ := d.get("/healthz")
		if ready != http.StatusServiceUnavailable || healthy != http.StatusOK || d.scrape("sensed_radio_up") != 0 || d.towerState() != "unknown" {
			t.Errorf("the stall does not show: ready %d, healthy %d, %+v", ready, healthy, d.status())
		}
	}
	expectDown()

	call := []sim.Signal{{FrequencyHz: 127.05e6, StartS: 1, CN0DBHz: 60}}
	scenes <- sim.Scene{DurationS: 2.5, Signals: call}
	first := stream.next("end")
	expectDown()
	if first.Channel != "127.050" || !first.Cut || first.Simulated || math.Abs(first.DurationS-1.5) > 0.2 {
		t.Errorf("the stalled call is %+v", first.Transmission)
	}
	if observedS := d.scrape("sensed_channel_observed_seconds_total", towerLabel); observedS < 1.3 || observedS > 2.5 {
		t.Errorf("2.5 s of samples gave %v s observed", observedS)
	}

	scenes <- sim.Scene{Signals: call}
	second := stream.next("start")
	if gapS := second.StartS - first.StartS; gapS < 3 || math.Abs(second.Start.Sub(first.Start).Seconds()-gapS) > 1 {
		t.Errorf("time did not run through the gap: %+v, then %+v", first.Transmission, second.Transmission)
	}
	if ready, _ := d.get("/readyz"); ready != http.StatusOK || d.towerState() != "busy" || d.scrape("sensed_radio_reopens_total") < 2 {
		t.Errorf("the return does not show: ready %d, %+v", ready, d.status())
	}
	d.stop()
	if last := stream.next("end"); last.ID != second.ID || !last.Cut {
		t.Errorf("SIGTERM ended %+v", last.Transmission)
	}
}

// No scrape sees a call on air, yet the counters hold them all.
func TestCountersAreTrueBetweenScrapes(t *testing.T) {
	t.Parallel()
	scene := "center = '127M'\nrate = '250k'\nduration_s = 45\n"
	for _, startS := range []string{"5", "20", "35"} {
		scene += "[[signal]]\nfrequency = '127.05M'\ncn0_dbhz = 55\nduration_s = 3\nstart_s = " + startS + "\n"
	}
	settings := saveText(t, "sensed.toml", "radio = 'sim:"+saveText(t, "scene.toml", scene)+"'\nspeed = 'max'\ndetector = 'energy'\nchannels = [121.500]\n")
	d := startDaemon(t, nil, "run", "--config", settings, "--detector", "asa-nn")
	d.await("the scene to end", func() bool { return d.status().Radios[0].State == event.RadioEnded })

	busyS, observedS := d.scrape("sensed_channel_busy_seconds_total", towerLabel), d.scrape("sensed_channel_observed_seconds_total", towerLabel)
	if math.Abs(busyS-9) > 0.3 || math.Abs(observedS-45) > 0.5 {
		t.Errorf("busy for %v of %v s, want 9 of 45", busyS, observedS)
	}
	if d.scrape("sensed_radio_up") != 0 || d.scrape("sensed_channel_state", `state="unknown"`) != 2 || d.scrape("sensed_radio_samples_total") != 45*250e3 {
		t.Errorf("the end does not show: %+v", d.status())
	}
	var page struct{ Transmissions []api.Transmission }
	d.getJSON("/api/v1/transmissions?channel=127.050", &page)
	if len(page.Transmissions) != 3 || math.Abs(page.Transmissions[0].StartS-35) > 0.06 {
		t.Errorf("transmissions: %+v", page.Transmissions)
	}
	if got := d.status().Settings; got.Detector != "asa-nn" || !slices.Equal(got.Channels, []string{"121.500"}) {
		t.Errorf("settings: %+v", got)
	}
}

func TestDemoIsLabelledAsSimulated(t *testing.T) {
	t.Parallel()
	d := startDaemon(t, nil, "demo")
	stream := d.stream()
	end := stream.next("end")
	if !stream.snapshot.Simulated || len(stream.snapshot.Channels) != 2280 || !end.Simulated || d.scrape("sensed_simulated", `simulated="true"`) != 1 {
		t.Errorf("%d channels, then %+v", len(stream.snapshot.Channels), end)
	}
	d.stop()
	for line := range strings.Lines(d.log()) {
		if !strings.Contains(line, "simulated=true") {
			t.Errorf("unlabelled: %s", line)
		}
	}
	if !strings.Contains(d.log(), "msg=transmission") {
		t.Error("no transmission was logged")
	}
}

func TestBadSettingsGetOneLine(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	file := saveText(t, "sensed.toml", "radio = 'sim:noise'\nspacing = 1\n")
	for args, want := range map[string]string{
		"demo --listen " + taken.Addr().String():                      "already in use",
		"demo --listen 0.0.0.0:0":                                     "--public",
		"demo --listen 11837":                                         "--listen",
		"demo --speed=-1":                                             "--speed",
		"demo --detector best":                                        "--detector",
		"demo --false-alarms 0":                                       "--false-alarms",
		"demo --channels 118.045":                                     "--channels",
		"demo --listen 127.0.0.1:0 --data-dir " + file:                "--data-dir",
		"run --radio hackrf":                                          "--radio",
		"run --radio sim:noise --radio file:a.cu8":                    "only scenes",
		"run --radio sim:noise --range 137M-118M":                     "--range",
		"run --radio sim:noise --range 118M-137M --center 127M":       "--range",
		"run --radio sim:noise --dwell 1s":                            "--dwell",
		"run --radio sim:band --settle 350":                           "350ms",
		"run --radio sim:band --priority 118.045":                     "--priority",
		"run --radio sim:band --range 120M-121M --priority 130.000":   "--priority",
		"run --radio sim:band --scheduler best":                       "round-robin",
		"run --listen 127.0.0.1:0 --radio sim:band --revisit 1s":      "or more",
		"run --listen 127.0.0.1:0 --radio sim:band --range 100M-900M": "narrow --range",
		"run --radio sim:noise --gain 20":                             "--gain",
		"run --listen 127.0.0.1:0 --radio file:" + file + ".missing":  ".missing",
		"run --config " + file:                                        "sensed.toml, line 2: spacing",
	} {
		if line := refusal(t, nil, strings.Fields(args)...); !strings.Contains(line, want) {
			t.Errorf("%s: %q does not mention %q", args, line, want)
		}
	}
}
