package hub

import (
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"sensed/internal/fleet/link"
)

// ServerConfig describes the NATS server that a hub embeds.
type ServerConfig struct {
	Addr *net.TCPAddr
	Dir  string
	// Passwords are by station. Without any, only loopback is served, and anyone there is let in.
	Passwords map[string]string
	TLS       *tls.Config
	// PrivateNetwork lets other machines give their passwords without TLS.
	PrivateNetwork bool
	Log            *slog.Logger
}

// Server is an embedded NATS server with JetStream.
type Server struct {
	nats     *server.Server
	secure   bool
	password string
}

var (
	errOpen    = errors.New("it is open to other machines, so stations need passwords: give --passwords FILE, or use 127.0.0.1")
	errInClear = errors.New("the stations' passwords would cross the network in clear: give --tls-cert and --tls-key, or " + link.PrivateRemedy)
)

// ownUser cannot be a station's name.
const ownUser = " hub"

// StartServer returns once the server listens.
func StartServer(cfg ServerConfig) (*Server, error) {
	switch {
	case cfg.Addr.IP.IsLoopback():
	case len(cfg.Passwords) == 0:
		return nil, errOpen
	case cfg.TLS == nil && !cfg.PrivateNetwork:
		return nil, errInClear
	}
	s := &Server{secure: cfg.TLS != nil}
	opts := &server.Options{
		Port: cfg.Addr.Port, NoSigs: true, TLSConfig: cfg.TLS, TLSTimeout: 10, AuthTimeout: 10,
		JetStream: true, StoreDir: cfg.Dir, SyncInterval: 2 * time.Second,
		// The hub refuses and counts what is too long, so the server lets it through.
		MaxPayload: 1 << 20, MaxConn: 2 * maxStations, MaxSubs: 64,
	}
	if cfg.Addr.IP != nil {
		opts.Host = cfg.Addr.IP.String()
	}
	if opts.Port == 0 {
		opts.Port = server.RANDOM_PORT
	}
	if len(cfg.Passwords) > 0 {
		s.password = rand.Text()
		opts.Users = []*server.User{{Username: ownUser, Password: s.password}}
	}
	for name, password := range cfg.Passwords {
		user := &server.User{Username: name, Password: password}
		if name != link.HubUser {
			user.Permissions = &server.Permissions{
				Publish:   &server.SubjectPermission{Allow: []string{link.StationSubjects(name)}},
				Subscribe: &server.SubjectPermission{Allow: []string{link.Inbox(name) + ".>"}},
			}
		}
		opts.Users = append(opts.Users, user)
	}
	var err error
	if s.nats, err = server.NewServer(opts); err != nil {
		return nil, err
	}
	log := &serverLog{log: cfg.Log, fatal: make(chan error, 1)}
	s.nats.SetLogger(log, false, false)
	s.nats.Start()
	for !s.nats.ReadyForConnections(50 * time.Millisecond) {
		select {
		case err := <-log.fatal:
			s.Close()
			return nil, fmt.Errorf("%w: choose another port, or stop the program that holds it", err)
		default:
		}
	}
	return s, nil
}

func (s *Server) URL() string {
	if s.secure {
		return "tls://" + s.nats.Addr().String()
	}
	return "nats://" + s.nats.Addr().String()
}

// Connect gives the hub its own connection, which needs no socket.
func (s *Server) Connect() (*nats.Conn, error) {
	return nats.Connect("", nats.InProcessServer(s.nats), nats.UserInfo(ownUser, s.password), nats.MaxReconnects(-1), nats.Timeout(time.Minute))
}

func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// serverLog passes on the server's errors, one in 10 s at most, since any client can cause them.
type serverLog struct {
	log   *slog.Logger
	fatal chan error

	mu   sync.Mutex
	last time.Time
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}
func (*serverLog) Warnf(string, ...any)   {}

func (l *serverLog) Errorf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	l.mu.Lock()
	defer l.mu.Unlock()
	// A parser's error quotes what the client sent, which may be its password.
	if time.Since(l.last) > 10*time.Second && !strings.Contains(text, "parser") {
		l.last = time.Now()
		l.log.Warn("NATS server", "error", text)
	}
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}
