package api

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/spectrum"
	"sensed/radio"
)

// keepOffering calls offer again and again, as a radio would, until stop is called.
func keepOffering(offer func(i int64)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var offering sync.WaitGroup
	offering.Go(func() {
		for i := int64(0); ctx.Err() == nil; i++ {
			offer(i)
			time.Sleep(time.Millisecond)
		}
	})
	return func() { cancel(); offering.Wait() }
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
	conn := f.watch("average_s=1&points=4&low_hz=126M&high_hz=128M")
	defer keepOffering(func(i int64) {
		slice := &dsp.Slice{First: i * 20e3, Sum: []float32{1, 1, 1, 1, 10, 10, 100, 100}, Scale: 1e-9}
		f.Spectra.OfferSlice(radio.Info{CenterHz: []float64{120e6, 127e6, 127e6, 129e6}[i%4], RateHz: 1e6}, slice, 20e3)
	})()
	// A view that begins in the middle of a visit has only its second half.
	s := f.nextView(conn, "spectrum").Spectrum
	for s.DurationS == 0.02 {
		s = f.nextView(conn, "spectrum").Spectrum
	}
	if math.Round(s.StartS/0.02) != 4*math.Floor(s.StartS/0.08)+1 || s.DurationS != 0.04 || s.LowHz != 126437500 || s.HighHz != 127437500 ||
		!slices.EqualFunc(s.PSDDBFSHz, []float64{-90, -90, -80, -70}, func(got *float64, want float64) bool { return *got == want }) {
		t.Errorf("got %+v", s)
	}
}

func TestChannelSpectraOfSilenceAndNaN(t *testing.T) {
	view := func(value float64, messageType string) viewMessage {
		f := serve(t, false)
		conn := f.watch("channel=127.000&method=rvnn&average_s=0.1")
		block := iq.Block{Format: iq.CF32, Data: make([]byte, 8*10e3)}
		iq.CF32.Encode(block.Data, slices.Repeat([]complex64{complex(float32(value), 0)}, block.Len()))
		defer keepOffering(func(int64) { f.Spectra.OfferBlock(radio.Info{CenterHz: 127e6, RateHz: 100e3, Format: iq.CF32}, block) })()
		f.nextView(conn, messageType)
		return f.nextView(conn, messageType)
	}
	if m := view(math.NaN(), "error"); m.Seq != 2 || !strings.Contains(m.Error, "NaN") {
		t.Errorf("got %q", m.Error)
	}
	if m := view(0, "spectrum"); len(m.PSDDBFSHz) == 0 || slices.ContainsFunc(m.PSDDBFSHz, func(db *float64) bool { return db != nil }) {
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
	for range spectrum.MaxChannelViewers {
		f.watch("channel=127")
	}
	full("channel=127")
	for range spectrum.MaxViewers - spectrum.MaxChannelViewers {
		f.watch("")
	}
	full("")
}
