package daemon

import (
	"context"
	"log/slog"
	"net"
	"path/filepath"
	"testing"
	"time"
)

func TestTheWatchdogIsFedOnlyOnAnAnswer(t *testing.T) {
	// A socket's path must be short.
	t.Chdir(t.TempDir())
	socket, err := net.ListenPacket("unixgram", "s")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	t.Setenv("NOTIFY_SOCKET", filepath.Join(".", "s"))
	t.Setenv("WATCHDOG_USEC", "4000")
	answers := make(chan bool)
	stop := tellSystemd(t.Context(), func(context.Context) bool { return <-answers }, slog.New(slog.DiscardHandler))
	for _, responds := range []bool{false, true, false, false} {
		answers <- responds
	}
	close(answers)
	stop()
	_ = socket.SetReadDeadline(time.Now().Add(time.Minute))
	for _, want := range []string{"READY=1", "WATCHDOG=1", "STOPPING=1"} {
		buf := make([]byte, 64)
		if n, _, err := socket.ReadFrom(buf); err != nil || string(buf[:n]) != want {
			t.Fatalf("systemd was told %q, want %q: %v", buf, want, err)
		}
	}
}
