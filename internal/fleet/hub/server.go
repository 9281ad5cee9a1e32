package hub

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"sensed/internal/fleet/link"
)

// ServerConfig describes the NATS server that a hub embeds.
type ServerConfig struct {
	Addr *net.TCPAddr
	Dir  string
	// MaxBytes bounds the stream, and is 1000 MB if zero. It gets less if the disk would not also hold HistoryBytes of other files in Dir.
	MaxBytes, HistoryBytes int64
	// Passwords are by station. Without any, only loopback is served, and anyone there is let in.
	Passwords map[string]string
	TLS       *tls.Config
	// PrivateNetwork lets other machines give their passwords without TLS.
	PrivateNetwork bool
	// Health, if set, is told at each check why no reports are taken, and nil once when they are again.
	Health func(error)
	Log    *slog.Logger

	// Tests replace the disk's free space, and the time between checks.
	freeBytes  func(dir string) int64
	checkEvery time.Duration
}

// Server is an embedded NATS server that holds the stream.
//
// JetStream takes nothing more after one failed write, until it is started anew. While the disk is full, a server without
// JetStream therefore holds the port, and stations learn at once that their reports must wait. The whole server is
// exchanged, since a client that stayed connected could make a new stream while the old one was being read from disk.
type Server struct {
	cfg      ServerConfig
	addr     *net.TCPAddr
	password string
	log      *serverLog
	nats     atomic.Pointer[server.Server]
	// conn is nil unless the stream is open.
	conn *nats.Conn
	// loggedBytes is the stream's bound as the log last gave it.
	loggedBytes int64

	stop     context.CancelFunc
	watching sync.WaitGroup
}

var (
	errOpen    = errors.New("it is open to other machines, so stations need passwords: give --passwords FILE, or use 127.0.0.1")
	errInClear = errors.New("the stations' passwords would cross the network in clear: give --tls-cert and --tls-key, or " + link.PrivateRemedy)
)

// ownUser cannot be a station's name.
const ownUser = " hub"

// StartServer returns once the server listens. A full disk is no error: the server waits for room.
func StartServer(cfg ServerConfig) (*Server, error) {
	switch {
	case cfg.Addr.IP.IsLoopback():
	case len(cfg.Passwords) == 0:
		return nil, errOpen
	case cfg.TLS == nil && !cfg.PrivateNetwork:
		return nil, errInClear
	}
	cfg.MaxBytes, cfg.checkEvery = cmp.Or(cfg.MaxBytes, 1e9), cmp.Or(cfg.checkEvery, time.Second)
	if cfg.freeBytes == nil {
		cfg.freeBytes = freeBytes
	}
	if cfg.Health == nil {
		cfg.Health = func(error) {}
	}
	s := &Server{cfg: cfg, addr: cfg.Addr, password: rand.Text(), loggedBytes: cfg.MaxBytes}
	s.log = &serverLog{log: cfg.Log, fatal: make(chan error, 1)}
	if err := s.restart(false); err != nil {
		return nil, fmt.Errorf("%w: choose another port, or stop the program that holds it", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop, s.addr = stop, s.nats.Load().Addr().(*net.TCPAddr)
	// A fault is met again, and reported, at the first check.
	_ = s.resume(ctx)
	s.watching.Go(func() { s.watch(ctx) })
	return s, nil
}

func (s *Server) options(withStream bool) *server.Options {
	opts := &server.Options{
		Port: cmp.Or(s.addr.Port, server.RANDOM_PORT), NoSigs: true, TLSConfig: s.cfg.TLS, TLSTimeout: 10, AuthTimeout: 10,
		// Left to itself, JetStream refuses a stream whose bound is over three quarters of the free space.
		JetStream: withStream, StoreDir: s.cfg.Dir, SyncInterval: 2 * time.Second, JetStreamMaxStore: unlimitedBytes,
		// The hub refuses and counts what is too long, so the server lets it through.
		MaxPayload: 1 << 20, MaxConn: 2 * maxStations, MaxSubs: 64,
	}
	if s.cfg.Addr.IP != nil {
		opts.Host = s.cfg.Addr.IP.String()
	}
	if len(s.cfg.Passwords) > 0 {
		opts.Users = []*server.User{{Username: ownUser, Password: s.password}}
	}
	for name, password := range s.cfg.Passwords {
		user := &server.User{Username: name, Password: password}
		if name != link.HubUser {
			user.Permissions = &server.Permissions{
				Publish:   &server.SubjectPermission{Allow: []string{link.StationSubjects(name)}},
				Subscribe: &server.SubjectPermission{Allow: []string{link.Inbox(name) + ".>"}},
			}
		}
		opts.Users = append(opts.Users, user)
	}
	return opts
}

// restart replaces any server that runs, and returns once the new one listens.
func (s *Server) restart(withStream bool) error {
	s.shutDown()
	next, err := server.NewServer(s.options(withStream))
	if err != nil {
		return err
	}
	next.SetLogger(s.log, false, false)
	next.Start()
	for !next.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-s.log.fatal:
			next.Shutdown()
			return err
		default:
		}
	}
	s.nats.Store(next)
	return nil
}

func (s *Server) shutDown() {
	s.conn.Close()
	s.conn = nil
	if old := s.nats.Swap(nil); old != nil {
		old.Shutdown()
		old.WaitForShutdown()
	}
}

func (s *Server) URL() string {
	if s.cfg.TLS != nil {
		return "tls://" + s.addr.String()
	}
	return "nats://" + s.addr.String()
}

// Connect gives the hub its own connection, which needs no socket, and outlasts the server's restarts.
func (s *Server) Connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s), nats.UserInfo(ownUser, s.password), nats.Timeout(time.Minute),
		nats.RetryOnFailedConnect(true), nats.MaxReconnects(-1), nats.ReconnectWait(50*time.Millisecond), nats.ReconnectBufSize(-1))
}

// InProcessConn makes a Server a nats.InProcessConnProvider.
func (s *Server) InProcessConn() (net.Conn, error) {
	if running := s.nats.Load(); running != nil {
		return running.InProcessConn()
	}
	return nil, server.ErrServerNotRunning
}

func (s *Server) Close() {
	s.stop()
	s.watching.Wait()
	s.shutDown()
}
