package daemon

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"os"
	"sync/atomic"
	"time"
)

func newLog(simulated bool, least slog.Level) (log *slog.Logger, closeLog func()) {
	stderr := newLogQueue(os.Stderr)
	if log = slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: least})); simulated {
		log = log.With("simulated", true)
	}
	// The HTTP server and libraries log through the default, and must not wait either.
	slog.SetDefault(log)
	return log, stderr.close
}

// logQueue writes log lines from a goroutine of its own, so that a paused
// terminal or a full pipe cannot stall detection. When it is full it drops
// lines, and later says how many.
type logQueue struct {
	lines   chan []byte
	done    chan struct{}
	dropped atomic.Uint64
}

func newLogQueue(w io.Writer) *logQueue {
	q := &logQueue{lines: make(chan []byte, 4096), done: make(chan struct{})}
	go func() {
		defer close(q.done)
		for line := <-q.lines; line != nil; line = <-q.lines {
			if n := q.dropped.Swap(0); n > 0 {
				fmt.Fprintf(w, "level=WARN msg=\"log lines were dropped\" count=%d\n", n)
			}
			_, _ = w.Write(line) // There is nowhere left to report a failure.
		}
	}()
	return q
}

func (q *logQueue) Write(line []byte) (int, error) {
	select {
	case q.lines <- bytes.Clone(line):
	default:
		q.dropped.Add(1)
	}
	return len(line), nil
}

// close gives the queued lines a moment to be written. Later ones are lost.
func (q *logQueue) close() {
	limit := time.After(200 * time.Millisecond)
	select {
	case q.lines <- nil:
	case <-limit:
		return
	}
	select {
	case <-q.done:
	case <-limit:
	}
}
