package daemon

import (
	"log/slog"
	"os"
	"testing"
	"time"
)

func TestLibrariesNeverWaitForStandardError(t *testing.T) {
	unread, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer unread.Close()
	defer slog.SetDefault(slog.Default())
	stderr := os.Stderr
	os.Stderr = pipe
	log, closeLog := newLog(false, slog.LevelInfo)
	if os.Stderr = stderr; slog.Default() != log {
		t.Fatal("the default logger bypasses the queue")
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for range 10_000 {
			slog.Warn("a handshake failed")
		}
		closeLog()
		slog.Warn("a connection that outlived the daemon")
	}()
	select {
	case <-done:
	case <-time.After(time.Minute):
		t.Error("logging waits for a reader")
	}
}
