package uplink

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"sensed/fusion"
)

// fixLifetime is how long a position stands without a new fix. An aircraft has moved far by then.
const fixLifetime = 10 * time.Second

// GPS follows a gpsd. It is safe for concurrent use.
type GPS struct {
	mu  sync.Mutex
	fix fusion.Position
	at  time.Time
}

// Position returns the latest fix, unless it is stale.
func (g *GPS) Position() (fusion.Position, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.fix, time.Since(g.at) < fixLifetime
}

// Follow reads fixes from addr until ctx is done, and connects again after any fault.
func (g *GPS) Follow(ctx context.Context, addr string, log *slog.Logger) {
	for warned := false; ; {
		err := g.watch(ctx, addr)
		if _, fixed := g.Position(); ctx.Err() == nil && (fixed || !warned) {
			log.Warn("no position from gpsd, so trying again", "gpsd", addr, "error", err)
			warned = true
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(2 * time.Second):
		}
	}
}

func (g *GPS) watch(ctx context.Context, addr string) error {
	conn, err := (&net.Dialer{Timeout: fixLifetime}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := io.WriteString(conn, `?WATCH={"enable":true,"json":true};`+"\n"); err != nil {
		return err
	}
	lines := bufio.NewScanner(conn)
	for conn.SetReadDeadline(time.Now().Add(3*fixLifetime)) == nil && lines.Scan() {
		if fix, found := parseFix(lines.Bytes()); found {
			g.mu.Lock()
			g.fix, g.at = fix, time.Now()
			g.mu.Unlock()
		}
	}
	return cmp.Or(lines.Err(), io.EOF)
}

// parseFix returns the position in a line from gpsd, if it holds one.
func parseFix(line []byte) (fix fusion.Position, found bool) {
	var tpv struct {
		Class                 string
		Mode                  int
		Lat, Lon, AltMSL, Alt *float64
	}
	// Only mode 3 has a height, on which the radio horizon depends. Before gpsd 3.20 it was named alt.
	if json.Unmarshal(line, &tpv) != nil || tpv.Class != "TPV" || tpv.Mode != 3 || tpv.Lat == nil || tpv.Lon == nil || cmp.Or(tpv.AltMSL, tpv.Alt) == nil {
		return fix, false
	}
	fix = fusion.Position{LatitudeDeg: *tpv.Lat, LongitudeDeg: *tpv.Lon, AltitudeM: *cmp.Or(tpv.AltMSL, tpv.Alt)}
	return fix, fix.Valid()
}
