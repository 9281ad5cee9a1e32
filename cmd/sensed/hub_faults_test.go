package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sensed/api"
)

var (
	cutOff     = flag.Duration("cut-off", 6*time.Second, "how long TestNoCallIsLostOrDoubled cuts a station off")
	stepClocks = flag.Bool("step-clocks", false, "run TestClockStepsLoseAndDoubleNoCall, which compiles the program anew")
)

func TestNoCallIsLostOrDoubled(t *testing.T) {
	t.Parallel()
	tr, addr := newTrial(t), spareAddr(t)
	hubArgs := []string{"hub", "--nats-listen", addr, "--data-dir", t.TempDir()}
	hub := startDaemon(t, nil, hubArgs...)
	var cut atomic.Bool
	steady := tr.start(`<b>"north" mast.*`, addr, "--position", "51.47,-0.45,25")
	remote := tr.start("remote", startProxy(t, addr, &cut))
	tr.start("fast", addr, "--clock-offset", "2")
	hub.await("three stations", func() bool { return len(hub.fleet().Stations) == 3 })
	steady.hearMore(3)

	cut.Store(true)
	until := time.Now().Add(*cutOff)
	steady.hearMore(1)
	// What the hub knew of the calls that the remote station also heard must outlast it.
	hub.kill()
	steady.hearMore(1)
	hub = startDaemon(t, nil, hubArgs...)
	time.Sleep(time.Until(until))
	if remote.scrape("sensed_uplink_spool_messages") == 0 || remote.scrape("sensed_uplink_up") != 0 {
		t.Error("the station was not cut off")
	}
	cut.Store(false)
	steady.hearMore(2)
	tr.check(hub)

	stations := hub.fleet().Stations
	if len(stations) != 3 || stations[0].Name != `<b>"north" mast.*` || stations[0].Position == nil || math.Abs(stations[0].Position.LatDeg-51.47) > 1e-5 ||
		math.Abs(stations[1].ClockOffsetS-2) > 0.5 || hub.scrape("sensed_hub_station_missed_messages_total") != 0 {
		t.Errorf("%+v", stations)
	}
}

func TestAnEmptySegmentCostsOnlyItsOwnReports(t *testing.T) {
	t.Parallel()
	dir, addr := t.TempDir(), spareAddr(t)
	var cut atomic.Bool
	hub := startDaemon(t, nil, "hub", "--nats-listen", addr, "--rehearsal")
	scene := "center = \"127M\"\nrate = \"250k\"\n"
	for i := range 40 {
		scene += fmt.Sprintf("[[signal]]\nfrequency = \"127.05M\"\nstart_s = %g\nduration_s = 0.6\ncn0_dbhz = 60\n", 1+1.5*float64(i))
	}
	args := []string{"run", "--radio", "sim:" + saveText(t, "scene.toml", scene), "--no-history", "--data-dir", dir, "--hub", startProxy(t, addr, &cut), "--station", "north"}
	station := startDaemon(t, nil, args...)
	hub.hearMore(1)
	cut.Store(true)
	// Each run of the station begins a segment. The second one's is emptied.
	var heard []api.Transmission
	for run := range 3 {
		if run > 0 {
			station = startDaemon(t, nil, args...)
		}
		station.hearMore(1)
		heard = station.endedCalls()
		station.stop()
	}
	if segments, _ := filepath.Glob(filepath.Join(dir, "spool", "*.spool")); len(segments) != 3 || os.Truncate(segments[1], 0) != nil {
		t.Fatalf("the spool has %v", segments)
	}
	startDaemon(t, nil, args...)
	cut.Store(false)
	hub.await("the call from after the hole", func() bool {
		return slices.ContainsFunc(hub.endedCalls(), func(c api.Transmission) bool { return c.Start.Sub(heard[0].Start).Abs() < 300*time.Millisecond })
	})
	hub.await("the lost reports to be counted", func() bool { return hub.scrape("sensed_hub_station_missed_messages_total") >= 4 })
	if refused := hub.scrape("sensed_hub_refused_messages_total", `reason="duplicate_name"`); refused != 0 {
		t.Errorf("%v messages were taken for another station's", refused)
	}
}

// buildWithSteppingClock builds the program with a time.Now that is as many seconds behind as the file in $CLOCK_STEP has bytes.
// A step then reaches everything in the process, NATS included, and leaves the machine's clock alone.
func buildWithSteppingClock(t *testing.T) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(strings.TrimSpace(string(root)), "src", "time")
	source, err := os.ReadFile(filepath.Join(dir, "time.go"))
	const read = "sec, nsec, mono := runtimeNow()"
	if !strings.Contains(string(source), read) {
		t.Fatalf("time.Now has changed: %v", err)
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {
		filepath.Join(dir, "time.go"): saveText(t, "time.go", strings.Replace(string(source), read, read+"; sec -= step.Load()", 1)),
		filepath.Join(dir, "step.go"): saveText(t, "step.go", `package time; import ("sync/atomic"; "syscall")
			var step atomic.Int64
			func readStep() { var s syscall.Stat_t; path, _ := syscall.Getenv("CLOCK_STEP"); syscall.Stat(path, &s); step.Store(s.Size) }
			func init() { readStep(); go func() { for { Sleep(Millisecond); readStep() } }() }`),
	}})
	path := filepath.Join(t.TempDir(), "sensed")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-overlay", saveText(t, "overlay.json", string(overlay)), "-o", path, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return path
}

func TestClockStepsLoseAndDoubleNoCall(t *testing.T) {
	if !*stepClocks {
		t.Skip("make faults runs it")
	}
	program := buildWithSteppingClock(t)
	withClock := func(clock string, args ...string) *process {
		cmd := sensedCommand(t, []string{"CLOCK_STEP=" + clock}, append(args, "--listen", "127.0.0.1:0")...)
		cmd.Path = program
		return launchDaemon(t, cmd).listening()
	}
	stepBack := func(clock string) {
		if err := os.Truncate(clock, 3600); err != nil {
			t.Fatal(err)
		}
	}
	hubClock, stationClock := saveText(t, "hub", ""), saveText(t, "station", "")
	tr, addr := newTrial(t), spareAddr(t)
	hubArgs := []string{"hub", "--nats-listen", addr, "--data-dir", t.TempDir()}
	hub := withClock(hubClock, hubArgs...)
	steady := tr.start("north", addr)
	tr.start("south", addr)
	tr.launch = func(args ...string) *process { return withClock(stationClock, args...) }
	tr.start("stepping", addr)
	steady.hearMore(3)

	stepBack(hubClock)
	steady.hearMore(4)
	tr.check(hub)
	if !strings.Contains(hub.log(), "this machine's clock disagrees") {
		t.Error("the hub does not say that its clock is wrong")
	}
	hub.kill()
	hub = withClock(hubClock, hubArgs...)
	steady.hearMore(2)
	if err := os.Truncate(hubClock, 0); err != nil {
		t.Fatal(err)
	}
	steady.hearMore(2)
	// The step comes 0.4 s into a call that all three hear.
	next := math.Ceil((time.Since(tr.zero).Seconds() - 2) / callEveryS)
	time.Sleep(time.Until(tr.zero.Add(time.Duration((2.4 + next*callEveryS) * 1e9))))
	stepBack(stationClock)
	steady.hearMore(4)
	tr.check(hub)
	if offsetS := hub.fleet().Stations[2].ClockOffsetS; math.Abs(offsetS+3600) > 0.5 {
		t.Errorf("the stepped station's clock is said to be out by %v s", offsetS)
	}
}
