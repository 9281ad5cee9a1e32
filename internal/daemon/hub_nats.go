package daemon

import (
	"github.com/nats-io/nats.go"

	"sensed/detect/event"
	"sensed/internal/cli/config"
	"sensed/internal/fleet/hub"
)

// connect joins a cluster, or starts the embedded server.
func (p *process) connect(cfg HubConfig, dir string) (conn *nats.Conn, url string, err error) {
	if cfg.Join != nil {
		conn, err = hub.Join(*cfg.Join, cfg.Config)
		return conn, cfg.Join.String(), err
	}
	cfg.Embedded.Dir, cfg.Embedded.Log, cfg.Embedded.MaxBytes = dir, p.log, cfg.MaxBytes
	cfg.Embedded.Health = func(err error) { cfg.Board.Observe(event.Storage{Store: "stream of reports", Err: err}) }
	if !p.NoHistory {
		cfg.Embedded.HistoryBytes = int64(p.HistoryMB * 1e6)
	}
	server, err := hub.StartServer(cfg.Embedded)
	if err != nil {
		return nil, "", config.Bad("nats-listen", err)
	}
	p.atExit(server.Close)
	conn, err = server.Connect()
	return conn, server.URL(), err
}
