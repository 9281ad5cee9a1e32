package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sensed/api"
	"sensed/detect/event"
)

func (d *process) channel(name string) api.Channel {
	channels := d.channels()
	return channels[slices.IndexFunc(channels, func(c api.Channel) bool { return c.Channel == name })]
}

func TestAHubReloadsAndStopsUnderSystemd(t *testing.T) {
	t.Parallel()
	dir, addr, systemd := t.TempDir(), spareAddr(t), newNotifySocket(t)
	list, settings := filepath.Join(dir, "list.csv"), filepath.Join(dir, "hub.toml")
	save := func(path, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	save(list, "channel,label\n127.025,Tower\n")
	save(settings, "rule = 'soft'\n")
	args := []string{"hub", "--rehearsal", "--nats-listen", addr, "--data-dir", dir, "--channels", list, "--config", settings}
	hub := startDaemon(t, []string{"NOTIFY_SOCKET=" + systemd.path, "WATCHDOG_USEC=400000"}, args...)
	systemd.expect("READY=1")
	systemd.expect("WATCHDOG=1")
	systemd.conn.Close()
	hangUp := func(what string, done func() bool) {
		if err := hub.cmd.Process.Signal(syscall.SIGHUP); err != nil {
			t.Fatal(err)
		}
		hub.await(what, done)
	}
	save(list, "channel,label\n127.025,Ground\n")
	hangUp("a label before any station has come", func() bool { return hub.channel("127.025").Label == "Ground" })

	startDaemon(t, nil, "run", "--radio", sceneRadio(t, voices(25, 75)), "--no-history", "--hub", addr, "--station", "north")
	unlisted := func() bool {
		var reply struct{ Alerts []event.Alert }
		hub.getJSON("/api/v1/alerts?active=true&kind=unlisted_transmitter", &reply)
		return len(reply.Alerts) > 0
	}
	hub.await("an alert", func() bool { return unlisted() && hub.channel("127.025").State == "busy" })
	save(list, "channel,label\n127.025,ATIS\n")
	save(settings, "rule = 'or'\nalerts_off = ['unlisted_transmitter']\n")
	hangUp("the new settings", func() bool {
		return hub.channel("127.025").Label == "ATIS" && !unlisted() && strings.Contains(hub.log(), "need a restart\" simulated=true settings=rule\n")
	})
	if _, body := hub.get("/metrics"); !strings.Contains(string(body), `sensed_hub_dropped_hints_total{simulated="true"} 0`) {
		t.Error("dropped hints are not published")
	}

	stream := hub.stream()
	hub.stop()
	if end := stream.next("end"); !end.Cut {
		t.Errorf("a client was told %+v", end)
	}
	hub = startDaemon(t, nil, args...)
	cut := hub.endedCalls()
	if len(cut) != 2 || !cut[0].Cut || !cut[1].Cut {
		t.Fatalf("the history holds %+v", cut)
	}
	var rest []api.Transmission
	hub.await("the rest of both calls", func() bool {
		stream := hub.stream()
		defer stream.conn.Close()
		rest = stream.snapshot.OnAir
		return len(rest) == 2
	})
	for _, c := range rest {
		if !slices.ContainsFunc(cut, func(was api.Transmission) bool {
			return was.UID == c.UID && was.Start.Sub(c.Start).Abs() < 100*time.Millisecond
		}) {
			t.Errorf("%+v is none of %+v", c, cut)
		}
	}
}

func TestAHoppingStationReportsToAHub(t *testing.T) {
	t.Parallel()
	addr, scene := spareAddr(t), filepath.Join(t.TempDir(), "hopping.toml")
	if err := os.WriteFile(scene, []byte(`rate = "250k"
low = "126.7M"
high = "127.2M"
signal = [{ frequency = "126.75M", cn0_dbhz = 55 }, { frequency = "127.15M", start_s = 0.5, duration_s = 1.7, cn0_dbhz = 55 }]
`), 0o600); err != nil {
		t.Fatal(err)
	}
	hub := startDaemon(t, nil, "hub", "--nats-listen", addr, "--rehearsal")
	station := startDaemon(t, nil, "run", "--radio", "sim:"+scene, "--settle", "100ms", "--no-history", "--hub", addr, "--station", "north")
	hub.await("all hops to be covered", func() bool {
		coverage := hub.status().Coverage
		return len(coverage) == 1 && coverage[0].HighHz-coverage[0].LowHz > 480e3
	})
	hub.await("the call", func() bool { return len(hub.endedCalls()) > 0 })
	if own, fused := station.endedCalls(), hub.endedCalls(); len(own) != 1 || len(fused) != 1 || math.Abs(own[0].DurationS-fused[0].DurationS) > 0.01 {
		t.Errorf("the station heard %+v, and the hub has %+v", own, fused)
	}
	hub.await("the station's own totals", func() bool {
		return !slices.ContainsFunc([]string{"126.750", "127.150"}, func(name string) bool {
			here, there := station.channel(name), hub.channel(name)
			return here.Transmissions != there.Transmissions || math.Abs(here.ObservedS-there.ObservedS) > 0.1 || math.Abs(here.BusyS-there.BusyS) > 0.15
		})
	})
}
