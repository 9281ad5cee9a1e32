package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/nats-io/nats.go"

	"sensed/internal/hub"
	"sensed/internal/link"
)

const defaultNATSListen = "127.0.0.1:" + link.DefaultPort

// connect joins a cluster, or starts the embedded server.
func (c *hubCmd) connect(dir string, log *slog.Logger) (conn *nats.Conn, url string, stop func(), err error) {
	if c.NATS != "" {
		if c.NATSListen+c.Passwords+c.TLSCert+c.TLSKey != "" {
			return nil, "", nil, badSetting("nats", errors.New("no server is embedded, so leave out --nats-listen, --passwords, --tls-cert and --tls-key"))
		}
		access, err := c.access("nats", c.NATS, link.HubUser)
		if err != nil {
			return nil, "", nil, err
		}
		conn, err = access.Connect(nats.RetryOnFailedConnect(true), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Warn("NATS", "error", err) }))
		return conn, access.String(), conn.Close, err
	}
	if c.accessFlags != (accessFlags{}) {
		return nil, "", nil, badSetting("nats", errors.New("--password-file and --ca are for joining a server: give its URL, or use --passwords and --tls-cert"))
	}
	cfg := hub.ServerConfig{Dir: dir, Log: log}
	if cfg.Addr, err = net.ResolveTCPAddr("tcp", cmp.Or(c.NATSListen, defaultNATSListen)); err != nil {
		return nil, "", nil, badSetting("nats-listen", fmt.Errorf("%w: write it like %s", err, defaultNATSListen))
	}
	if c.Passwords != "" {
		if cfg.Passwords, err = hub.LoadPasswords(c.Passwords); err != nil {
			return nil, "", nil, badSetting("passwords", err)
		}
	}
	if c.TLSCert+c.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, "", nil, badSetting("tls-cert", fmt.Errorf("%w: give a certificate, and its key in --tls-key, both in PEM form", err))
		}
		cfg.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	server, err := hub.StartServer(cfg)
	if err != nil {
		return nil, "", nil, badSetting("nats-listen", err)
	}
	if conn, err = server.Connect(); err != nil {
		server.Close()
		return nil, "", nil, err
	}
	return conn, server.URL(), func() {
		conn.Close()
		server.Close()
	}, nil
}
