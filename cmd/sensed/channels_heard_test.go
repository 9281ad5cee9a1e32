package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/internal/export"
	"sensed/internal/store/report"
)

func printedChannels(t *testing.T, args ...string) string {
	t.Helper()
	out, err := sensedCommand(t, nil, append([]string{"channels"}, args...)...).Output()
	if err != nil {
		t.Fatalf("%q: %v", args, err)
	}
	return string(out)
}

func TestChannelsHeardAreRankedAndExportedWhileTheDaemonRuns(t *testing.T) {
	t.Parallel()
	scene := weekSpan + "seed = 1701\nduration_s = 14\n[[interferer]]\nkind = \"digital\"\nfrequency = \"127.38M\"\nwidth_hz = 30000\ncn0_dbhz = 70\nstart_s = 2\nduration_s = 8\n"
	for _, call := range [][3]float64{{127.15e6, 1, 2}, {127.15e6, 5, 2}, {127.15e6, 9, 3}, {127208333, 3, 3}} {
		scene += fmt.Sprintf("[[signal]]\nfrequency = %.0f\ncn0_dbhz = 58\nstart_s = %g\nduration_s = %g\n", call[0], call[1], call[2])
	}
	dir, start := t.TempDir(), time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	d := startDaemon(t, nil, "run", "--radio", "file:"+recordAt(t, scene, start), "--speed", "max", "--data-dir", dir,
		"--channels", saveText(t, "list.csv", "127.155,\"=A;\"\"B\"\"\",,yes\n127.100,Silent\n"))
	d.await("the end of the recording", func() bool { return d.status().Radios[0].State == event.RadioEnded })

	var reply struct{ Channels []report.Discovery }
	if d.getJSON("/api/v1/discoveries", &reply); len(reply.Channels) != 2 {
		t.Fatalf("got %+v", reply)
	}
	const slack = 300 * time.Millisecond
	if c := reply.Channels[0]; c.Channel != "127.155" || c.Kind != event.KindVoice || c.Calls != 3 || math.Abs(c.BusyS-7) > 0.5 || math.Abs(*c.CN0DBHz-58) > 2 || !c.Listed || !c.Priority ||
		!c.Simulated || c.FirstHeard.Sub(start.Add(time.Second)).Abs() > slack || c.LastHeard.Sub(start.Add(12*time.Second)).Abs() > slack {
		t.Errorf("the busiest is %+v", c)
	}
	if c := reply.Channels[1]; c.Channel != "127.210" || c.Calls != 1 || c.Listed {
		t.Errorf("the next is %+v", c)
	}
	_, served := d.get("/api/v1/discoveries/export")
	d.await("the history to be written", func() bool {
		out, _ := sensedCommand(t, nil, "channels", "--data-dir", dir, "--format", "csv").Output()
		return string(out) == string(served)
	})
	for _, f := range export.Formats() {
		file := printedChannels(t, "--data-dir", dir, "--export", f.Name)
		if _, served := d.get("/api/v1/discoveries/export?format=" + f.Name); string(served) != file || !strings.Contains(file, "simulated") {
			t.Errorf("%s is printed as\n%s\nand served as\n%s", f.Name, file, served)
		}
		var loaded []string
		for line := range strings.Lines(printedChannels(t, saveText(t, "export", file), "--merged", "--format", "jsonl")) {
			var row struct{ Channel, Label string }
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			loaded = append(loaded, row.Channel+" "+row.Label)
		}
		if got := strings.Join(loaded, "|"); got != `127.155 =A;"B"|127.210 ` {
			t.Errorf("%s loads back as %q", f.Name, got)
		}
	}

	for query, want := range map[string]int{"format=xlsx": http.StatusUnprocessableEntity, "min_calls=4": http.StatusNotFound, "min_cn0_dbhz=NaN": http.StatusUnprocessableEntity} {
		if status, body := d.get("/api/v1/discoveries/export?" + query); status != want {
			t.Errorf("%s: got %d: %s", query, status, body)
		}
	}
	for want, args := range map[string][]string{
		"sdrsharp": {"--export", "xlsx"}, "nothing to export": {"--export", "chirp", "--kind", "elt"}, "one or the other": {"121.5"}, "--format": {"--export", "gqrx", "--format", "jsonl"},
	} {
		if line := refusal(t, nil, append([]string{"channels", "--data-dir", dir}, args...)...); !strings.Contains(line, want) {
			t.Errorf("%q: got %q", args, line)
		}
	}
	d.stop()
}

func TestAListIsExported(t *testing.T) {
	t.Parallel()
	if got := printedChannels(t, "132.835,132.8333", "--export", "SDR#"); strings.Count(got, "<Frequency>132833333<") != 1 {
		t.Errorf("got:\n%s", got)
	}
}

// testChannelsHeard is a part of TestPageFindsAWeekOfInterferenceAfterARestart.
func testChannelsHeard(p *pastPage) {
	var reply struct{ Channels []report.Discovery }
	if p.d.getJSON("/api/v1/discoveries", &reply); len(reply.Channels) != 3 {
		p.t.Fatalf("three channels had calls, but got %+v", reply)
	}
	p.open(p.wholeHash())
	p.lists("#discoveries tr[data-key]", keysOf(reply.Channels, func(c report.Discovery) string { return c.Channel }))
	p.sees("#discoveries header", "simulated")
	p.sees("#discoveries [data-key='127.350']", "127.350TowerVoice")
	p.press("#discoveries [data-key='127.150'] td", "Voice")
	p.sees("#totals header", "127.150Ground")
	link := evaluate[string](p.browser, `(a => a.pathname + a.search)(document.querySelector("#discoveries a[download][data-key=gqrx]"))`)
	if status, file := p.d.get(link); status != http.StatusOK || !strings.Contains(string(file), "127350000; Tower") || !strings.Contains(link, "since=") {
		p.t.Errorf("%s gives %d: %s", link, status, file)
	}
}
