package hub

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/internal/fleet"
)

const (
	// tickS is the time between decisions.
	tickS = 0.1
	// If every station falls silent for quietS, the fault is probably the hub's own link, so its clock stops for up to holdS. When
	// reports return, it collects them for backlogS, up to mostBacklog, and fuses them in the order in which they were made.
	quietS, holdS, backlogS = 2, 20, 2
	mostBacklog             = 50_000
)

// Config describes a hub.
type Config struct {
	Fusion fusion.Config
	// Parts are those that it reads, or nil for all.
	Parts []int
	// Replicas and MaxBytes are for a stream that it has to create. With 0 replicas it takes 3 in a cluster.
	Replicas int
	MaxBytes int64
	Board    *board.Board
	Log      *slog.Logger
}

// Hub fuses the reports of many stations.
type Hub struct {
	cfg      Config
	combiner *fusion.Combiner
	members  map[string]*member
	refused  map[string]uint64
	warned   map[error]time.Time
	// lowHz and highHz are the centres of its first and last channels.
	lowHz, highHz float64
	// Run takes tasks until it closes stopped.
	tasks   chan func()
	stopped chan struct{}

	// seq and stampS are those of the latest message. nowS is the time of the latest decision.
	seq          uint64
	stampS, nowS float64
	// backlog is nil unless one is being collected, which lasts until backlogUntilS.
	backlog       []arrival
	backlogUntilS float64
	// backlogged says that some reports that were admitted have yet to be fused.
	backlogged bool

	resumption
	published
	clustering
	fleet atomic.Pointer[fleet.Fleet]
}

func New(cfg Config) (*Hub, error) {
	combiner, err := fusion.NewCombiner(cfg.Fusion)
	if err != nil {
		return nil, err
	}
	h := &Hub{cfg: cfg, combiner: combiner, members: map[string]*member{}, refused: map[string]uint64{}, warned: map[error]time.Time{}}
	for _, reason := range refusals {
		h.refused[reason.Error()] = 0
	}
	channels := cfg.Fusion.Plan.Channels
	h.lowHz, h.highHz = channels[0].FrequencyHz, channels[len(channels)-1].FrequencyHz
	h.tasks, h.stopped = make(chan func()), make(chan struct{})
	h.onAir = map[uint64]*call{}
	h.unknown = slices.Repeat([]event.Tally{{Reason: event.NoSamples}}, len(channels))
	h.publish(event.Update{Ledger: h.unknown})
	h.publishFleet(0)
	return h, nil
}

// Fleet describes the stations as of the latest decision.
func (h *Hub) Fleet() fleet.Fleet { return *h.fleet.Load() }

// receive handles the next message of the stream.
func (h *Hub) receive(ctx context.Context, subject string, data []byte, seq uint64, stampS float64) {
	again := h.rereading(seq, stampS)
	if stampS = max(stampS, h.stampS); h.stampS > 0 && stampS-h.stampS > quietS && h.backlog == nil {
		h.backlog, h.backlogUntilS, h.backlogged = []arrival{}, stampS+backlogS, true
	}
	if h.backlog != nil && (stampS > h.backlogUntilS || len(h.backlog) > mostBacklog) {
		h.fuseBacklog(ctx)
	}
	if h.backlog == nil {
		h.advance(ctx, stampS)
	}
	whole, err := h.admit(subject, data, stampS)
	h.seq, h.stampS = seq, stampS
	if err != nil && !again {
		h.refused[err.Error()]++
		if time.Since(h.warned[err]) > time.Minute {
			h.warned[err] = time.Now()
			h.cfg.Log.Warn("refused a message", "reason", err, "subject", subject[:min(len(subject), 200)])
		}
	}
	if h.backlog != nil {
		h.backlog = append(h.backlog, whole...)
		return
	}
	for i := range whole {
		h.add(&whole[i].Report)
	}
}

// idle keeps the clock going when nothing has come for sinceS.
func (h *Hub) idle(ctx context.Context, sinceS float64) {
	switch {
	case h.stampS == 0:
	case h.backlog != nil:
		if h.stampS+sinceS > h.backlogUntilS {
			h.fuseBacklog(ctx)
		}
	case sinceS < quietS || sinceS > holdS:
		h.advance(ctx, h.stampS+sinceS)
	case h.originS != 0:
		h.publish(event.Update{Ledger: h.unknown})
	}
}

func (h *Hub) fuseBacklog(ctx context.Context) {
	slices.SortStableFunc(h.backlog, func(a, b arrival) int { return cmp.Compare(a.dueS, b.dueS) })
	for i := range h.backlog {
		h.advance(ctx, h.backlog[i].dueS)
		h.add(&h.backlog[i].Report)
	}
	h.backlog, h.backlogged = nil, false
}

func (h *Hub) add(r *fusion.Report) {
	h.combiner.Add(*r)
	h.noteChannels(r)
}

// advance decides at the last tick before toS, if it has not yet.
func (h *Hub) advance(ctx context.Context, toS float64) {
	if toS = math.Floor(toS/tickS) * tickS; toS <= h.nowS {
		return
	}
	h.nowS = toS
	events, ledger := h.combiner.Advance(toS)
	h.recluster()
	h.publishDecision(ctx, events, ledger)
}

func unixS(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

func timeOf(unixS float64) time.Time { return time.UnixMilli(int64(math.Round(unixS * 1e3))).UTC() }
