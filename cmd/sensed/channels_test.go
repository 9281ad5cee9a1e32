package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sensed/api"
)

func TestChannelsPrintsAList(t *testing.T) {
	t.Parallel()
	path := saveText(t, "a, b.csv", "frequency;label\n132,835;=1+1\n145,5;Ham\n0;None\n132,8333;Radar\n"+strings.Repeat("118,045;Typo\n", 100))
	cmd := sensedCommand(t, nil, "channels", path, "121.5,118.005", "--merged", "--format", "csv")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	const want = "channel,frequency_hz,label,width_hz,priority,continuous\n" +
		"118.005,118000000,,,false,false\n121.500,121500000,,,false,false\n132.835,132833333,'=1+1 / Radar,,false,false\n145.500,145500000,Ham,,false,false\n"
	if err != nil || string(out) != want {
		t.Errorf("got %v and:\n%s", err, out)
	}
	for _, note := range []string{`b.csv, line 6: "118.045"`, "not shown: 60\n", "no radio has their frequency: 1\n"} {
		if !strings.Contains(stderr.String(), note) {
			t.Errorf("%q is missing from:\n%s", note, &stderr)
		}
	}
	for want, args := range map[string][]string{
		"no such file": {"channels", "absent.csv"}, "--airport": {"demo", "--channels", path, "--airport", "KJFK"},
	} {
		if line := refusal(t, nil, args...); !strings.Contains(line, want) {
			t.Errorf("%q: got %q", args, line)
		}
	}
}

// reload saves a list and waits for the daemon to have logged once more what came of it.
func (d *process) reload(path, text, outcome string) {
	d.t.Helper()
	before := strings.Count(d.log(), outcome)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
	if err := d.cmd.Process.Signal(syscall.SIGHUP); err != nil {
		d.t.Fatal(err)
	}
	d.await(outcome, func() bool { return strings.Count(d.log(), outcome) > before })
}

const listsReloaded = `msg=reloaded simulated=true what="channel lists"`

func TestSIGHUPReloadsListsAndLosesNothing(t *testing.T) {
	t.Parallel()
	const scene = "center = '127M'\nrate = '250k'\n[[signal]]\nfrequency = '127.05M'\ncn0_dbhz = 55\nstart_s = 0.5\n" +
		"[[traffic]]\nchannels = [126958333]\ngap_s = 1.0\nmin_cn0_dbhz = 55.0\nmax_cn0_dbhz = 56.0\n"
	list := saveText(t, "list.csv", "127.050,Old\n127.025,Dropped\n")
	d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "scene.toml", scene), "--speed", "5", "--channels", list)
	channel := func(frequencyHz float64) api.Channel {
		var reply struct{ Channels []api.Channel }
		d.getJSON("/api/v1/channels", &reply)
		return reply.Channels[slices.IndexFunc(reply.Channels, func(c api.Channel) bool { return c.FrequencyHz == frequencyHz })]
	}
	var before api.Channel
	d.await("a call", func() bool { before = channel(127.05e6); return before.BusyS > 2 })

	d.reload(list, "127.055,New\n126.950,Wide,25\n", listsReloaded)
	after := channel(127.05e6)
	if before.Label != "Old" || after.Label != "New" || after.Channel != "127.055" || after.State != "busy" || after.BusyS < before.BusyS {
		t.Errorf("%+v became %+v", before, after)
	}
	if dropped, names := channel(127.025e6), d.status().Settings.Channels; dropped.Listed || !slices.Equal(names, []string{"126.950", "127.055"}) {
		t.Errorf("the old list lingers: %+v, %q", dropped, names)
	}
	stream := d.stream()
	if call := stream.next("start"); call.Channel != "126.950" || call.Label != "Wide" {
		t.Errorf("the next call is %+v", call.Transmission)
	}

	d.reload(list, "127.045,Typo\n", "the old settings stay in force")
	if kept := channel(127.05e6); kept.Label != "New" || kept.Transmissions != 1 || kept.State != "busy" {
		t.Errorf("after two reloads: %+v", kept)
	}
	if d.scrape("sensed_channel_info", `channel="127.055"`, `label="New"`) != 1 {
		t.Error("the metrics lack the label")
	}
	if r := d.status().Radios[0]; r.Gaps > 0 || r.DroppedSamples > 0 {
		t.Errorf("samples were lost: %+v", r)
	}
	d.stop()
}

// The list is a pipe, so the daemon is still reading its settings when the signal comes.
func TestAnEarlySIGHUPWaitsForTheStart(t *testing.T) {
	t.Parallel()
	list := filepath.Join(t.TempDir(), "list.csv")
	if err := syscall.Mkfifo(list, 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := sensedCommand(t, nil, "demo", "--channels", list, "--listen", "127.0.0.1:0")
	d := launchDaemon(t, cmd)
	var pipe *os.File
	d.await("the list to be opened", func() bool {
		pipe, _ = os.OpenFile(list, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return pipe != nil
	})
	err := errors.Join(cmd.Process.Signal(syscall.SIGHUP), os.Remove(list), os.WriteFile(list, []byte("127.050\n"), 0o600))
	if _, writeErr := pipe.WriteString("127.025\n"); errors.Join(err, writeErr, pipe.Close()) != nil {
		t.Fatal(err, writeErr)
	}
	d.await("the reload", func() bool { return strings.Contains(d.log(), listsReloaded) })
	d.stop()
}

func TestListedPriorityReachesTheScheduler(t *testing.T) {
	t.Parallel()
	const scene = "center = '127M'\nrate = '250k'\n"
	list := saveText(t, "list.csv", "127.050,Tower,,yes\n")
	d := startDaemon(t, nil, "run", "--radio", "sim:"+saveText(t, "scene.toml", scene), "--range", "127M-128M", "--speed", "max",
		"--scheduler", "round-robin", "--channels", list)
	// Each is observed about twice as long as the other while it has priority.
	for _, names := range [][2]string{{"127.050", "127.950"}, {"127.950", "127.050"}} {
		observedS := func(i int) float64 {
			var reply struct{ Channels []api.Channel }
			d.getJSON("/api/v1/channels", &reply)
			return reply.Channels[slices.IndexFunc(reply.Channels, func(c api.Channel) bool { return c.Channel == names[i] })].ObservedS
		}
		otherS, favouredS := observedS(1), observedS(0)
		d.await("several passes", func() bool { return observedS(1) > otherS+8 })
		otherS = observedS(1) - otherS
		if favouredS = observedS(0) - favouredS; favouredS < 1.3*otherS {
			t.Errorf("%s has priority and was observed for %.1f s, against %.1f s", names[0], favouredS, otherS)
		}
		d.reload(list, names[1]+",Tower,,yes\n", listsReloaded)
	}
}
