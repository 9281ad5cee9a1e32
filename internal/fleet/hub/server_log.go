package hub

import (
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"
)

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
