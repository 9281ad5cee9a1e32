package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"sensed/dsp/psd"
)

// browser is a tab of headless Chromium.
type browser struct {
	t   testing.TB
	ctx context.Context

	mu sync.Mutex
	// faults are the page's own errors, and failedRequests the network's.
	faults, failedRequests []string
}

func openBrowser(t testing.TB) *browser {
	if testing.Short() {
		t.Skip("the race detector sees neither the browser nor the daemon")
	}
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH: make test installs it")
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WindowSize(1280, 1000), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("mute-audio", true),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(stop)
	b := &browser{t: t}
	b.ctx, stop = chromedp.NewContext(ctx, chromedp.WithListener(b.hear))
	t.Cleanup(stop)
	if err := chromedp.Do(b.ctx); err != nil {
		t.Fatal(err)
	}
	return b
}

func (b *browser) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, fmt.Sprintf("%+v", e.ExceptionDetails.Exception))
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("console.%s", e.Type))
	case *cdplog.EventEntryAdded:
		if e.Entry.Source == "network" {
			b.failedRequests = append(b.failedRequests, e.Entry.Text+" "+e.Entry.URL)
		} else if e.Entry.Level == "error" {
			b.faults = append(b.faults, e.Entry.Text)
		}
	}
}

// expectClean fails for errors on the console. Requests may fail only where the test has cut them off.
func (b *browser) expectClean(cutOff bool) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.faults) > 0 || cutOff != (len(b.failedRequests) > 0) {
		b.t.Errorf("the console has the errors %q and the failed requests %q", b.faults, b.failedRequests)
	}
}

func (b *browser) awaitFailedRequest() {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		b.mu.Lock()
		failed := len(b.failedRequests) > 0
		b.mu.Unlock()
		if failed {
			return
		}
	}
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		b.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (b *browser) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.expectClean(false)
			b.t.Fatalf("timed out waiting for %s on:\n%s", condition, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// sees waits until an element is shown with some text.
func (b *browser) sees(selector, text string) {
	b.t.Helper()
	b.await(fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text))
}

func (b *browser) closeChannel() {
	b.t.Helper()
	b.do(chromedp.KeyEvent(kb.Escape))
	b.await(`!document.querySelector("dialog").open && !location.hash`)
}

// slash is one event, as from a keyboard. KeyEvent would type it even after the page took it as a shortcut.
var slash = chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
	_, err := chromedp.Call(ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: "/", Text: "/"})
	return err
})

const (
	pageLabel = "<script>alert(1)</script><img src=x>"
	pageScene = `center = "127M"
rate = "250k"
duration_s = 600

[[signal]]
frequency = "127.05M"
start_s = 1
cn0_dbhz = 60

[[signal]]
frequency = "126.925M"
start_s = 1.5
duration_s = 1
cn0_dbhz = 55
`
)

func pageDaemonArgs(t *testing.T) []string {
	return []string{
		"run", "--radio", "sim:" + saveText(t, "tower.toml", pageScene), "--clips", "126.925", "--stuck-microphone", "5",
		"--channels", saveText(t, "list.csv", "frequency,label\n127.050,"+pageLabel+"\n126.925,=1+1\n"),
	}
}

