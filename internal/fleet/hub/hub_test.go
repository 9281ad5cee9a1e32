package hub

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"maps"
	"math"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/internal/fleet/link"
	"sensed/internal/store/history"
	"sensed/radio/band"
)

var quiet = slog.New(slog.DiscardHandler)

func newHub(t testing.TB, lowHz, highHz float64, parts ...int) *Hub {
	return newHubWith(t, Config{Parts: parts}, lowHz, highHz)
}

func newHubWith(t testing.TB, cfg Config, lowHz, highHz float64) *Hub {
	t.Helper()
	plan, err := band.NewPlan(lowHz, highHz-1, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	plan.Channels = slices.DeleteFunc(plan.Channels, func(c band.Channel) bool { return c.FrequencyHz < lowHz || c.FrequencyHz >= highHz })
	cfg.Fusion.Plan, cfg.MaxBytes, cfg.Board, cfg.Log = plan, 1e9, board.New(board.Settings{}, false), quiet
	h, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

// fed is a hub of 124 to 126 MHz whose clock is that of the messages which a test gives it.
type fed struct {
	*Hub
	atS *float64
}

func newFed(t testing.TB, atS float64) fed {
	return fed{newHubWith(t, Config{Clock: func() link.Reading { return link.Reading{Boot: 1, UpS: atS} }}, 124e6, 126e6), &atS}
}

func (h fed) take(subject string, data []byte, stampS float64) {
	*h.atS = stampS
	h.receive(delivery{subject: subject, data: data, seq: h.seq + 1, stampS: stampS, live: true})
	h.idle()
}

func (h fed) send(m link.Message) {
	for part := 24; part <= 25; part++ {
		h.take(link.Subject(m.Station, part), m.ForPart(part).Encode(), m.SentS+0.01)
	}
	h.publishFleet()
}

func remember(t testing.TB, h *Hub, dir string) (*history.Store, Mark) {
	t.Helper()
	store, err := history.Open(history.Config{Dir: dir, Fused: true, Origin: time.Now()})
	var mark Mark
	if err == nil {
		err = store.Mark(context.Background(), &mark)
	}
	if err != nil {
		t.Fatal(err)
	}
	h.cfg.Board.Subscribe(store)
	h.Remember(store, mark)
	return store, mark
}

func startServer(t testing.TB, cfg ServerConfig) (*Server, link.Access) {
	t.Helper()
	cfg.Addr, cfg.Dir, cfg.Log = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, t.TempDir(), quiet
	s, err := StartServer(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	urls, err := link.ParseURLs(s.URL())
	if err != nil {
		t.Fatal(err)
	}
	return s, link.Access{URLs: urls}
}

// run runs a hub until the test ends, and returns once its stream exists.
func run(t testing.TB, h *Hub, s *Server) {
	t.Helper()
	conn, err := s.Connect()
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.Run(t.Context(), conn)
	}()
	t.Cleanup(func() {
		<-done
		conn.Close()
	})
	js, _ := jetstream.New(conn)
	await(t, "the stream", func() bool {
		_, err := js.Stream(t.Context(), link.Stream)
		return err == nil
	})
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for", what)
		}
	}
}

// stretch is report number seq of a station that hears a call of 2 s in every 5, on each of some channels.
func stretch(name string, run, seq uint64, zeroS float64, channelsHz ...float64) link.Message {
	toS := float64(seq) * fusion.ReportS
	r := link.Numbered{Seq: seq, Parts: []int{24, 25}, Report: fusion.Report{
		FromS: zeroS + toS - fusion.ReportS, ToS: zeroS + toS, Spans: []fusion.Span{{LowHz: 124e6, HighHz: 126e6}},
	}}
	for i, hz := range channelsHz {
		if n, intoS := math.Floor(toS/5), math.Mod(toS, 5)-1; intoS > 0 && intoS <= 2 {
			r.Calls = append(r.Calls, fusion.Call{Ended: intoS == 2, Transmission: event.Transmission{
				ID: uint64(n)*10 + uint64(i), Channel: band.Channel{FrequencyHz: hz}, StartS: zeroS + 5*n + 1, DurationS: intoS, CN0DBHz: 50, Confidence: 1, Significant: true,
			}})
		}
	}
	return link.Message{Station: name, Run: run, SentS: r.ToS, TripS: 0.01, Reports: []link.Numbered{r}}
}

