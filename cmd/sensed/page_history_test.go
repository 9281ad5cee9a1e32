package main

import (
	"archive/zip"
	"context"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sensed/api"
	"sensed/detect/event"
)

// The tests that take a pastPage are parts of TestPageFindsAWeekOfInterferenceAfterARestart, whose week they share.

// frame is what the address says of the picture.
type frame struct {
	since           time.Time
	length          time.Duration
	lowMHz, highMHz float64
}

type point struct{ X, Y float64 }

const picture, timeline = "canvas.picture", "canvas.timeline"

// frame waits until the picture has all its replies.
func (b *browser) frame() (f frame) {
	b.t.Helper()
	b.await(`document.querySelector("canvas.picture[aria-busy=false]")?.checkVisibility()`)
	address, _ := url.ParseQuery(evaluate[string](b, "location.hash.slice(1)"))
	f.since, _ = time.Parse(time.RFC3339, address.Get("since"))
	until, _ := time.Parse(time.RFC3339, address.Get("until"))
	f.lowMHz, _ = strconv.ParseFloat(address.Get("low"), 64)
	f.highMHz, _ = strconv.ParseFloat(address.Get("high"), 64)
	f.length = until.Sub(f.since)
	return f
}

// moves does something, and checks the period that the address then has. The page rounds it, and a pointer goes by whole pixels.
func (b *browser) moves(what string, since time.Time, length time.Duration, steps ...chromedp.Action[chromedp.Void]) frame {
	b.t.Helper()
	before := evaluate[string](b, "location.hash")
	b.do(steps...)
	b.await(fmt.Sprintf("location.hash !== %q", before))
	f, slack := b.frame(), max(length/30, time.Second)
	if f.since.Sub(since).Abs() > slack || (f.length-length).Abs() > slack {
		b.t.Fatalf("%s: got %v from %v, want %v from %v", what, f.length, f.since, length, since)
	}
	return f
}

