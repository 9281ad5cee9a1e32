package api

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio"
)

// awaitCaptures returns once n captures wait for offers.
func (f *fixture) awaitCaptures(n int) {
	f.Helper()
	s := f.board.Spectra()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		s.mu.Lock()
		waiting := len(s.waiting)
		s.mu.Unlock()
		if waiting == n {
			return
		}
	}
	f.Fatalf("%d captures never waited", n)
}

func (f *fixture) watch(query string) *websocket.Conn {
	f.Helper()
	conn, _, err := websocket.DefaultDialer.Dial("ws://"+f.addr+"/api/v1/spectrum/stream?"+query, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { conn.Close() })
	f.nextView(conn, "subscribed")
	return conn
}

func (f *fixture) nextView(conn *websocket.Conn, messageType string) viewMessage {
	f.Helper()
	var m viewMessage
	_ = conn.SetReadDeadline(time.Now().Add(time.Minute))
	_, text, err := conn.ReadMessage()
	if err != nil || json.Unmarshal(text, &m) != nil || m.Type != messageType || !m.Simulated {
		f.Fatalf("got %s and %v, want %s", text, err, messageType)
	}
	return m
}

func TestSpanSpectraKeepTuningsApart(t *testing.T) {
	f := serve(t, false)
	conn := f.watch("average_s=1&points=4&low_hz=126M")
	f.awaitCaptures(1)
	for i, centerHz := range []float64{120e6, 127e6, 127e6, 129e6} {
		slice := &dsp.Slice{First: int64(i) * 20e3, Sum: []float32{1, 1, 1, 1, 10, 10, 100, 100}, Scale: 1e-9}
		f.board.Spectra().OfferSlice(radio.Info{CenterHz: centerHz, RateHz: 1e6}, slice, 20e3)
	}
	s := f.nextView(conn, "spectrum").Spectrum
	if s.StartS != 0.02 || s.DurationS != 0.04 || s.LowHz != 126437500 || s.HighHz != 127437500 || !slices.EqualFunc(s.PSDDBFSHz, []float64{-90, -90, -80, -70}, func(got *float64, want float64) bool { return *got == want }) {
		t.Errorf("got %+v", s)
	}
	conn.Close()
	f.awaitCaptures(0)
}

func TestChannelSpectraOfSilenceAndNaN(t *testing.T) {
	f := serve(t, false)
	conn, info := f.watch("channel=127.000&method=rvnn&average_s=0.1"), radio.Info{CenterHz: 127e6, RateHz: 100e3, Format: iq.CF32}
	offer := func(value float64) {
		f.awaitCaptures(1)
		block := iq.Block{Format: iq.CF32, Data: make([]byte, 8*10e3)}
		iq.CF32.Encode(block.Data, slices.Repeat([]complex64{complex(float32(value), 0)}, block.Len()))
		f.board.Spectra().OfferBlock(info, block)
	}
	offer(math.NaN())
	if m := f.nextView(conn, "error"); !strings.Contains(m.Error, "NaN") {
		t.Errorf("got %q", m.Error)
	}
	offer(0)
	if m := f.nextView(conn, "spectrum"); m.Seq != 2 || len(m.PSDDBFSHz) == 0 || slices.ContainsFunc(m.PSDDBFSHz, func(db *float64) bool { return db != nil }) {
		t.Errorf("got %+v", m.Spectrum)
	}
}

func TestSpectrumRefusals(t *testing.T) {
	f := serve(t, false)
	for _, query := range []string{
		"method=burg", "nfft=64", "channel=99", "channel=127&method=music", "channel=127&order=4", "channel=127&nfft=100",
		"channel=127&method=burg&nfft=16&order=20", "channel=127&width_hz=1M", "channel=127&low_hz=128M",
		"low_hz=128M&high_hz=127M", "low_hz=x", "points=0", "average_s=NaN", "average_s=60", "colour=red",
	} {
		if status, body := f.get("/api/v1/spectrum?"+query, ""); status != http.StatusUnprocessableEntity {
			t.Errorf("%s: %d %s", query, status, body)
		}
	}
	full := func(query string) {
		if status, body := f.get("/api/v1/spectrum?"+query, ""); status != http.StatusServiceUnavailable || !strings.Contains(body, "too many") {
			t.Errorf("past the limit: %d %s", status, body)
		}
	}
	for range maxChannelViewers {
		f.watch("channel=127")
	}
	full("channel=127")
	for range maxViewers - maxChannelViewers {
		f.watch("")
	}
	full("")
}
