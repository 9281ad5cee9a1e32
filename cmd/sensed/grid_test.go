package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"sensed/api"
	"sensed/internal/export"
)

// pmrScene has PMR446's first channel on the air throughout, and calls on its third. tuning is a centre or a range.
func pmrScene(t *testing.T, tuning string) string {
	return saveText(t, "pmr.toml", tuning+"\nrate = '250k'\n[[signal]]\nfrequency = '446.00625M'\ncn0_dbhz = 58\nstart_s = 0.5\n"+
		"[[traffic]]\nchannels = ['446.03125M']\ngap_s = 1.0\nfirst_s = 1.0\nmin_cn0_dbhz = 58.0\nmax_cn0_dbhz = 59.0\n")
}

func (d *process) awaitCalls(name string) {
	d.t.Helper()
	d.await("a call on "+name, func() bool {
		return slices.ContainsFunc(d.channels(), func(c api.Channel) bool { return c.Channel == name && c.Transmissions > 0 && c.BusyS > 0 })
	})
}

func mustOutput(t *testing.T, args ...string) string {
	t.Helper()
	out, err := sensedCommand(t, nil, args...).Output()
	if err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	return string(out)
}

func TestAListMovesTheChannelsOfARunningStation(t *testing.T) {
	t.Parallel()
	for name, tuning := range map[string]string{"parked": "center = '446.1M'", "hopping": "low = '445.9M'\nhigh = '446.3M'"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			list, dir := saveText(t, "list.csv", "121.5,Guard\n145.5,Elsewhere\n"), t.TempDir()
			d := startDaemon(t, nil, "run", "--radio", "sim:"+pmrScene(t, tuning), "--speed", "10", "--channels", list, "--data-dir", dir, "--clips", "446.03125M")
			d.awaitCalls("446.025")
			d.reload(list, "446.00625,PMR 1,12.5\n446.01875,,12.5\n446031.25 kHz,PMR 3,12.5,yes\n145.5,Elsewhere\n", listsReloaded)
			d.awaitCalls("446.03125")
			if slices.ContainsFunc(d.channels(), func(c api.Channel) bool { return c.Channel == "446.025" || c.Channel == "145.500" }) {
				t.Error("a displaced or a distant channel is served")
			}
			if listed := d.status().Settings.Channels; !slices.Equal(listed, []string{"446.00625", "446.01875", "446.03125"}) {
				t.Errorf("the settings list %q", listed)
			}
			if d.scrape("sensed_channel_info", `channel="446.03125"`, `label="PMR 3"`) != 1 {
				t.Error("the metrics lack the channel")
			}
			for path, want := range map[string]string{
				"search?q=446031.25k": `"446.03125"`, "search?q=pmr+1": `"446.00625"`, "occupancy?channel=446.03125": `"label":"PMR 3"`,
				"transmissions?channel=446031250": `"446.03125"`, "clips?channel=446.03125": `"446.03125"`,
			} {
				d.await(path, func() bool {
					status, body := d.get("/api/v1/" + path)
					return status == http.StatusOK && strings.Contains(string(body), want)
				})
			}
			d.reload(list, "121.5,Guard\n", listsReloaded)
			d.awaitCalls("446.025")
			d.stop()

			report := mustOutput(t, "report", "--data-dir", dir, "--active", "--format", "csv")
			if !strings.Contains(report, "446.025,") || !strings.Contains(report, "446.03125,") {
				t.Errorf("the report lacks one of the two plans:\n%s", report)
			}
		})
	}
}

func TestAGridsChannelsAreStoredAndExported(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	recording := filepath.Join(dir, "pmr")
	mustOutput(t, "simulate", pmrScene(t, "center = '446.1M'\nduration_s = 6"), recording)
	calls := mustOutput(t, "analyze", recording+".sigmf-meta", "--spacing", "12.5k", "--origin", "446.00625", "--data-dir", dir, "--format", "csv")
	if !strings.Contains(calls, "446.00625,") || !strings.Contains(calls, "446.03125,") {
		t.Fatalf("got:\n%s", calls)
	}
	for _, format := range export.Formats() {
		file := saveText(t, format.FileName(false), mustOutput(t, "channels", "--data-dir", dir, "--export", format.Name))
		loaded := mustOutput(t, "channels", file, "--merged", "--format", "csv")
		if rows := strings.Split(loaded, "\n"); len(rows) != 4 || !strings.HasPrefix(rows[1], "446.00625,446006250,,") || !strings.HasPrefix(rows[2], "446.03125,446031250,,") {
			t.Errorf("%s loads back as:\n%s", format.Name, loaded)
		}
	}
	for _, args := range [][]string{{"--origin", "6.25"}, {"--channels", "1090"}, {"--channels", "446,00625"}} {
		if line := refusal(t, nil, append([]string{"analyze", recording + ".sigmf-meta"}, args...)...); !strings.Contains(line, "could be") {
			t.Errorf("%q: got %q", args, line)
		}
	}
}

func TestANarrowRecordingIsCentredOnAChannel(t *testing.T) {
	t.Parallel()
	recording := filepath.Join(t.TempDir(), "narrow")
	const scene = "center = '460.1375M'\nrate = '96k'\nduration_s = 3\n[[signal]]\nfrequency = '460.1625M'\ncn0_dbhz = 58\nstart_s = 0.5\nduration_s = 2\n"
	mustOutput(t, "simulate", saveText(t, "scene.toml", scene), recording)
	for want, flags := range map[string][]string{"460.1625": nil, "460.165": {"--origin", "460.165M"}, "460.160": {"--spacing", "10k", "--origin", "0"}} {
		if calls := mustOutput(t, append([]string{"analyze", recording + ".sigmf-meta"}, flags...)...); !strings.Contains(calls, fmt.Sprintf("\n%s ", want)) {
			t.Errorf("%q gives:\n%s", flags, calls)
		}
	}
}

func TestAHubFusesAnotherBand(t *testing.T) {
	t.Parallel()
	addr, grid := spareAddr(t), []string{"--spacing", "12.5k", "--origin", "446.00625M"}
	hub := startDaemon(t, nil, append([]string{"hub", "--rehearsal", "--nats-listen", addr, "--range", "446M-446.2M", "--channels", "446.03125"}, grid...)...)
	station := []string{"run", "--radio", "sim:" + pmrScene(t, "center = '446.1M'"), "--no-history", "--hub", addr, "--station"}
	startDaemon(t, nil, slices.Concat(station, []string{"north"}, grid)...)
	hub.awaitCalls("446.00625")
	hub.awaitCalls("446.03125")
	if channels := hub.channels(); len(channels) != 16 || strings.Contains(hub.log(), "the hub lacks") {
		t.Errorf("the hub has %d channels, and logged:\n%s", len(channels), hub.log())
	}
	startDaemon(t, nil, append(station, "south")...)
	hub.await("a warning of another grid", func() bool { return strings.Contains(hub.log(), "station=south channel=446.0") })
}

func TestPageShowsAnotherBand(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	d := startDaemon(t, nil, "run", "--radio", "sim:"+pmrScene(t, "center = '446.1M'"), "--speed", "4", "--spacing", "12.5k", "--origin", "446.00625",
		"--channels", saveText(t, "list.csv", "446.00625,PMR 1\n"))
	b.do(chromedp.Navigate(d.url))
	b.sees("#on-air li", "446.00625PMR 1")
	b.sees("#recent tr", "446.03125")
	b.visit("channel=446.00625")
	b.sees("dialog", "446.00625 MHz")
	b.visit("view=history&channel=446.03125")
	b.sees("tr", "446.03125")
	b.expectClean(false)
}
