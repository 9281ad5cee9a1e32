package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sensed/api"
)

// sceneRadio saves a scene of 250 kS/s around 127 MHz, and returns its --radio.
func sceneRadio(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "scene.toml")
	if err := os.WriteFile(path, []byte("center = \"127M\"\nrate = \"250k\"\n"+text), 0o644); err != nil {
		t.Fatal(err)
	}
	return "sim:" + path
}

// jsonRows runs a command that prints rows, and says whether it succeeded.
func jsonRows[T any](t *testing.T, env []string, args ...string) (list []T, ok bool) {
	t.Helper()
	cmd := sensedCommand(t, env, append(args, "--format", "jsonl")...)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	for line := range bytes.Lines(out) {
		var row T
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		list = append(list, row)
	}
	return list, err == nil
}

type checkRow struct{ Check, Result, Finding, Advice string }

// diagnose runs the doctor, and expects its exit status to follow its rows.
func diagnose(t *testing.T, env []string, args ...string) map[string]checkRow {
	t.Helper()
	list, ok := jsonRows[checkRow](t, env, append([]string{"doctor"}, args...)...)
	if len(list) != 9 || ok == slices.ContainsFunc(list, func(c checkRow) bool { return c.Result == "fail" }) {
		t.Fatalf("success is %v with %+v", ok, list)
	}
	checks := map[string]checkRow{}
	for _, c := range list {
		checks[c.Check] = c
	}
	return checks
}

const twoSpurs = `
[receiver]
spur = [{ frequency = "127.05M", cn0_dbhz = 62 }, { frequency = "126.925M", cn0_dbhz = 45 }]
`

// voices makes a broadcast at each of some offsets from 127 MHz.
func voices(offsetsKHz ...int) (text string) {
	for _, kHz := range offsetsKHz {
		text += fmt.Sprintf("[[signal]]\nfrequency = \"%dk\"\nstart_s = 0.3\ncn0_dbhz = 55\n", 127000+kHz)
	}
	return text
}

func TestDoctorOnScenes(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ scene, check, result, says string }{
		{"", "ppm", "unknown", "--duration"},
		{voices(-75, 25, 75), "ppm", "ok", "3 carriers"},
		{voices(-75, 25, 75) + "[receiver]\nppm = -45", "ppm", "warn", "set --ppm -45"},
		{"noise_dbfs = -54", "gain", "fail", "raise --gain"},
		{"noise_dbfs = -12", "gain", "warn", "lower --gain"},
		{"noise_dbfs = 1", "clipping", "fail", "lower --gain"},
		{"[receiver]\nloss = [{ at_s = 2, samples = 100000, reported = true }]", "sample_loss", "fail", "10% lost"},
		{"[receiver]\nloss = [{ at_s = 2, samples = 1000, reported = true }]", "sample_loss", "warn", "gaps: 1"},
		{twoSpurs, "spurs", "warn", "126.925M, 127.05M"},
	} {
		checks := diagnose(t, nil, "--radio", sceneRadio(t, c.scene), "--duration", "4")
		if got := checks[c.check]; got.Result != c.result || !strings.Contains(got.Finding+got.Advice, c.says) {
			t.Errorf("%q: got %+v, want %s and %q", c.scene, got, c.result, c.says)
		}
		for name, got := range checks {
			if c.result != "fail" && name != c.check && got.Result != "ok" && got.Result != "unknown" {
				t.Errorf("%q: also %+v", c.scene, got)
			}
		}
	}
	if got := diagnose(t, nil, "--radio", "file:absent.cu8"); got["driver"].Result != "fail" || got["gain"].Result != "unknown" {
		t.Errorf("a missing file gave %+v", got)
	}
}

