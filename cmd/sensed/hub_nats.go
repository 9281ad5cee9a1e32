package main

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"

	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/fleet/hub"
	"sensed/internal/fleet/link"
)

const defaultNATSListen = "127.0.0.1:" + link.DefaultPort

// configNATS says which cluster to join, or how to embed a server.
func (c *hubCmd) configNATS(own *daemon.HubConfig) (err error) {
	if c.NATS != "" {
		if c.NATSListen+c.Passwords+c.TLSCert+c.TLSKey != "" {
			return config.Bad("nats", errors.New("no server is embedded, so leave out --nats-listen, --passwords, --tls-cert and --tls-key"))
		}
		access, err := c.access("nats", c.NATS, link.HubUser, c.PrivateNetwork)
		own.Join = &access
		return err
	}
	if c.accessFlags != (accessFlags{}) {
		return config.Bad("nats", errors.New("--password-file and --ca are for joining a server: give its URL, or use --passwords and --tls-cert"))
	}
	cfg := &own.Embedded
	cfg.PrivateNetwork = c.PrivateNetwork
	if cfg.Addr, err = net.ResolveTCPAddr("tcp", cmp.Or(c.NATSListen, defaultNATSListen)); err != nil {
		return config.Bad("nats-listen", fmt.Errorf("%w: write it like %s", err, defaultNATSListen))
	}
	if c.Passwords != "" {
		if cfg.Passwords, err = hub.LoadPasswords(c.Passwords); err != nil {
			return config.Bad("passwords", err)
		}
	}
	if c.TLSCert+c.TLSKey != "" {
		pair, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return config.Bad("tls-cert", fmt.Errorf("%w: give a certificate, and its key in --tls-key, both in PEM form", err))
		}
		cfg.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	}
	return nil
}
