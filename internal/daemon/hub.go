package daemon

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"sensed/internal/board"
	"sensed/internal/cli/config"
	"sensed/internal/fleet/hub"
	"sensed/internal/fleet/link"
	"sensed/internal/spectrum"
	"sensed/internal/station/state"
	"sensed/internal/store/history"
	"sensed/internal/store/setup"
	"sensed/internal/wire"
)

// HubConfig is what is particular to a hub.
type HubConfig struct {
	hub.Config
	Settings board.Settings
	// Join names the NATS servers to join. Without it, one is embedded.
	Join     *link.Access
	Embedded hub.ServerConfig
	// HasSecrets says that NATS uses passwords or certificates.
	HasSecrets bool
	// Rehearsal takes simulated stations, and marks everything as simulated.
	Rehearsal bool

	// simulate, if set, runs simulated stations against the embedded server until ctx is done.
	simulate func(ctx context.Context, url string, log *slog.Logger) error
}

// Hub fuses what stations send, until ctx is done.
func Hub(ctx context.Context, cfg Config, own HubConfig) error {
	return serve(ctx, cfg, own.Rehearsal, func(p *process) (role, error) { return p.openHub(ctx, own) })
}

// connectedHub is a hub with the stream that it reads, and any stations that it simulates.
type connectedHub struct {
	*hub.Hub
	conn     *nats.Conn
	simulate func(context.Context) error
}

func (h connectedHub) Run(ctx context.Context) error {
	running, ctx := errgroup.WithContext(ctx)
	if h.simulate != nil {
		running.Go(func() error { return h.simulate(ctx) })
	}
	h.Hub.Run(ctx, h.conn)
	return running.Wait()
}

func (p *process) openHub(ctx context.Context, cfg HubConfig) (_ role, err error) {
	var h connectedHub
	b := board.New(cfg.Settings, cfg.Rehearsal)
	cfg.Board, cfg.Log = b, p.log
	if h.Hub, err = hub.New(cfg.Config); err != nil {
		return nil, err
	}
	dir := cmp.Or(p.DataDir, filepath.Join(state.Dir(""), "hub"))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, config.BadDataDir(err)
	}
	// The stream needs the directory to itself, with or without history.
	if _, err := p.lockDataDir(dir, false, true); err != nil {
		return nil, err
	}
	var url string
	if h.conn, url, err = p.connect(cfg, dir); err != nil {
		return nil, err
	}
	p.atExit(h.conn.Close)
	describe := func() any { return setup.Setup{Version: p.Version, Settings: wire.NewSettings(b.Status().Settings)} }
	store, err := p.openHistory(history.Config{Dir: dir, Fused: true, Origin: time.Now(), Settings: describe}, b)
	if err != nil {
		return nil, err
	}
	if store != nil {
		var mark hub.Mark
		if err := store.Mark(ctx, &mark); err != nil {
			p.log.Warn("the hub's place cannot be read, so it starts from the beginning of the stream", "error", err)
			mark = hub.Mark{}
		}
		h.Remember(store, mark)
	}
	if p.log.Info("listening", "url", p.endpoint.url(), "nats", url); cfg.HasSecrets {
		p.reloads.notes = append(p.reloads.notes, "the passwords and certificates of NATS are not reloaded: restart the hub after changing them")
	}
	p.name = link.HubUser
	p.subscribeAll(b, store, true)
	if p.sources.Fleet, p.sources.Retire, p.sources.Spectra = h.Fleet, h.Retire, spectrum.NewLive(); cfg.simulate != nil {
		h.simulate = func(ctx context.Context) error { return cfg.simulate(ctx, url, p.log) }
	}
	return h, nil
}
