package hub

import (
	"bufio"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"sensed/internal/fleet/link"
)

// logbook keeps what is logged.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) count(text string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), text)
}

func (l *logbook) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func joinAt(t *testing.T, url string) *logbook {
	urls, _ := link.ParseURLs(url)
	log := new(logbook)
	conn, err := Join(link.Access{URLs: urls, User: link.HubUser}, Config{MaxBytes: 1e9, Log: log.logger()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return log
}

// mockNATS greets its clients as servers of each version in turn, and hangs up at their first request. An empty version is a server that is down.
func mockNATS(t *testing.T, versions ...string) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for _, version := range versions {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			if version != "" {
				fmt.Fprintf(conn, `INFO {"version":%q,"max_payload":1000}`+"\r\n", version)
				for lines := bufio.NewScanner(conn); lines.Scan() && !strings.HasPrefix(lines.Text(), "PUB"); {
					if lines.Text() == "PING" {
						fmt.Fprint(conn, "PONG\r\n")
					}
				}
			}
			conn.Close()
		}
		listener.Close()
	}()
	return listener.Addr().String()
}

func TestAnOldServerIsNamedWheneverItIsReached(t *testing.T) {
	for _, versions := range [][]string{{"2.9.25"}, {"", "1.11.0"}, {"2.10.0", "2.9.0-beta.1"}} {
		log := joinAt(t, mockNATS(t, versions...))
		await(t, fmt.Sprint("the last of ", versions), func() bool { return log.count("version="+versions[len(versions)-1]) > 0 })
		if n := log.count("too old: upgrade it to 2.10"); n != 1 {
			t.Errorf("of %q, %d were called too old", versions, n)
		}
	}
}

func TestAServerWithoutRoomIsNamed(t *testing.T) {
	small, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, JetStream: true, StoreDir: t.TempDir(), JetStreamMaxStore: 900e6})
	if err != nil {
		t.Fatal(err)
	}
	defer small.Shutdown()
	if small.Start(); !small.ReadyForConnections(30 * time.Second) {
		t.Fatal("the server did not start")
	}
	log := joinAt(t, small.ClientURL())
	await(t, "the cause", func() bool { return log.count("no room for a stream of 1000 MB: lower --stream-mb") > 0 })
}
