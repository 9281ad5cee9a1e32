package api

import (
	"net"
	"sync"
)

const maxConnections = 256

// cappedListener closes any connection beyond maxConnections at once, so that its client is not left hanging.
type cappedListener struct {
	net.Listener
	slots chan struct{}
}

type cappedConn struct {
	net.Conn
	leave func()
}

func capConnections(l net.Listener) net.Listener {
	return cappedListener{l, make(chan struct{}, maxConnections)}
}

func (l cappedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		select {
		case l.slots <- struct{}{}:
			return &cappedConn{conn, sync.OnceFunc(func() { <-l.slots })}, nil
		default:
			conn.Close()
		}
	}
}

func (c *cappedConn) Close() error {
	defer c.leave()
	return c.Conn.Close()
}
