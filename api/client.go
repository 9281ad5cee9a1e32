package api

import (
	"context"
	"sync"
)

// A client is dropped when it is clientQueue messages behind. That is room for
// a call ending on every airband channel at once.
const clientQueue = 4096

// client holds the messages that wait for one reader of the stream.
type client struct {
	// due says that messages may be waiting. It is closed when the daemon stops.
	due chan struct{}
	// drop cuts the connection without waiting.
	drop context.CancelFunc
	// brief says that it wants calls without their measurements.
	brief bool

	mu    sync.Mutex
	queue [][]byte
}

func (c *client) offer(text []byte) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) >= clientQueue {
		return false
	}
	c.queue = append(c.queue, text)
	select {
	case c.due <- struct{}{}:
	default:
	}
	return true
}

func (c *client) pop() (text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		c.queue = nil
		return nil
	}
	text, c.queue[0] = c.queue[0], nil
	c.queue = c.queue[1:]
	return text
}

func (c *client) feed(ctx context.Context, send func([]byte) error) error {
	for open := true; ; {
		for text := c.pop(); text != nil; text = c.pop() {
			if err := send(text); err != nil {
				return err
			}
		}
		if !open {
			return nil
		}
		select {
		case _, open = <-c.due:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
