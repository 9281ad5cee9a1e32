//go:build linux

package hub

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sys/unix"

	"sensed/internal/fleet/link"
)

// diskRig is an embedded server on a disk whose free space the test sets, with a station and a hub's connection.
type diskRig struct {
	*testing.T
	*Server
	logbook
	dir          string
	free         atomic.Int64
	fault        atomic.Pointer[error]
	station, hub jetstream.JetStream
	// acked holds each acknowledged message, by its number in the stream.
	acked map[uint64][]byte
}

func newDiskRig(t *testing.T, freeBytes int64) *diskRig {
	r := &diskRig{T: t, dir: t.TempDir(), acked: map[uint64][]byte{}}
	r.free.Store(freeBytes)
	r.start()
	t.Cleanup(func() { r.halt() })
	return r
}

func (r *diskRig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *diskRig) start() {
	var err error
	r.Server, err = StartServer(ServerConfig{
		Addr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, Dir: r.dir, HistoryBytes: 1e9, Log: r.logger(), Health: func(err error) { r.fault.Store(&err) },
		freeBytes: func(string) int64 { return r.free.Load() }, checkEvery: 10 * time.Millisecond,
	})
	r.must(err)
	urls, _ := link.ParseURLs(r.URL())
	station, err := link.Access{URLs: urls, User: "north"}.Connect()
	r.must(err)
	hub, err := r.Connect()
	r.must(err)
	r.station, _ = jetstream.New(station)
	r.hub, _ = jetstream.New(hub)
}

func (r *diskRig) halt() {
	r.station.Conn().Close()
	r.hub.Conn().Close()
	r.Close()
}

// send reports whether a message of 16 kB, a station's largest, was acknowledged.
func (r *diskRig) send() bool {
	ctx, cancel := context.WithTimeout(r.Context(), 500*time.Millisecond)
	defer cancel()
	data := bytes.Repeat(fmt.Appendf(nil, "%8d", len(r.acked)), 2000)
	ack, err := r.station.Publish(ctx, link.Subject("north", 24), data, jetstream.WithRetryAttempts(0))
	if err == nil && r.acked[ack.Sequence] != nil {
		r.Fatal("two messages have the number", ack.Sequence)
	} else if err == nil {
		r.acked[ack.Sequence] = data
	}
	return err == nil
}

func (r *diskRig) awaitFault(cause string) {
	r.Helper()
	await(r, "the fault "+cause, func() bool { err := r.fault.Load(); return err != nil && strings.Contains(fmt.Sprint(*err), cause) })
}

func (r *diskRig) stream() (stream jetstream.Stream) {
	await(r, "the stream", func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		stream, _ = r.hub.Stream(ctx, link.Stream)
		return stream != nil
	})
	return stream
}

// expectWhole waits for the server to take reports again, and checks all that it has acknowledged.
func (r *diskRig) expectWhole() {
	r.Helper()
	r.awaitFault("<nil>")
	await(r, "a report to be taken", r.send)
	stream := r.stream()
	for seq, data := range r.acked {
		if m, err := stream.GetMsg(r.Context(), seq); err != nil || !bytes.Equal(m.Data, data) {
			r.Fatalf("message %d of %d is lost or changed: %v", seq, len(r.acked), err)
		}
	}
}

// limitFiles makes this process's writes fail beyond a size of file. Tests that use it cannot run in parallel.
func limitFiles(t *testing.T, sizeBytes uint64) (lift func()) {
	var before unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_FSIZE, &before) != nil || unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: sizeBytes, Max: before.Max}) != nil {
		t.Fatal("the size of files cannot be limited")
	}
	lift = func() { _ = unix.Setrlimit(unix.RLIMIT_FSIZE, &before) }
	t.Cleanup(lift)
	return lift
}

func TestTheServerOutlastsFailedWrites(t *testing.T) {
	r := newDiskRig(t, 100e9)
	created := r.stream().CachedInfo().Created
	// Each limit falls inside a message, so a part of that is written.
	for round, limitBytes := range []uint64{500_000, 900_000} {
		await(t, "a report to be taken", r.send)
		lift := limitFiles(t, limitBytes)
		for r.send() {
		}
		r.awaitFault("file too large")
		lift()
		r.expectWhole()
		if r.count("takes no reports") != round+1 || r.count("takes reports again") != round+1 {
			t.Errorf("the log does not tell of each fault once:\n%s", r.text.String())
		}
	}
	if info := r.stream().CachedInfo(); !info.Created.Equal(created) || info.State.LastSeq != uint64(len(r.acked)) {
		t.Errorf("after %d messages the stream of %v is %+v", len(r.acked), created, info)
	}
}

func TestTheServerWaitsForRoom(t *testing.T) {
	r := newDiskRig(t, 0)
	expectRefusal := func() {
		t.Helper()
		if r.awaitFault("has 0 MB free, and 15 MB are needed"); r.send() {
			t.Error("a report was taken")
		}
		r.free.Store(20e6)
		r.expectWhole()
	}
	expectRefusal()
	created := r.stream().CachedInfo().Created
	r.free.Store(0)
	expectRefusal()
	r.halt()
	r.free.Store(0)
	r.start()
	expectRefusal()
	await(t, "the size to be logged", func() bool { return r.count("mb=4 wanted_mb=1000") > 0 })
	r.free.Store(100e9)
	await(t, "the stream to grow", func() bool { return r.stream().CachedInfo().Config.MaxBytes == 1e9 })
	if now := r.stream().CachedInfo().Created; !now.Equal(created) {
		t.Errorf("the stream of %v was replaced at %v", created, now)
	}
}

func TestABacklogLargerThanTheStreamWaitsForTheHub(t *testing.T) {
	r := newDiskRig(t, 20e6)
	reader, err := r.stream().CreateConsumer(t.Context(), jetstream.ConsumerConfig{AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, InactiveThreshold: time.Minute})
	r.must(err)
	// The backlog is three times the stream, and the station sends whenever it is let.
	const messages = 750
	for read := uint64(0); read < messages; {
		await(t, "a report to be taken", func() bool {
			for len(r.acked) < messages && r.send() {
			}
			return uint64(len(r.acked)) > read
		})
		batch, err := reader.FetchNoWait(20)
		r.must(err)
		for m := range batch.Messages() {
			if read++; !bytes.Equal(m.Data(), r.acked[read]) {
				t.Fatalf("message %d was deleted before it was read", read)
			}
		}
	}
	if held := r.stream().CachedInfo().State.Bytes; held > leastStreamBytes || r.fault.Load() != nil {
		t.Errorf("the stream holds %d bytes, and the log is:\n%s", held, r.text.String())
	}
}

func TestTheStreamLeavesRoomForHistory(t *testing.T) {
	for _, c := range []struct{ nowMB, roomMB, historyMB, wantMB int64 }{
		{1000, 50_000, 1000, 1000}, {1000, 1200, 1000, 189}, {1000, 1200, 0, 1000}, {1000, 500, -50, 489}, {1000, 500, 1000, 48}, {1000, 20, 1000, 4},
		{189, 1190, 1000, 189}, {189, 1300, 1000, 189}, {189, 1500, 1000, 489}, {900, 2100, 1000, 1000}, {5000, 50_000, 1000, 1000},
	} {
		if got := streamBound(1e9, c.nowMB*1e6, c.roomMB*1e6, c.historyMB*1e6) / 1e6; got != c.wantMB {
			t.Errorf("%+v: the bound is %d MB", c, got)
		}
	}
}
