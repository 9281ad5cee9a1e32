package daemon

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"sensed/internal/fleet/uplink"
	"sensed/internal/station"
	"sensed/radio"
)

// A warning about gpsd would otherwise come before the one line that says why the start failed.
func TestGPSDIsLeftAloneUntilTheRadioHasOpened(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	gpsd, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer gpsd.Close()
	open := func(context.Context) (radio.Source, error) {
		_ = gpsd.SetDeadline(time.Now().Add(200 * time.Millisecond)) // The listener is open.
		if conn, err := gpsd.Accept(); err == nil {
			conn.Close()
			t.Error("gpsd was dialled")
		}
		return nil, io.ErrNoProgress
	}
	cfg := Config{Web: Web{Listen: "127.0.0.1:0"}, Retention: Retention{HistoryDays: 1, HistoryMB: 1}, DataDir: t.TempDir()}
	err = Station(t.Context(), cfg, StationConfig{Config: station.Config{Radios: []station.Radio{{Open: open}}}, Uplink: &uplink.Config{}, Site: Site{GPSD: gpsd.Addr().String()}})
	if !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v", err)
	}
}
