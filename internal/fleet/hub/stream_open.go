package hub

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"sensed/internal/fleet/link"
)

// openStream makes the stream if there is none. It leaves the settings of one that exists as its operator made them.
func openStream(ctx context.Context, conn *nats.Conn, hub Config) (jetstream.Stream, error) {
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	stream, err := js.Stream(ctx, link.Stream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		cfg := jetstream.StreamConfig{Name: link.Stream, Subjects: []string{link.Root + ".*.*"}, MaxAge: streamAge, MaxBytes: hub.MaxBytes, Replicas: hub.Replicas}
		if cfg.Replicas == 0 && conn.ConnectedClusterName() != "" {
			cfg.Replicas = 3
		}
		stream, err = js.CreateStream(ctx, cfg)
	}
	return stream, err
}
