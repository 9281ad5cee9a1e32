package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"sensed/detect/event"
	"sensed/internal/interference"
)

const (
	tower = "127.350"
	// eveningS is the length of each evening's recording, and emitterS that of the emitter's spell in it.
	eveningS, emitterS = 20, 6
	weekSpan           = "center = \"127.25M\"\nrate = \"400k\"\n"
)

// week is a simulated week of evenings in a data directory. It ended yesterday.
type week struct {
	dir, list string
	first     time.Time
}

// evening returns when a day's recording begins, and emitterAt when its emitter does.
func (w week) evening(day int) time.Time {
	return w.first.AddDate(0, 0, day).Add(time.Duration(18+day%3)*time.Hour + time.Duration(3+7*day)*time.Minute)
}

func (w week) emitterAt(day int) time.Time {
	return w.evening(day).Add(time.Duration(4+day) * time.Second)
}

func (w week) run(t *testing.T, radio string, more ...string) *process {
	return startDaemon(t, nil, append([]string{"run", "--radio", radio, "--channels", w.list, "--clips", "alerts", "--data-dir", w.dir}, more...)...)
}

// playWeek plays each evening through a daemon of its own. The calls are the same with the emitter and without.
func playWeek(t *testing.T, emitter bool) week {
	w := week{t.TempDir(), saveText(t, "list.csv", "frequency,label\n127.350,Tower\n127.150,Ground\n127.200,Apron\n"), time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -7)}
	for day := range 7 {
		scene := weekSpan + fmt.Sprintf("seed = %d\nduration_s = %d\n", 7100+day, eveningS) +
			"[[traffic]]\nchannels = [\"127.35M\", \"127.15M\", \"127.2M\"]\ngap_s = 2\nmin_cn0_dbhz = 48\nmax_cn0_dbhz = 66\n"
		if emitter {
			scene += fmt.Sprintf("[[interferer]]\nkind = \"digital\"\nfrequency = \"127.35M\"\nwidth_hz = 60000\ncn0_dbhz = %d\nstart_s = %g\nduration_s = %d\n",
				70+day*3%7, w.emitterAt(day).Sub(w.evening(day)).Seconds(), emitterS)
		}
		d := w.run(t, "file:"+recordAt(t, scene, w.evening(day)), "--speed", "max")
		d.await("the end of the recording", func() bool { return d.status().Radios[0].State == event.RadioEnded })
		d.stop()
	}
	return w
}

