package notify

import (
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/internal/notify/notifytest"
)

const hostile = "` @everyone <!channel> <@U1> **b** [x](https://evil.example/a) www.evil.example\r\nX-Attach: y +/# {{ 7*7 }} {{.uid}} ```"

var quiet = slog.New(slog.DiscardHandler)

func beacon(id uint64) event.Alert {
	return event.Alert{
		ID: id, Kind: event.AlertEmergencyBeacon, Severity: "critical", Channel: "121.500", Message: "A beacon on 121.500 " + hostile,
		Start: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), Active: true,
	}
}

func hookAt(t *testing.T, url string) *Webhook {
	t.Helper()
	w, err := ParseWebhook(url)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestEachServiceShowsAHostileLabelAsText(t *testing.T) {
	hook := notifytest.NewHook(t)
	show := func(path string, a event.Alert) notifytest.Post {
		t.Helper()
		if err := hookAt(t, hook.URL+path).post(t.Context(), Origin{Station: "{{.id}} @here"}.notice(a, false)); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		return hook.Posts()[len(hook.Posts())-1]
	}
	p := show(notifytest.NtfyPath, beacon(1))
	if p.Title != "CRITICAL: emergency beacon at {{.id}} @here, 2026-03-04 05:06:07 UTC" || p.Shown != beacon(1).Message ||
		p.Header.Get("X-Priority") != "5" || p.Header.Get("X-Attach") != "" {
		t.Errorf("ntfy got %+v", p)
	}
	codeSpan, active := regexp.MustCompile("`[^`\n]+`"), regexp.MustCompile(`@\w|[<>]|://|\w\.[a-z]`)
	for _, path := range []string{notifytest.SlackPath, notifytest.MattermostPath, notifytest.DiscordPath} {
		shown := show(path, beacon(1)).Shown
		if codeSpan.ReplaceAllString(shown, "_") != "CRITICAL: emergency beacon at _, 2026-03-04 05:06:07 UTC\n_" ||
			active.MatchString(shown) || !strings.Contains(shown, "**b** [x]") {
			t.Errorf("%s shows %q", path, shown)
		}
	}
	long := beacon(2)
	long.Message = strings.Repeat("@𝐀.𝐀", 2000)
	if p := show(notifytest.DiscordPath, long); p.Query != "wait=true" || !strings.Contains(p.Body, `"allowed_mentions":{"parse":[]}`) {
		t.Errorf("Discord got %+v", p)
	}
}

func TestOnlyASuccessCountsAndNoErrorHoldsTheURL(t *testing.T) {
	elsewhere := notifytest.NewHook(t)
	serve := func(h http.HandlerFunc) string {
		s := httptest.NewServer(h)
		t.Cleanup(s.Close)
		return s.URL
	}
	redirect := func(status int) string {
		return serve(func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL+r.URL.Path, status) })
	}
	echo := serve(func(w http.ResponseWriter, r *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		conn.Write([]byte("POST " + r.URL.Path + "\r\n\r\n"))
		conn.Close()
	})
	secure, closed := httptest.NewTLSServer(elsewhere), httptest.NewServer(nil)
	defer secure.Close()
	closed.Close()
	n := Origin{}.notice(beacon(1), false)
	for url, want := range map[string]string{
		redirect(302): "302 Found: redirects", redirect(307): "307", echo: "another protocol", closed.URL: "connection refused",
		secure.URL: "--webhook-ca", strings.Replace(elsewhere.URL, "http", "https", 1): "does not speak TLS",
	} {
		w := hookAt(t, url+"/s3cret?key=s3cret")
		w.Token = "s3cret"
		if err := w.post(t.Context(), n); err == nil || !strings.Contains(err.Error(), want) || regexp.MustCompile(`s3cret|127\.0`).MatchString(err.Error()) {
			t.Errorf("got %v, want %q and no address", err, want)
		}
	}
	if posts := elsewhere.Posts(); len(posts) != 0 {
		t.Errorf("a redirect was followed: %+v", posts)
	}
	w := hookAt(t, strings.Replace(secure.URL, "//", "//ann:pw@", 1))
	w.Roots = x509.NewCertPool()
	w.Roots.AddCert(secure.Certificate())
	if err := w.post(t.Context(), n); err != nil || elsewhere.Posts()[0].Header.Get("Authorization") != "Basic YW5uOnB3" {
		t.Errorf("with the certificate and a password: %v, %+v", err, elsewhere.Posts())
	}
}

func TestRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for header, want := range map[string]time.Duration{
			"": 0, "30": 30 * time.Second, "0.5": time.Second / 2, "-1": 0, "NaN": 0, "soon": 0, "1e99": 10 * time.Minute,
			time.Now().UTC().Add(time.Minute).Format(http.TimeFormat): time.Minute,
		} {
			if got := retryAfter(header); got != want {
				t.Errorf("%q gave %v", header, got)
			}
		}
	})
}

// A proxy answers 404 once as the receiver that has been failing behind it is restarted.
func TestEachKindOfRefusalGetsItsOwnPatience(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		flush, began, restarted := make(chan struct{}), time.Now(), false
		p := newPoster(nil, newOutbox("webhook", flush, quiet))
		p.post = func(*Webhook, context.Context, *notice) error {
			if time.Since(began) < 10*time.Minute {
				return &rejection{status: 500}
			} else if !restarted {
				restarted = true
				return &rejection{status: 404}
			}
			return nil
		}
		p.alerts.push(Origin{}.notice(beacon(1), false), 0)
		time.AfterFunc(time.Hour, func() { close(flush) })
		if p.run(t.Context()); p.delivery().Alerts != (Counts{Delivered: 1}) {
			t.Errorf("%+v", p.delivery())
		}
	})
}

// Three alerts are raised at once, and the webhook gives one answer until some time. The clock is simulated.
func TestWhatEachAnswerCosts(t *testing.T) {
	const minute = time.Minute
	for name, c := range map[string]struct {
		answer    error
		lasts     time.Duration
		delivered []uint64
		// The queue must empty between these times.
		from, until time.Duration
	}{
		"an outage of a day":    {errors.New("refused"), 24 * time.Hour, []uint64{1, 2, 3}, 24 * time.Hour, 24*time.Hour + longestBackoff},
		"a gateway's outage":    {&rejection{status: 503}, 2 * time.Hour, []uint64{1, 2, 3}, 2 * time.Hour, 2*time.Hour + longestBackoff},
		"too many requests":     {&rejection{429, 2 * minute}, time.Second, []uint64{1, 2, 3}, 2 * minute, 2 * minute},
		"a proxy's passing 404": {&rejection{status: 404}, minute, []uint64{1, 2, 3}, minute, minute + longestBackoff},
		"a revoked hook":        {&rejection{status: 404}, time.Hour, nil, 5 * minute, 5*minute + longestBackoff},
		"a lasting 500":         {&rejection{status: 500}, 2 * time.Hour, nil, time.Hour, time.Hour + longestBackoff},
		"bad messages":          {&rejection{status: 400}, time.Hour, nil, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			flush, began := make(chan struct{}), time.Now()
			p := newPoster(nil, newOutbox("webhook", flush, slog.New(slog.NewTextHandler(&log, nil))))
			var delivered []uint64
			var last time.Duration
			p.post = func(_ *Webhook, _ context.Context, n *notice) error {
				if last = time.Since(began); last < c.lasts {
					return c.answer
				}
				delivered = append(delivered, n.ID)
				return nil
			}
			for id := range uint64(3) {
				p.alerts.push(Origin{}.notice(beacon(id+1), false), 0)
			}
			time.AfterFunc(48*time.Hour, func() { close(flush) })
			p.run(t.Context())
			d, recovered := p.delivery(), c.delivered != nil
			if !slices.Equal(delivered, c.delivered) || last < c.from || last > c.until || d.Failing == recovered ||
				d.Alerts != (Counts{0, uint64(len(delivered)), uint64(3 - len(delivered))}) || d.Failures > 8+uint64(last/(longestBackoff/2)) {
				t.Errorf("%s: delivered %v by %v: %+v", name, delivered, last, d)
			}
			if text := log.String(); strings.Count(text, "are failing") != 1 || strings.Contains(text, "delivered again") != recovered {
				t.Errorf("%s: the log is %s", name, text)
			}
		})
	}
}