func TestPageShowsACallAndOpensItsChannel(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	args := pageDaemonArgs(t)
	d := startDaemon(t, nil, args...)
	b.do(chromedp.Navigate(d.url))
	b.sees("#simulated", "Simulated")
	b.sees("#on-air li", "127.050"+pageLabel)
	b.sees("#recent tr", "126.925=1+1")
	b.sees("#band [data-state=busy]", "1 busy")
	b.sees("#radios .tag", "up")
	b.await(`!document.getElementById("stations").checkVisibility()`)
	d.await("the page to ask for spectra", func() bool { return d.scrape("sensed_spectrum_clients") == 1 })

	// By pointer.
	b.do(chromedp.Click(chromedp.CSS("#on-air a")))
	b.sees("dialog h2", "127.050busy")
	b.sees("dialog h2", pageLabel)
	b.sees("#evidence", "standard deviations above the noise")
	b.sees("#channel-spectrum", "by welch")
	offered := evaluate[[]string](b, `[...document.querySelector("[aria-label=Estimator]").options].map(o => o.value).sort()`)
	if !slices.Equal(offered, slices.Sorted(slices.Values(psd.Methods()))) {
		t.Errorf("the page offers the estimators %q", offered)
	}
	b.do(chromedp.SendKeys(chromedp.CSS("[aria-label=Estimator]"), "b"))
	b.sees("#channel-spectrum", "by burg")
	b.closeChannel()

	// By keyboard: from the search past the alert to the band, and on to the next channel with calls.
	b.do(slash, chromedp.KeyEvent("126,925"+kb.Enter))
	b.sees("dialog h2", "126.925idle")
	b.sees("#clips li", "Download SigMF")
	b.do(chromedp.SendKeys(chromedp.CSS("#clips audio"), " "))
	b.await(`document.querySelector("#clips audio").currentTime > 0`)
	b.closeChannel()
	b.sees("#urgent", "Stuck microphone 127.050")
	b.sees("#alerts .note", pageLabel)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Tab))
	b.await(`document.activeElement.matches("canvas.band")`)
	b.do(chromedp.KeyEvent("n" + kb.Enter))
	b.sees("dialog h2", "127.050")
	b.closeChannel()
	b.do(chromedp.Focus(chromedp.CSS("canvas.spectrum")), chromedp.KeyEvent("+"))
	b.sees("#spectrum .note", "126.938 to 127.063 MHz")

	// By link, on a phone. Far below the spectrum, none is computed.
	b.do(chromedp.EmulateViewport(360, 400), chromedp.Navigate(d.url+"/?again#channel=121.5"))
	b.sees("dialog h2", "121.500unknown")
	b.closeChannel()
	b.await(`document.documentElement.scrollWidth <= innerWidth`)
	d.await("the page to stop asking for spectra", func() bool { return d.scrape("sensed_spectrum_clients") == 0 })
	b.do(chromedp.ScrollIntoView(chromedp.CSS("#occupancy")))
	b.sees("#occupancy li", "127.050"+pageLabel)
	if widthPx := evaluate[int](b, `document.querySelector("#occupancy canvas").clientWidth`); widthPx < 120 {
		t.Errorf("a long label leaves the heat map %d px of 360", widthPx)
	}
	if evaluate[bool](b, `document.body.querySelector("script, img[src=x]") !== null`) {
		t.Error("a label became markup")
	}
	b.expectClean(false)

	d.stop()
	b.sees("#urgent", "No connection")
	b.sees("#band [data-state=busy]", "0 busy")
	b.sees("#band [data-state=idle]", "0 idle")
	again := sensedCommand(t, nil, append(args, "--listen", strings.TrimPrefix(d.url, "http://"))...)
	b.awaitFailedRequest()
	if err := again.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = again.Process.Kill() // It may have exited.
		_ = again.Wait()
	})
	b.sees("#link", "Live")
	b.sees("#on-air li", "127.050")
	b.expectClean(true)
}

// proxy passes requests on to the daemon.
func (d *process) proxy() http.Handler {
	target, err := url.Parse(d.url)
	if err != nil {
		d.t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	// The page cancels what it no longer needs, which is no news.
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	return proxy
}

func TestPageOutlivesFailingPaths(t *testing.T) {
	t.Parallel()
	b := openBrowser(t)
	d := startDaemon(t, nil, pageDaemonArgs(t)...)
	mux := http.NewServeMux()
	mux.Handle("/", d.proxy())
	for _, name := range []string{"occupancy", "alerts", "clips", "transmissions", "artefacts", "spectrum/"} {
		mux.Handle("/api/v1/"+name, http.NotFoundHandler())
	}
	proxy := httptest.NewServer(mux)
	defer proxy.Close()
	// Close would wait for the end of the live audio.
	defer proxy.CloseClientConnections()

	b.do(chromedp.Navigate(proxy.URL))
	for _, panel := range []string{"#occupancy", "#alerts", "#recent", "#spectrum"} {
		b.sees(panel, "not available")
	}
	b.do(chromedp.Click(chromedp.CSS("#on-air a[href*='127.050']")))
	b.sees("#clips", "not available")
	b.sees("#evidence", "standard deviations above the noise")
	b.sees("#link", "Live")
	b.expectClean(true)
}
