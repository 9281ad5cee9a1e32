package link

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
)

// dialer takes every connection to one address, whatever host was asked for.
type dialer string

func (d dialer) Dial(network, _ string) (net.Conn, error) { return net.Dial(network, string(d)) }

func TestAPasswordGoesInClearOnlyOnLoopbackOrAPrivateNetwork(t *testing.T) {
	for _, c := range []struct {
		urls          string
		private, sent bool
	}{
		{"hub.example", false, false}, {"localhost,hub.example", false, false}, {"tls://hub.example", true, false},
		{"hub.example", true, true}, {"localhost", false, true},
	} {
		// The mock offers no TLS, and keeps the first thing that it is told.
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		heard := make(chan string, 1)
		go func() {
			defer close(heard)
			conn, err := listener.Accept()
			if listener.Close(); err != nil {
				return
			}
			defer conn.Close()
			fmt.Fprint(conn, "INFO {\"auth_required\":true}\r\n")
			line, _ := bufio.NewReader(conn).ReadString('\n')
			heard <- line
		}()
		access := Access{User: "north", Password: "correct-horse", PrivateNetwork: c.private}
		if access.URLs, err = ParseURLs(c.urls); err != nil {
			t.Fatal(err)
		}
		conn, err := access.Connect(nats.SetCustomDialer(dialer(listener.Addr().String())), nats.SkipHostLookup(), nats.NoReconnect())
		conn.Close()
		if line := <-heard; strings.Contains(line, access.Password) != c.sent {
			t.Errorf("%+v: the server was told %q, and the client got %v", c, line, err)
		}
	}
}