func TestBadMessagesAreCountedAndHubsShareTheBand(t *testing.T) {
	s, access := startServer(t, ServerConfig{})
	low, high := newHub(t, 118e6, 125e6, 23, 24), newHub(t, 125e6, 137e6, 25, 26, 27)
	run(t, low, s)
	run(t, high, s)
	conn, err := s.Connect()
	if err != nil {
		t.Fatal(err, access)
	}
	defer conn.Close()
	send := func(name string, part int, data []byte) {
		if _, err := conn.Request(link.Subject(name, part), data, 30*time.Second); err != nil {
			t.Fatal(err)
		}
	}
	zeroS := unixS(time.Now()) - 3
	good := stretch("north", 1, 1, zeroS+3).ForPart(24).Encode()
	send("north", 24, good)
	send("north", 24, good)
	send("south", 24, good)
	send("north", 24, good[:len(good)-1])
	send("north", 24, append([]byte{link.Version + 1}, good[1:]...))
	send("north", 24, make([]byte, link.MaxBytes+1))
	send("north", 24, stretch("north", 2, 1, zeroS+3).ForPart(24).Encode())
	simulated := stretch("sim", 1, 1, zeroS+3)
	simulated.Simulated = true
	send("sim", 24, simulated.ForPart(24).Encode())
	unset := stretch("north", 1, 2, 0)
	unset.SentS = zeroS + 3
	send("north", 24, unset.ForPart(24).Encode())
	// The station itself starts again, and names its last run.
	for seq := range uint64(12) {
		m := stretch("north", 3, seq+1, zeroS, 124.5e6, 125.5e6, 125.7e6)
		m.Previous, m.SentS = 1, unixS(time.Now())
		send("north", 24, m.ForPart(24).Encode())
		send("north", 25, m.ForPart(25).Encode())
	}
	calls := func(h *Hub) uint64 {
		if stations := h.fleet.Load().Stations; len(stations) == 1 {
			return stations[0].Calls
		}
		return 0
	}
	await(t, "each hub's calls", func() bool { return calls(low) == 1 && calls(high) == 2 })
	want := map[string]uint64{"replayed": 1, "wrong_subject": 1, "malformed": 1, "unknown_version": 1, "oversized": 1, "duplicate_name": 1, "wrong_clock": 1, "too_many_stations": 0, "simulated": 1}
	if got := low.fleet.Load().Refused; !maps.Equal(got, want) {
		t.Errorf("refused %v", got)
	}
}

func TestAStationNeedsItsPasswordAndPublishesOnlyAsItself(t *testing.T) {
	if _, err := StartServer(ServerConfig{Addr: &net.TCPAddr{}}); !errors.Is(err, errOpen) {
		t.Fatalf("an open server with no passwords: %v", err)
	}
	// It lends its certificate for 127.0.0.1.
	web := httptest.NewTLSServer(nil)
	web.Close()
	s, access := startServer(t, ServerConfig{
		Passwords: map[string]string{"*": "north's password", "south": "south's password"}, TLS: &tls.Config{Certificates: web.TLS.Certificates},
	})
	run(t, newHub(t, band.LowHz, band.HighHz), s)
	access.User, access.Password = "*", "north's password"
	if _, err := access.Connect(); err == nil {
		t.Error("an unknown certificate was trusted")
	}
	access.Roots = x509.NewCertPool()
	access.Roots.AddCert(web.Certificate())
	for _, password := range []string{"", "south's password"} {
		wrong := access
		wrong.Password = password
		if _, err := wrong.Connect(); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("with the password %q: %v", password, err)
		}
	}
	faults := make(chan error, 4)
	conn, err := access.Connect(nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { faults <- err }))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Request(link.Subject("*", 24), nil, 30*time.Second); err != nil {
		t.Error(err)
	}
	for _, subject := range []string{link.Subject("south", 24), "$JS.API.STREAM.INFO." + link.Stream} {
		if err := conn.Publish(subject, nil); err != nil {
			t.Fatal(err)
		}
		await(t, "the refusal of "+subject, func() bool { return len(faults) > 0 && errors.Is(<-faults, nats.ErrPermissionViolation) })
	}
}

func TestAWrongClockIsToldFromASlowLink(t *testing.T) {
	for _, c := range []struct{ aheadS, delayS, wantS float64 }{{2, 0.01, 2}, {-2, 0.01, -2}, {-3600, 0.01, -3600}, {0, 3, 0}, {0.2, 0.01, 0}} {
		h := newFed(t, 1.8e9)
		for seq := range uint64(40) {
			m := stretch("north", 1, seq+1, 1.8e9+c.aheadS)
			stampS := m.SentS - c.aheadS + c.delayS
			if m.TripS = 2 * c.delayS; seq == 20 {
				m.SentS -= 9 // One message is held up.
			}
			h.take(link.Subject("north", 24), m.ForPart(24).Encode(), stampS)
			if got := h.members["north"].Clocks[0].AheadS; math.Abs(got-c.wantS) > 0.05 {
				t.Fatalf("%+v: message %d gives %g s", c, seq, got)
			}
		}
	}
}

func TestPasswordFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "passwords")
	for text, fault := range map[string]string{
		"\ufeff# the trial\r\n north mast = secret=secret \r\n\r\n": "",
		"north mast secret-secret":                                  ":1: it names no station",
		"a=secret-secret\na=secret-secret":                          ":2: the station is named twice",
		"a=secret":                                                  "too short",
		`a="secret-secret"`:                                         "quotation mark",
		"":                                                          "names no station",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := LoadPasswords(path)
		if fault == "" && got["north mast"] != "secret=secret" || fault != "" && (err == nil || !strings.Contains(err.Error(), fault) || strings.Contains(err.Error(), "secret")) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}
