package hub

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"sensed/internal/fleet/link"
)

var errNoRoom = errors.New("the NATS server has no room for a stream")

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
		if stream, err = js.CreateStream(ctx, cfg); lacksRoom(err) {
			err = fmt.Errorf("%w of %d MB: lower --stream-mb, or give it more disk or a higher max_file_store (%w)", errNoRoom, cfg.MaxBytes/1e6, err)
		}
	}
	return stream, err
}

// lacksRoom goes by the words, since a cluster has one code for all its reasons to find no place for a stream.
func lacksRoom(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && strings.Contains(refusal.Description, "insufficient storage")
}
