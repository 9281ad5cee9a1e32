package daemon

import (
	"errors"
	"fmt"
	"net"
	"syscall"

	"sensed/api"
	"sensed/internal/cli/config"
	"sensed/internal/fleet/link"
)

// Web says where the API is served, and who may use it.
type Web struct {
	Listen, WebConfig string
	Public            bool
	// PrivateNetwork lets other machines give their passwords without TLS.
	PrivateNetwork bool
}

type endpoint struct {
	net.Listener
	access api.Access
}

func (e *endpoint) url() string { return e.access.Scheme() + "://" + e.Addr().String() }

func (f Web) listen() (*endpoint, error) {
	address := f.Listen
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, config.Bad("listen", fmt.Errorf("%w: write it like 127.0.0.1:11837", err))
	}
	var access api.Access
	if f.WebConfig != "" {
		if access, err = api.LoadAccess(f.WebConfig); err != nil {
			return nil, config.Bad("web-config", err)
		}
	}
	access.Public, access.Exposed = f.Public, !addr.IP.IsLoopback() && !f.PrivateNetwork
	switch {
	case access.InClear() && access.Authenticates():
		return nil, config.Bad("web-config", fmt.Errorf("its passwords would cross the network in clear: add tls_server_config to %s, or %s", f.WebConfig, link.PrivateRemedy))
	case addr.IP.IsLoopback() || f.Public || access.Authenticates():
	case f.WebConfig != "":
		return nil, config.Bad("web-config", fmt.Errorf("%s lets anyone in, and %q is open to other machines: add basic_auth_users, or RequireAndVerifyClientCert, or --public", f.WebConfig, address))
	default:
		return nil, config.Bad("listen", fmt.Errorf("%q is open to other machines: set a password with --web-config, add --public to let them read everything, or use 127.0.0.1", address))
	}
	listener, err := net.ListenTCP("tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, config.Bad("listen", fmt.Errorf("%s is already in use: stop the program that holds it, or choose another port", address))
	case err != nil:
		return nil, config.Bad("listen", fmt.Errorf("%w: choose an address of this machine and a port above 1023", err))
	}
	return &endpoint{listener, access}, nil
}