// recordAt simulates a scene as a SigMF recording that began at some time.
func recordAt(t *testing.T, scene string, start time.Time) string {
	path := filepath.Join(t.TempDir(), "evening.sigmf-meta")
	if out, err := sensedCommand(t, nil, "simulate", saveText(t, "evening.toml", scene), path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var meta map[string]any
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &meta)
	}
	if err == nil {
		meta["captures"].([]any)[0].(map[string]any)["core:datetime"] = start.Format(time.RFC3339)
		text, err = json.Marshal(meta)
	}
	if err == nil {
		err = os.WriteFile(path, text, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// pastPage is a browser on a daemon that was started after a week, and now hears a quiet band.
type pastPage struct {
	*browser
	week
	d *process
	// events and alerts are those of interference, newest first.
	events []event.InterferenceEvent
	alerts []event.Alert
	loads  int
}

func openWeek(t *testing.T, emitter bool) *pastPage {
	p := &pastPage{browser: openBrowser(t), week: playWeek(t, emitter)}
	p.d = p.run(t, "sim:"+saveText(t, "quiet.toml", weekSpan))
	p.d.getJSON("/api/v1/interference", &struct{ Events *[]event.InterferenceEvent }{&p.events})
	p.d.getJSON("/api/v1/alerts?kind=interference", &struct{ Alerts *[]event.Alert }{&p.alerts})
	return p
}

// open loads the page anew.
func (p *pastPage) open(hash string) {
	p.t.Helper()
	p.loads++
	p.do(chromedp.Navigate(fmt.Sprintf("%s/?%d#%s", p.d.url, p.loads, hash)))
}

func periodHash(since time.Time, length time.Duration) string {
	return "view=history&since=" + since.Format(time.RFC3339) + "&until=" + since.Add(length).Format(time.RFC3339)
}

func (w week) wholeHash() string { return periodHash(w.first, 7*24*time.Hour) }

// press clicks the first element that is shown with some text, once there is one.
func (b *browser) press(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q) && !e.click())`, selector, text))
}

func keysOf[T any](records []T, key func(T) string) string {
	var keys []string
	for _, r := range records {
		keys = append(keys, key(r))
	}
	return strings.Join(keys, " ")
}

const recordRows = "#records tr[data-key]"

func TestPageFindsAWeekOfInterferenceAfterARestart(t *testing.T) {
	t.Parallel()
	p := openWeek(t, true)
	if len(p.events) != 7 || len(p.alerts) != 7 {
		t.Fatalf("want 7 of each, got the events %+v and the alerts %+v", p.events, p.alerts)
	}
	for i, e := range p.events {
		if a := p.alerts[i]; e.Start.Sub(p.emitterAt(6-i)).Abs() > time.Second || !slices.Contains(e.Covered.Names(), tower) || a.CauseUID != e.UID || a.Channel != tower {
			t.Errorf("the emitter came up at %v, and gave %+v and %+v", p.emitterAt(6-i), e, a)
		}
	}
	var grouped struct{ Emitters []interference.Emitter }
	if p.d.getJSON("/api/v1/emitters", &grouped); len(grouped.Emitters) != 1 || grouped.Emitters[0].Count != 7 {
		t.Errorf("the emitters are %+v", grouped.Emitters)
	}

	// Every run gave its alert the same id. The station view lists them all, and the emitter apart from the receiver's faults.
	p.open("")
	for _, a := range p.alerts {
		p.sees(fmt.Sprintf("#alerts [data-key='%s']", a.UID), "Interference")
	}
	p.do(chromedp.ScrollIntoView(chromedp.CSS("#interference")))
	p.sees("#interference .emitter", "Wide signal at 127.3")
	p.await(`!document.getElementById("artefacts").textContent.includes("Interference")`)

	// From the station to a list of all seven.
	p.press("nav a", "History")
	p.press("#period button", "Month")
	p.press("#records header a", "Interference")
	p.lists(recordRows, keysOf(p.events, func(e event.InterferenceEvent) string { return e.UID }))
	p.sees("#emitters .emitter", "7 events")
	p.sees("#emitters .recurs", "18:00–21:00 UTC, every day")
	p.await(`document.querySelectorAll("#emitters .emitter").length === 1`)
	p.sees("#emitters .losses li", "127.350Tower")

	// From the third evening's alert to its event and its clip.
	alert, spell := p.alerts[4], p.events[4]
	p.press("#records header a", "Alerts")
	p.press(fmt.Sprintf("#records [data-key='%s'] td", alert.UID), "Interference")
	p.sees("#selection", alert.Message)
	p.press(fmt.Sprintf("#selection .card[data-key='%s']", spell.UID), "Wide signal")
	p.sees("#selection", "could have hidden a call")
	p.sees("#selection", "among them 127.350 Tower")
	p.sees("#period h2", spell.Start.Format("Mon 2 "))
	p.sees(fmt.Sprintf("#selection .card[data-key='%s']", alert.UID), "Interference alert")
	p.sees("#selection .entries li", "simulated")
	p.do(chromedp.SendKeys(chromedp.CSS("#selection audio"), " "))
	p.await(`document.querySelector("#selection audio").currentTime > 0`)
	p.expectClean(false)

	for _, sub := range []struct {
		name string
		test func(*pastPage)
	}{
		{"zooming", testZooming}, {"address", testAddress}, {"keyboard", testKeyboard}, {"paging", testPaging}, {"evidence", testEvidence},
		{"channels heard", testChannelsHeard}, {"hidden views", testHiddenViews}, {"late and partial replies", testLateAndPartialReplies}, {"phone", testPhone},
	} {
		t.Run(sub.name, func(t *testing.T) {
			p.browser.t, p.d.t = t, t
			sub.test(p)
			p.expectClean(false)
		})
	}
}

func TestPageFindsNoInterferenceInACleanWeek(t *testing.T) {
	t.Parallel()
	p := openWeek(t, false)
	if len(p.events)+len(p.alerts) > 0 {
		t.Errorf("a clean week gave the events %+v and the alerts %+v", p.events, p.alerts)
	}
	p.open(p.wholeHash() + "&list=interference")
	p.sees("#totals", "127.350Tower")
	p.sees("#records", "No interference events are on record in this period")
	p.sees("#emitters", "No interference is on record in this period")
	p.expectClean(false)
}
