package hub

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/nats-io/nats.go"

	"sensed/internal/fleet/link"
)

// Join connects to outside NATS servers, which need not be up yet. Whenever it reaches one, it logs what makes that one unfit.
func Join(access link.Access, cfg Config) (*nats.Conn, error) {
	// logged has the faults since the last connection, by whether they were the network's. The handlers run on one goroutine.
	logged := map[bool]bool{}
	reached := func(conn *nats.Conn) {
		clear(logged)
		// Reading several parts of the band takes a consumer with several subjects, which came with 2.10.
		if version := conn.ConnectedServerVersion(); tooOld(version) {
			cfg.Log.Error("the NATS server is too old: upgrade it to 2.10 or later", "server", conn.ConnectedUrl(), "version", version)
		}
		ctx, cancel := context.WithTimeout(context.Background(), requestTimeout)
		defer cancel()
		if _, err := openStream(ctx, conn, cfg); errors.Is(err, errNoRoom) {
			cfg.Log.Error("the hub takes no reports, so they wait at the stations", "error", err)
		}
	}
	return access.Connect(nats.RetryOnFailedConnect(true), nats.ConnectHandler(reached), nats.ReconnectHandler(reached),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { cfg.Log.Warn("NATS", "error", err) }),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			_, network := errors.AsType[*net.OpError](err)
			if network = network || errors.Is(err, nats.ErrNoServers); !logged[network] {
				logged[network] = true
				cfg.Log.Warn("NATS cannot be joined, so trying again: check its address, the password and the certificate", "error", err)
			}
		}))
}

func tooOld(version string) bool {
	var major, minor int
	_, err := fmt.Sscanf(version, "%d.%d", &major, &minor)
	return err == nil && (major < 2 || major == 2 && minor < 10)
}