// at returns the point at some shares across and down the picture's plot, or another element.
func (b *browser) at(selector string, across, down float64) point {
	b.t.Helper()
	left, top, bottom := 0, 0, 0
	if selector == picture {
		left, top, bottom = 52, 22, 20
	}
	return evaluate[point](b, fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return {X: box.x + %[2]d + %[5]g * (box.width - %[2]d), Y: box.y + %[3]d + %[6]g * (box.height - %[3]d - %[4]d)};
	})(document.querySelector(%[1]q))`, selector, left, top, bottom, across, down))
}

// shows waits until the picture's red at some shares across and down it meets a condition.
func (b *browser) shows(across, down float64, condition string) {
	b.t.Helper()
	p := b.at(picture, across, down)
	b.await(fmt.Sprintf(`(c => c.getContext("2d").getImageData(%g - c.getBoundingClientRect().x, %g - c.getBoundingClientRect().y, 1, 1).data[0])(document.querySelector(%q)) %s`, p.X, p.Y, picture, condition))
}

func drag(from, to point) []chromedp.Action[chromedp.Void] {
	return []chromedp.Action[chromedp.Void]{
		chromedp.MouseEvent("mousePressed", from.X, from.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
		chromedp.MouseEvent("mouseMoved", to.X, to.Y, chromedp.ButtonLeft),
		chromedp.MouseEvent("mouseReleased", to.X, to.Y, chromedp.ButtonLeft, chromedp.ClickCount(1)),
	}
}

// swipe moves each finger from its first point to its second.
func swipe(fingers ...[2]point) chromedp.Action[chromedp.Void] {
	return chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		const steps = 4
		for step := range steps + 2 {
			touch := input.DispatchTouchEventParams{Type: "touchMove", TouchPoints: []*input.TouchPoint{}}
			for i, f := range fingers {
				share := float64(step) / steps
				touch.TouchPoints = append(touch.TouchPoints, &input.TouchPoint{X: f[0].X + share*(f[1].X-f[0].X), Y: f[0].Y + share*(f[1].Y-f[0].Y), ID: new(float64(i))})
			}
			if step == 0 {
				touch.Type = "touchStart"
			} else if step > steps {
				touch.Type, touch.TouchPoints = "touchEnd", touch.TouchPoints[:0]
			}
			if _, err := chromedp.Call(ctx, input.DispatchTouchEvent, touch); err != nil {
				return err
			}
		}
		return nil
	})
}

func clickOn(name string) chromedp.Action[chromedp.Void] {
	return chromedp.Click(chromedp.CSS(fmt.Sprintf("[aria-label=%q]", name)))
}

// back is the browser's button. chromedp's would wait for a page to load.
func (b *browser) back() { evaluate[bool](b, "(history.back(), true)") }

// choose sets a control as its picker would.
func (b *browser) choose(name, value string) {
	b.t.Helper()
	evaluate[bool](b, fmt.Sprintf(`Object.assign(document.querySelector("[aria-label='%s']"), {value: %q}).dispatchEvent(new Event("change"))`, name, value))
}

// firstEvening is 40 s of which the first half was recorded, over 200 kHz about the tower. The emitter is on from a tenth to a quarter of it.
func (w week) firstEvening() string {
	return periodHash(w.evening(0), 2*eveningS*time.Second) + "&low=127.25&high=127.45"
}

func testZooming(p *pastPage) {
	const day = 24 * time.Hour
	spell := p.events[3]
	p.open(periodHash(p.first.AddDate(0, 0, -22), 30*day))
	p.press("#records header a", "Interference")
	p.press(fmt.Sprintf("#records [data-key='%s'] a", spell.UID), "")
	p.sees("#selection h2", "Wide signal")
	p.sees("#picture .note", " h by ")
	p.moves("a day", spell.Start.Truncate(day), day, clickOn("Show one day"))
	p.moves("an hour", spell.Start.Add(-30*time.Minute), time.Hour, clickOn("Show one hour"))
	p.moves("a minute", spell.Start.Add(time.Duration((spell.DurationS/2-30)*float64(time.Second))), time.Minute, clickOn("Show one minute"))
	p.sees("#picture .note", "mean of what was observed in 1.0 s by 1.7 kHz")

	// The emitter is bright, the noise dark, and the time after the recording blank.
	p.visit(p.firstEvening())
	p.frame()
	p.shows(0.175, 0.42, "> 150")
	p.shows(0.175, 0.8, "< 40")
	p.shows(0.75, 0.8, "> 200")
	pick := p.at(picture, 0.175, 0.4)
	p.do(chromedp.MouseClickXY(pick.X, pick.Y))
	p.sees(fmt.Sprintf("#selection [data-key='%s']", p.events[6].UID), "far wider")
	f := p.moves("a box", p.evening(0).Add(4*time.Second), 20*time.Second, drag(p.at(picture, 0.1, 0.25), p.at(picture, 0.6, 0.75))...)
	if math.Abs(f.lowMHz-127.3) > 0.002 || math.Abs(f.highMHz-127.4) > 0.002 {
		p.t.Errorf("the middle half of 127.25 to 127.45 MHz became %v to %v", f.lowMHz, f.highMHz)
	}

	// A day's timeline is two weeks that end tonight, and a drag along it picks any part of them.
	p.choose("Date", p.evening(4).Format(time.DateOnly))
	p.sees("#period h2", p.evening(4).Format("Mon 2 "))
	if f := p.frame(); !f.since.Equal(p.first.AddDate(0, 0, 4)) || f.length != day {
		p.t.Errorf("a date gave %+v", f)
	}
	p.moves("the timeline", p.first.AddDate(0, 0, -3), 7*day, drag(p.at(timeline, 3.0/14, 0.5), p.at(timeline, 10.0/14, 0.5))...)
}

func testAddress(p *pastPage) {
	p.open(p.wholeHash())
	p.frame()
	p.do(chromedp.SendKeys(chromedp.CSS("#channel-filter"), "tower"+kb.Enter))
	p.sees("#totals header", "127.350Tower")
	p.choose("Kind of call", "voice")
	p.choose("Blocked calls", "false")
	p.sees("#picture .legend", "unblocked voice calls")
	p.press("#picture a", "Peak")
	p.do(clickOn("Zoom in in frequency"))
	p.await(`location.hash.includes("low=127.3&high=127.4")`)
	var want struct{ Transmissions []api.Transmission }
	p.d.getJSON("/api/v1/transmissions?limit=25&kind=voice&blocked=false&channel="+tower, &want)
	rows := keysOf(want.Transmissions, func(c api.Transmission) string { return c.UID })
	p.lists(recordRows, rows)
	p.press(recordRows+" a", "")
	p.sees("#selection", "It carried speech.")

	p.open(evaluate[string](p.browser, "location.hash.slice(1)"))
	p.lists(recordRows, rows)
	p.sees(fmt.Sprintf("#selection [data-key='%s']", want.Transmissions[0].UID), "above the noise in its channel")
	p.sees("#picture .note", "peak of what was observed")
	p.await(`[...document.querySelectorAll("#channel-filter, #records select")].map(e => e.value).join() === "127.350,voice,false"`)
	p.choose("Blocked calls", "true")
	p.sees("#records", "No blocked voice calls are on record for 127.350")
	p.back()
	p.lists(recordRows, rows)

	// The view fills in a period that is left out, and Back must still leave it.
	p.open("channel=127.350&estimator=burg")
	p.sees("#channel-spectrum", "by burg")
	p.choose("Estimator", "multitaper")
	p.sees("#channel-spectrum", "by multitaper")
	p.visit("view=history")
	p.await(`location.hash.includes("since=") && !document.querySelector("dialog").open`)
	p.back()
	p.await(`location.hash === "#channel=127.350&estimator=multitaper"`)
	p.sees("#channel-spectrum", "by multitaper")

	for hash, message := range map[string]string{
		periodHash(p.first, -time.Hour): "ends before it begins", periodHash(p.first, 0): "is empty", "view=history&since=<b>Tuesday": "“<b>Tuesday” is not a time",
	} {
		p.visit(hash)
		p.sees("#period-problem", message)
		p.await(`!document.getElementById("records").checkVisibility()`)
	}
	p.visit(periodHash(p.first, time.Hour))
	p.sees("#picture", "Nothing was observed in this period")
}

func testKeyboard(p *pastPage) {
	p.open(p.firstEvening())
	start := p.frame().since
	p.do(chromedp.Focus(chromedp.CSS(picture)))
	p.moves("plus", start.Add(10*time.Second), 20*time.Second, chromedp.KeyEvent("+"))
	p.moves("left", start.Add(5*time.Second), 20*time.Second, chromedp.KeyEvent(kb.ArrowLeft))
	p.moves("minus", start.Add(-5*time.Second), 40*time.Second, chromedp.KeyEvent("-"))
	p.do(chromedp.KeyEvent("]" + kb.ArrowDown))
	p.await(`location.hash.includes("low=127.275&high=127.375")`)
	p.do(chromedp.KeyEvent("0"))
	p.await(`!location.hash.includes("low=")`)

	// With no call of this kind, the marks are the event and then its alert.
	p.visit(p.firstEvening() + "&kind=vdl2&channel=" + tower)
	p.sees("#records", "No VDL2 calls")
	p.frame()
	p.shows(0.175, 0.42, "> 150")
	p.do(chromedp.KeyEvent("n"))
	p.sees("#selection h2", "Wide signal")
	p.do(chromedp.KeyEvent("n"))
	p.sees("#selection h2", "Interference alert")
	p.do(chromedp.KeyEvent(kb.Escape))
	p.await(`document.getElementById("selection").hidden && document.activeElement.matches("canvas.picture")`)
	p.moves("the timeline", start.Add(40*time.Second), 40*time.Second, chromedp.Focus(chromedp.CSS(timeline)), chromedp.KeyEvent(kb.PageDown))

	// The focus goes from a row to what it opens, and comes back.
	p.visit(p.firstEvening())
	p.sees(recordRows, "Voice")
	p.do(chromedp.Focus(chromedp.CSS(recordRows+" a")), chromedp.KeyEvent(kb.Enter))
	p.await(`document.activeElement.id === "selection"`)
	p.do(chromedp.KeyEvent(kb.Escape))
	p.await(`document.activeElement.matches("#records td a")`)
}

func testPaging(p *pastPage) {
	var all struct{ Transmissions []api.Transmission }
	p.d.getJSON("/api/v1/transmissions?limit=1000", &all)
	var pages []string
	for page := range slices.Chunk(all.Transmissions, 25) {
		pages = append(pages, keysOf(page, func(c api.Transmission) string { return c.UID }))
	}
	if len(pages) < 3 {
		p.t.Fatalf("the week has only %d calls", len(all.Transmissions))
	}
	p.open(p.wholeHash())
	for _, page := range pages[:len(pages)-1] {
		p.lists(recordRows, page)
		p.sees(".pager", "There are older ones")
		p.press(".pager a", "Older")
	}
	p.lists(recordRows, pages[len(pages)-1])
	p.sees(".pager [aria-disabled]", "Older")
	p.press(".pager a", "Newer")
	p.lists(recordRows, pages[len(pages)-2])
	p.open(evaluate[string](p.browser, "location.hash.slice(1)"))
	p.lists(recordRows, pages[len(pages)-2])
	p.press(".pager a", "Newest")
	p.lists(recordRows, pages[0])
}

func testEvidence(p *pastPage) {
	dir := p.t.TempDir()
	p.do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir})
		return err
	}))
	p.open(p.wholeHash() + "&channel=" + tower)
	p.press("#totals button", "Download evidence")
	var saved []string
	p.d.await("the download", func() bool { saved, _ = filepath.Glob(filepath.Join(dir, "*127.350*.zip")); return len(saved) == 1 })
	bundle, err := zip.OpenReader(saved[0])
	if err != nil {
		p.t.Fatal(err)
	}
	defer bundle.Close()
	if clips := slices.DeleteFunc(slices.Clone(bundle.File), func(f *zip.File) bool { return !strings.HasSuffix(f.Name, ".wav") }); len(clips) < 7 {
		p.t.Errorf("the week's evidence has %d clips", len(clips))
	}
}

func testHiddenViews(p *pastPage) {
	p.open("")
	p.await(`document.getElementById("advice").getBoundingClientRect().top > innerHeight && document.querySelectorAll("nav a").length === 2`)
	p.d.await("the station view to ask for spectra", func() bool { return p.d.scrape("sensed_spectrum_clients") == 1 })
	p.press("nav a", "History")
	p.frame()
	p.d.await("it to stop", func() bool { return p.d.scrape("sensed_spectrum_clients") == 0 })
	left := evaluate[string](p.browser, "location.hash")
	p.press("nav a", "Station")
	p.sees("#band", "idle")
	p.press("nav a", "History")
	p.await(fmt.Sprintf("location.hash === %q", left))
}

// testLateAndPartialReplies stands between the page and the daemon. It holds back the first evening, and makes long lists end early.
func testLateAndPartialReplies(p *pastPage) {
	daemon, held, release, answered := p.d.proxy(), make(chan struct{}), make(chan struct{}), make(chan struct{})
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if q := r.URL.Query(); q.Get("limit") == "25" && q.Get("since") == p.evening(0).Format(time.RFC3339) {
			close(held)
			<-release
			defer close(answered)
		}
		r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "limit=1000", "limit=5", 1)
		daemon.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	defer p.open("")

	p.do(chromedp.Navigate(proxy.URL + "/#" + p.firstEvening()))
	select {
	case <-held:
	case <-time.After(patience):
		p.t.Fatal("the page did not ask for the first evening's calls")
	}
	p.visit(periodHash(p.evening(1), time.Minute))
	func() {
		defer close(release)
		p.sees("#records .day", p.evening(1).Format("Mon 2 "))
	}()
	<-answered
	p.frame()
	p.sees("#records .day", p.evening(1).Format("Mon 2 "))

	p.visit(p.wholeHash())
	p.sees("#omissions", "bars above each channel show how busy it was")
	p.sees("#omissions", "interference events are drawn, back to "+p.events[4].Start.Format("2 "))
	p.choose("Kind of call", "voice")
	p.sees("#omissions", "calls are drawn, back to "+p.evening(6).Format("2 "))
}

func testPhone(p *pastPage) {
	p.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.open(p.firstEvening())
	start := p.frame().since
	p.sees(recordRows, "Voice")
	p.sees("#emitters .losses", "Tower")
	p.sees("#discoveries", "Tower")
	if small := evaluate[[]string](p.browser, `[...document.querySelectorAll("nav a, #history :is(button, select, summary, .button, .segments a, .check, .shares a, tr[data-key])")]
		.filter(e => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 38).map(e => e.outerHTML)`); len(small) > 0 {
		p.t.Errorf("too small for a finger: %q", small)
	}
	p.await(`innerWidth === 360 && document.documentElement.scrollWidth <= 360 && [...document.querySelectorAll(".rows")].every(e => e.scrollWidth <= e.clientWidth)`)

	finger := func(fromAcross, fromDown, toAcross, toDown float64) [2]point {
		return [2]point{p.at(picture, fromAcross, fromDown), p.at(picture, toAcross, toDown)}
	}
	p.moves("a drag", start.Add(-10*time.Second), 40*time.Second, swipe(finger(0.25, 0.5, 0.5, 0.5)))
	p.moves("a pinch", start, 20*time.Second, swipe(finger(0.3, 0.5, 0.1, 0.5), finger(0.7, 0.5, 0.9, 0.5)))
	f := p.moves("an upright pinch", start, 20*time.Second, swipe(finger(0.5, 0.3, 0.5, 0.1), finger(0.5, 0.7, 0.5, 0.9)))
	if math.Abs(f.highMHz-f.lowMHz-0.1) > 0.005 {
		p.t.Errorf("fingers that doubled their distance made 200 kHz into %v to %v MHz", f.lowMHz, f.highMHz)
	}
	tap := p.at(picture, 0.35, 0.3)
	p.do(chromedp.TapXY(tap.X, tap.Y))
	p.sees("#selection h2", "Wide signal")
	p.await(`(box => box.bottom === innerHeight && box.top > document.querySelector(".masthead").offsetHeight)(document.getElementById("selection").getBoundingClientRect())`)
	p.do(chromedp.Click(chromedp.CSS("#selection [aria-label=Close]")))
	p.await(`document.getElementById("selection").hidden`)

	// The timeline is an hour long here.
	p.do(swipe([2]point{p.at(timeline, 0.1, 0.5), p.at(timeline, 0.2, 0.5)}))
	p.await(`!location.hash.includes("since=` + start.Format(time.RFC3339) + `")`)
	if f := p.frame(); (f.length - 6*time.Minute).Abs() > 30*time.Second {
		p.t.Errorf("a tenth of the timeline gave %v", f.length)
	}
}

func TestPageSaysThatNoHistoryIsKeptAndStillShowsAnEmergency(t *testing.T) {
	s := openStage(t, nil)
	s.press("nav a", "History")
	s.sees("#period-problem", "start sensed without --no-history")
	s.await(`!document.getElementById("records").checkVisibility()`)
	s.board.Observe(event.Alert{UID: "beacon", Kind: event.AlertEmergencyBeacon, Severity: "critical", Channel: "121.500", Active: true})
	s.sees("#urgent", "Emergency beacon 121.500")
	s.visit("view=fleet")
	s.sees("#stations", "only a hub has a fleet")
	s.sees("#urgent", "Emergency beacon 121.500")
}

// An alert that the released version stored does not name its call.
func TestPageGoesFromAnAlertToItsCallAndClip(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	d := startDaemon(t, nil, "run", "--speed", "max", "--clips", "alerts", "--stuck-microphone", "5", "--radio",
		"sim:"+saveText(t, "stuck.toml", "center = \"127M\"\nrate = \"128k\"\nduration_s = 12\n[[signal]]\nfrequency = \"127.025M\"\nstart_s = 1\nduration_s = 8\ncn0_dbhz = 65\n"))
	var calls struct{ Transmissions []api.Transmission }
	d.await("the call and its clip", func() bool {
		_, clips := d.get("/api/v1/clips")
		d.getJSON("/api/v1/transmissions", &calls)
		return len(calls.Transmissions) == 1 && strings.Contains(string(clips), "cause_uid")
	})
	daemon := d.proxy()
	older := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Query().Has("cause_uid"):
			fmt.Fprint(w, `{"enabled": true, "clips": []}`)
		case r.URL.Path == "/api/v1/alerts" || r.URL.Path == "/api/v1/clips":
			reply := httptest.NewRecorder()
			daemon.ServeHTTP(reply, r)
			w.WriteHeader(reply.Code)
			fmt.Fprint(w, strings.ReplaceAll(reply.Body.String(), "cause_uid", "unknown"))
		default:
			daemon.ServeHTTP(w, r)
		}
	}))
	defer older.Close()
	for _, url := range []string{older.URL, d.url} {
		b.do(chromedp.Navigate(url))
		b.press("#alerts a.figures", "")
		b.sees("#selection h2", "Stuck microphone alert on 127.025")
		b.sees("#selection .entries li", "Stuck microphone")
		b.sees("#selection .card", "8.0 s")
		b.await(fmt.Sprintf(`document.getElementById("selection").textContent.includes("does not name its cause") === %t`, url == older.URL))
		b.press(fmt.Sprintf("#selection .card[data-key='%s']", calls.Transmissions[0].UID), "Voice call")
		b.sees("#selection", "was strong: 26 dB above the noise")
		b.sees("#selection .card", "Stuck microphone alert")
		b.sees("#selection .entries li", "Download SigMF")
	}
	b.expectClean(false)
}

func TestPageChartsAGroundTransmitter(t *testing.T) {
	t.Parallel()
	const span = "center = \"127M\"\nrate = \"128k\"\n"
	b, dir := openBrowser(t), t.TempDir()
	run := func(radio, speed string) *process {
		return startDaemon(t, nil, "run", "--radio", radio, "--speed", speed, "--channels", "127.025", "--data-dir", dir)
	}
	const traffic = "[[traffic]]\nchannels = [\"127.025M\"]\ngap_s = 2\nmin_cn0_dbhz = 50\nmax_cn0_dbhz = 66\n"
	d := run("file:"+recordAt(t, span+"duration_s = 120\n"+traffic, time.Now().UTC().Add(-10*time.Minute)), "max")
	d.await("the end of the recording", func() bool { return d.status().Radios[0].State == event.RadioEnded })
	d.stop()
	d = run("sim:"+saveText(t, "quiet.toml", span), "1")
	var past struct{ Points []api.TransmitterPoint }
	d.getJSON("/api/v1/transmitters/history?channel=127.025", &past)
	measured := slices.DeleteFunc(past.Points, func(p api.TransmitterPoint) bool { return p.PowerDBFS == nil })
	if len(measured) == 0 {
		t.Fatal("no ground transmitter was measured")
	}
	last := measured[len(measured)-1]
	figures := strings.ReplaceAll(fmt.Sprintf("Level %.1f dBFS, Frequency error %.0f Hz, AM depth", *last.PowerDBFS, *last.OffsetHz), "-", "−")

	b.do(chromedp.Navigate(d.url + "/#channel=127.025&over=hour"))
	b.await(fmt.Sprintf(`document.querySelector("#transmitter canvas").ariaLabel?.includes(%q)`, figures))
	b.sees("#transmitter", "No ground transmitter has yet been told")
	b.sees("#channel-calls .tag", "aircraft")
	b.press("#channel-past a", "Open in History")
	b.await(fmt.Sprintf(`document.querySelector("#past-health canvas").ariaLabel?.includes(%q)`, figures))
	b.press(recordRows+" .tag", "ground")
	b.sees("#selection", "match the channel's ground transmitter")

	live := startDaemon(t, nil, "run", "--speed", "40", "--channels", "127.025", "--radio", "sim:"+saveText(t, "live.toml", span+traffic))
	live.await("the transmitter's usual figures", func() bool {
		var list struct{ Transmitters []api.Transmitter }
		live.getJSON("/api/v1/transmitters", &list)
		return len(list.Transmitters) == 1 && list.Transmitters[0].Usual.OffsetHz != nil
	})
	b.do(chromedp.Navigate(live.url + "/#channel=127.025"))
	b.sees("#transmitter .tag", "normal")
	b.sees("#transmitter .facts", " Hz, usually ")
	b.expectClean(false)
}
