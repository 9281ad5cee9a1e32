package hub

import (
	"log/slog"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/internal/fleet"
	"sensed/internal/fleet/link"
	"sensed/radio/band"
)

// tickS is the time between decisions.
const tickS = 0.1

// Config describes a hub.
type Config struct {
	Fusion fusion.Config
	// PlanFor, if set, returns the plan that a restart would give under a channel list.
	PlanFor func(listed []band.Channel) (*band.Plan, error)
	// Parts are those that it reads, or nil for all.
	Parts []int
	// Replicas and MaxBytes are for a stream that it has to create. With 0 replicas it takes 3 in a cluster.
	Replicas int
	MaxBytes int64
	// Board is marked as simulated for a rehearsal. Only then are simulated stations taken.
	Board *board.Board
	Log   *slog.Logger
	// Clock replaces the machine's clocks, if it is set.
	Clock func() link.Reading
}

// Hub fuses the reports of many stations.
type Hub struct {
	cfg       Config
	rehearsal bool
	combiner  *fusion.Combiner
	members   map[string]*member
	refused   map[string]uint64
	warned    map[error]time.Time
	// lowHz and highHz are the centres of its first and last channels.
	lowHz, highHz float64
	// Run takes tasks until it closes stopped.
	tasks   chan func()
	stopped chan struct{}

	// seq and stampS are those of the latest message.
	seq    uint64
	stampS float64
	scale  timescale
	// The hub started at startedS, and made its latest decision at nowS. The latest message was sent at heardS.
	startedS, nowS, heardS float64

	resumption
	published
	clustering
	fleet atomic.Pointer[fleet.Fleet]
}

func New(cfg Config) (*Hub, error) {
	if cfg.Clock == nil {
		cfg.Clock = link.ReadClock
	}
	h := &Hub{cfg: cfg, rehearsal: cfg.Board.Status().Simulated, members: map[string]*member{}, refused: map[string]uint64{}, warned: map[error]time.Time{}}
	cfg.Fusion.Recall = h.recall
	var err error
	if h.combiner, err = fusion.NewCombiner(cfg.Fusion); err != nil {
		return nil, err
	}
	h.startClock(timescale{})
	for _, reason := range refusals {
		h.refused[reason.Error()] = 0
	}
	channels := cfg.Fusion.Plan.Channels
	h.lowHz, h.highHz = channels[0].FrequencyHz, channels[len(channels)-1].FrequencyHz
	h.tasks, h.stopped = make(chan func()), make(chan struct{})
	h.unknown = slices.Repeat([]event.Tally{{Reason: event.NoSamples}}, len(channels))
	h.publish(event.Update{Ledger: h.unknown})
	h.publishFleet()
	return h, nil
}

// Fleet describes the stations as of the latest decision.
func (h *Hub) Fleet() fleet.Fleet { return *h.fleet.Load() }

// receive handles the next message of the stream.
func (h *Hub) receive(d delivery) {
	whole, sentS, err := h.admit(&d)
	if !d.again {
		h.seq, h.stampS = d.seq, d.stampS
	}
	if err != nil && !d.again && !(d.stale && err == errReplayed) {
		h.refuse(err, d.subject)
	}
	for i := range whole {
		r := &whole[i]
		h.combiner.Add(*r)
		h.noteChannels(r)
		h.checkPlan(r)
		if h.history != nil {
			h.unmarked += 1 + len(r.Calls)
		}
	}
	if !h.scale.Unsure {
		sentS = min(sentS, h.steadyS())
	}
	h.heardS = max(h.heardS, sentS)
	// A message shows only that the time of its sending has come, so a hub that is behind does not take its stations for silent.
	h.advance(sentS)
}

func (h *Hub) refuse(err error, subject string) {
	if h.refused[err.Error()]++; time.Since(h.warned[err]) < time.Minute {
		return
	}
	h.warned[err] = time.Now()
	about := []any{"reason", err, "subject", subject[:min(len(subject), 200)]}
	if err == errSimulated {
		about = append(about, "remedy", "simulated stations need a hub with --rehearsal")
	}
	h.cfg.Log.Warn("refused a message", about...)
}

// idle keeps the clock going while no message waits.
func (h *Hub) idle() {
	if (len(h.members) > 0 || h.nowS > 0) && !h.scale.Unsure {
		h.advance(h.steadyS())
	}
}

// advance decides at the last tick before toS, if it has not yet or much has come since.
func (h *Hub) advance(toS float64) {
	if toS = math.Floor(toS/tickS) * tickS; toS <= h.nowS && (h.unmarked < markItems || h.nowS == 0) {
		return
	}
	h.nowS = max(h.nowS, toS)
	events, ledger := h.combiner.Advance(h.nowS)
	h.recluster()
	h.publishDecision(events, ledger, h.markDue())
}

func unixS(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