func TestSurveyMarksLinesForTheDaemon(t *testing.T) {
	t.Parallel()
	dir, off, on := t.TempDir(), sceneRadio(t, twoSpurs), sceneRadio(t, voices(25)+twoSpurs)
	survey := []string{"doctor", "--survey", "--duration", "4", "--data-dir", dir, "--radio"}
	lines, ok := jsonRows[api.Artefact](t, nil, append(survey, off)...)
	if !ok || len(lines) != 2 || math.Abs(lines[0].FrequencyHz-126.925e6) > 100 || math.Abs(lines[1].FrequencyHz-127.05e6) > 100 {
		t.Fatalf("the survey found %+v", lines)
	}
	// A refused survey leaves the good one in place.
	if line := refusal(t, nil, append(survey, sceneRadio(t, voices(25)))...); !strings.Contains(line, "voice was heard on 127.025") {
		t.Errorf("with the antenna on: %s", line)
	}
	if got := diagnose(t, nil, "--radio", on, "--duration", "4", "--data-dir", dir)["spurs"]; got.Result != "ok" || !strings.Contains(got.Finding, "all 2") {
		t.Errorf("after the survey: %+v", got)
	}

	d := startDaemon(t, nil, "run", "--radio", on, "--data-dir", dir, "--speed", "4")
	d.await("both lines to be listed as surveyed", func() bool {
		var reply struct{ Artefacts []api.Artefact }
		d.getJSON("/api/v1/artefacts?reason=steady_carrier", &reply)
		return len(reply.Artefacts) == 2 && !slices.ContainsFunc(reply.Artefacts, func(a api.Artefact) bool { return !a.Surveyed || !a.Ongoing })
	})
	var reply struct{ Channels []api.Channel }
	d.getJSON("/api/v1/channels", &reply)
	for _, c := range reply.Channels {
		if want, named := map[string]string{"126.925": "idle", "127.050": "idle", "127.025": "busy"}[c.Channel]; named && c.State != want {
			t.Errorf("%s is %s, want %s", c.Channel, c.State, want)
		}
	}
	if n := d.scrape("sensed_artefacts_total", `reason="steady_carrier"`); n != 2 {
		t.Errorf("%v steady carriers were counted", n)
	}
	d.stop()

	recording := filepath.Join(t.TempDir(), "on")
	if out, err := sensedCommand(t, nil, "record", recording, "--radio", on, "--duration", "4").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// A spur is no call with the survey or without it. The survey only marks it.
	for surveyed, flags := range map[bool][]string{false: nil, true: {"--data-dir", dir}} {
		analyze := append([]string{"analyze", recording}, flags...)
		if calls, _ := jsonRows[api.Transmission](t, nil, analyze...); len(calls) != 1 || calls[0].Kind != "voice" {
			t.Errorf("with %v, the calls are %+v", flags, calls)
		}
		rejected, _ := jsonRows[api.Artefact](t, nil, append(analyze, "--artefacts")...)
		for _, channel := range []string{"126.925", "127.050"} {
			if !slices.ContainsFunc(rejected, func(a api.Artefact) bool {
				return a.Reason == "steady_carrier" && a.Channel == channel && a.Surveyed == surveyed
			}) {
				t.Errorf("with %v, the artefacts are %+v", flags, rejected)
			}
		}
	}
}

func TestASurveyCoversAHoppingRadio(t *testing.T) {
	t.Parallel()
	dir, path := t.TempDir(), filepath.Join(t.TempDir(), "hopping.toml")
	if err := os.WriteFile(path, []byte("rate = \"250k\"\nlow = \"126.8M\"\nhigh = \"127.15M\"\nduration_s = 20\n"+twoSpurs), 0o644); err != nil {
		t.Fatal(err)
	}
	if lines, ok := jsonRows[api.Artefact](t, nil, "doctor", "--survey", "--duration", "3", "--data-dir", dir, "--radio", "sim:"+path); !ok || len(lines) != 2 {
		t.Fatalf("the survey found %+v", lines)
	}
	_, calls, channels := playOut(t, "--radio", "sim:"+path, "--data-dir", dir, "--no-history", "--settle", "50ms")
	for _, c := range channels {
		if (c.Channel == "126.925" || c.Channel == "127.050") && (c.ObservedS < 5 || c.Transmissions > 0) {
			t.Errorf("%+v, with the calls %+v", c, calls)
		}
	}
}
