package api

import (
	"context"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	// Clients have nothing to say, so a longer message ends the connection.
	maxClientBytes = 1024
	writeTimeout   = 10 * time.Second
	pingEvery      = 20 * time.Second
	pongTimeout    = 3 * pingEvery
)

// feed sends messages until that fails or ctx is done. It returns nil when the daemon stops.
type feed func(ctx context.Context, send func(text []byte) error) error

// relay serves a WebSocket client from messages, until they end, the client
// leaves or ctx is done. It closes conn, and returns what ended it.
func relay(ctx context.Context, conn *websocket.Conn, messages feed) error {
	ctx, end := context.WithCancelCause(ctx)
	var helpers sync.WaitGroup
	context.AfterFunc(ctx, func() { conn.Close() })
	helpers.Go(func() { end(discardInput(conn)) })
	helpers.Go(func() { end(keepPinging(ctx, conn)) })
	err := messages(ctx, func(text []byte) error {
		if err := conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
			return err
		}
		return conn.WriteMessage(websocket.TextMessage, text)
	})
	if err == nil {
		goodbye := websocket.FormatCloseMessage(websocket.CloseGoingAway, "sensed is stopping")
		err = conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(writeTimeout))
	}
	end(err)
	helpers.Wait()
	return context.Cause(ctx)
}

func keepPinging(ctx context.Context, conn *websocket.Conn) (err error) {
	for tick := time.Tick(pingEvery); err == nil; {
		select {
		case <-tick:
			err = conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// discardInput reads until conn fails, which serves its pings, pongs and close.
func discardInput(conn *websocket.Conn) error {
	alive := func(string) error { return conn.SetReadDeadline(time.Now().Add(pongTimeout)) }
	conn.SetReadLimit(maxClientBytes)
	conn.SetPongHandler(alive)
	err := alive("")
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	return err
}
