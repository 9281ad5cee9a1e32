package daemon

import (
	"github.com/nats-io/nats.go"

	"sensed/internal/cli/config"
	"sensed/internal/fleet/hub"
)

// connect joins a cluster, or starts the embedded server.
func (p *process) connect(cfg HubConfig, dir string) (conn *nats.Conn, url string, err error) {
	if cfg.Join != nil {
		conn, err = cfg.Join.Connect(nats.RetryOnFailedConnect(true), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { p.log.Warn("NATS", "error", err) }))
		return conn, cfg.Join.String(), err
	}
	cfg.Embedded.Dir, cfg.Embedded.Log = dir, p.log
	server, err := hub.StartServer(cfg.Embedded)
	if err != nil {
		return nil, "", config.Bad("nats-listen", err)
	}
	p.atExit(server.Close)
	conn, err = server.Connect()
	return conn, server.URL(), err
}
