package hub

import (
	"context"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
)

// mostHeadroomBytes is kept free in the stream for what comes between two checks. It is 19 s of 200 busy stations.
const mostHeadroomBytes = 16e6

// fit makes the stream if there is none, bounds it by the room that there is, and deletes the oldest messages.
func (s *Server) fit(ctx context.Context) (boundBytes int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	js, err := jetstream.New(s.conn)
	if err != nil {
		return 0, err
	}
	stream, err := openStream(ctx, s.conn, Config{MaxBytes: s.cfg.MaxBytes})
	if err != nil {
		return 0, fmt.Errorf("the stream cannot be opened: %w", err)
	}
	cfg, state := stream.CachedInfo().Config, stream.CachedInfo().State
	boundBytes = streamBound(s.cfg.MaxBytes, cfg.MaxBytes, int64(state.Bytes)+s.cfg.freeBytes(s.cfg.Dir), s.cfg.HistoryBytes-bytesIn(s.cfg.Dir))
	// Stations can send a backlog faster than a hub reads it. A full stream therefore makes them wait, and only trim deletes.
	if cfg.MaxBytes != boundBytes || cfg.Discard != jetstream.DiscardNew {
		cfg.MaxBytes, cfg.Discard = boundBytes, jetstream.DiscardNew
		if _, err := js.UpdateStream(ctx, cfg); err != nil {
			return 0, fmt.Errorf("the stream cannot be resized: %w", err)
		}
	}
	return boundBytes, trim(ctx, stream, boundBytes)
}

// streamBound returns the bound for a stream that has one of nowBytes. It shares roomBytes with history, which may grow by historyBytes.
func streamBound(wantedBytes, nowBytes, roomBytes, historyBytes int64) int64 {
	roomBytes -= server.FileStoreMaxBlkSize + openFromBytes
	// Where history alone could fill the disk, the stream takes a tenth, which shortens history by no more than that.
	bound := min(wantedBytes, max(roomBytes-max(0, historyBytes), roomBytes/10, leastStreamBytes))
	// Free space changes all the time, and each new bound is a write and a line in the log.
	if bound != wantedBytes && bound >= nowBytes-nowBytes/10 && bound <= 2*nowBytes {
		return nowBytes
	}
	return bound
}

// trim makes room in a stream that is nearly full. It deletes only what every hub that is reading has passed.
func trim(ctx context.Context, stream jetstream.Stream, boundBytes int64) error {
	state, headroomBytes := stream.CachedInfo().State, min(boundBytes/4, mostHeadroomBytes)
	overBytes := int64(state.Bytes) + headroomBytes - boundBytes
	if overBytes <= 0 || state.Consumers == 0 {
		return nil
	}
	// It frees the headroom twice over, so as not to run at every check.
	keepFrom := state.FirstSeq + min(state.Msgs, 1+uint64(overBytes+headroomBytes)/(state.Bytes/state.Msgs))
	readers := stream.ListConsumers(ctx)
	for reader := range readers.Info() {
		if reader.NumPending > 0 {
			keepFrom = min(keepFrom, reader.Delivered.Stream+1)
		}
	}
	if readers.Err() != nil || keepFrom <= state.FirstSeq {
		return readers.Err()
	}
	return stream.Purge(ctx, jetstream.WithPurgeSequence(keepFrom))
}
