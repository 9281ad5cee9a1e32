package hub

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"sensed/internal/fleet/link"
)

const (
	// streamAge is how long a hub may be away from a cluster and lose nothing.
	streamAge = 24 * time.Hour
	// fetchBytes bounds the messages that are on their way to the hub.
	fetchBytes = 4 << 20
	// A reader that has missed two heartbeats is replaced.
	heartbeat, requestTimeout = time.Second, 3 * time.Second
	publishFleetEvery         = 500 * time.Millisecond
)

// delivery is a message, and how many wait behind it.
type delivery struct {
	subject      string
	data         []byte
	seq, pending uint64
	stampS       float64
}

// Run fuses until ctx is done. It outlasts any fault of NATS, and at the end cuts the calls on air.
func (h *Hub) Run(ctx context.Context, conn *nats.Conn) {
	deliveries := make(chan delivery, 64)
	r := reader{cfg: h.cfg, conn: conn, out: deliveries, from: timeOf(h.before.StampS - rereadS)}
	if h.history == nil {
		r.from = time.Now()
	} else if h.before.Seq == 0 {
		r.from = time.Now().Add(-streamAge)
	}
	var reading sync.WaitGroup
	reading.Go(func() { r.run(ctx) })
	defer reading.Wait()
	defer close(h.stopped)
	tick := time.NewTicker(time.Duration(tickS*float64(time.Second)) / 4)
	defer tick.Stop()
	var last delivery
	var came, fleetPublished time.Time
	for {
		select {
		case <-ctx.Done():
			h.endCalls()
			return
		case task := <-h.tasks:
			task()
		case last = <-deliveries:
			h.receive(ctx, last.subject, last.data, last.seq, last.stampS)
			came = time.Now()
		case <-tick.C:
			sinceS := time.Since(came).Seconds()
			if len(deliveries) == 0 && (last.pending == 0 || sinceS > quietS) {
				h.idle(ctx, sinceS)
			}
			if time.Since(fleetPublished) > publishFleetEvery {
				h.publishFleet(h.stampS + sinceS)
				fleetPublished = time.Now()
			}
		}
	}
}

// reader delivers each message of the stream once, in order.
type reader struct {
	cfg  Config
	conn *nats.Conn
	out  chan<- delivery
	// It continues after seq if the stream is still the one made at created. Otherwise it starts from the time from.
	from, created time.Time
	seq           uint64
	failing       bool
}

func (r *reader) run(ctx context.Context) {
	for {
		if err := r.read(ctx); ctx.Err() == nil && !r.failing {
			r.failing = true
			r.cfg.Log.Warn("the stream cannot be read, so trying again", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(250 * time.Millisecond):
		}
	}
}

func (r *reader) open(ctx context.Context) (jetstream.Consumer, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stream, err := openStream(ctx, r.conn, r.cfg)
	if err != nil {
		return nil, err
	}
	info := stream.CachedInfo()
	cfg := jetstream.ConsumerConfig{
		AckPolicy: jetstream.AckNonePolicy, MemoryStorage: true, Replicas: 1, InactiveThreshold: time.Minute,
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: r.seq + 1,
	}
	if r.seq == 0 || !info.Created.Equal(r.created) {
		cfg.DeliverPolicy, cfg.OptStartSeq, cfg.OptStartTime = jetstream.DeliverByStartTimePolicy, 0, &r.from
	}
	for _, part := range r.cfg.Parts {
		cfg.FilterSubjects = append(cfg.FilterSubjects, link.PartSubjects(part))
	}
	consumer, err := stream.CreateConsumer(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if !info.Created.Equal(r.created) {
		r.seq = 0
	}
	leader := ""
	if info.Cluster != nil && info.Config.Replicas > 1 {
		leader = info.Cluster.Leader
	}
	r.cfg.Log.Info("reading the stream", "replicas", info.Config.Replicas, "leader", leader)
	r.created, r.failing = info.Created, false
	return consumer, nil
}

var errGap = errors.New("a message was lost on its way")

// read returns at the first fault. The next consumer begins where this one stopped.
func (r *reader) read(ctx context.Context) error {
	consumer, err := r.open(ctx)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(fetchBytes), jetstream.PullHeartbeat(heartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for count := uint64(1); ; count++ {
		m, err := messages.Next()
		if err != nil {
			return err
		}
		about, err := m.Metadata()
		if err != nil {
			return err
		} else if about.Sequence.Consumer != count {
			return errGap
		}
		select {
		case r.out <- delivery{m.Subject(), m.Data(), about.Sequence.Stream, about.NumPending, unixS(about.Timestamp)}:
			r.seq, r.from = about.Sequence.Stream, about.Timestamp.Add(1)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
