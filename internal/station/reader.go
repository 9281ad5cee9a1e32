package station

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio"
)

const (
	// A live radio's ring holds ringS, or maxRingBytes where that is less.
	ringS, maxRingBytes = 1, 96 << 20
	slotS, maxSlotBytes = 0.016, 256 << 10
	// waitingSlots is the ring's size for a recording or a scene, which can wait for room.
	waitingSlots = 16
)

// reader moves samples from a source into the ring.
type reader struct {
	open func(context.Context) (radio.Source, error)
	// first is the source as New opened it, or nil if it was absent.
	first radio.Source
	speed float64
	ring  *radio.Ring
	// anchor is nil unless the source is live.
	anchor *anchor
	epoch  *epoch
	// want is the tuning to take, or nil to leave it.
	want atomic.Pointer[tuneRequest]
	// lockstep, if set, keeps a source that can wait in step with detection, so
	// that it is retuned at the same sample at any speed.
	lockstep chan struct{}
	// wantDB is the gain to set, or nil to leave it.
	wantDB atomic.Pointer[float64]
	// dead asks for a live radio to be reopened, because its samples are constant.
	dead atomic.Bool

	mu     sync.Mutex
	health health
	// next is the position after the latest block.
	next int64
	// dropping says that the latest block did not fit in the ring.
	dropping bool
	// retuned says that the break before the next block comes from a retune, and is not a loss.
	retuned   bool
	backlog   backlog
	shortfall shortfall
}

// health is what the reader has seen so far.
type health struct {
	samples, dropped, gaps, reopens uint64
	gainDB                          *float64
	// fault is why no more samples are coming, or nil.
	fault      error
	lastRetune retunePoint
	// capabilities are set before the first block.
	capabilities *capabilities
}

type capabilities struct {
	gainsDB             []float64
	tunes, marksRetunes bool
	details             radio.Details
}

func slotBytes(info radio.Info) int {
	return min(int(info.RateHz*slotS)*info.Format.Size(), maxSlotBytes)
}

// inspect sizes the ring for a source that has just opened, and notes its capabilities.
func (r *reader) inspect(src radio.Source) {
	info, slots := src.Info(), waitingSlots
	if info.Live {
		slots = min(int(ringS*info.RateHz)*info.Format.Size(), maxRingBytes) / slotBytes(info)
	}
	r.ring.Resize(slots, slotBytes(info))
	var gainDB *float64
	t := &capabilities{}
	if amplifier, ok := src.(radio.Amplifier); ok && len(amplifier.GainsDB()) > 0 {
		t.gainsDB, gainDB = amplifier.GainsDB(), new(amplifier.GainDB())
	}
	if tuner, ok := src.(radio.Tuner); ok {
		t.tunes, t.marksRetunes = true, tuner.MarksRetunes()
	}
	if hardware, ok := src.(radio.Hardware); ok {
		t.details = hardware.Details()
	}
	r.update(func(h *health) { h.capabilities, h.gainDB = t, gainDB })
}

// proceed tells a reader in lockstep that a block has been processed.
func (r *reader) proceed() {
	select {
	case r.lockstep <- struct{}{}:
	default:
	}
}

func (r *reader) currentHealth() health {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.health
}

func (r *reader) update(change func(*health)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.health)
}

// run reads until ctx is done or a finite source ends.
func (r *reader) run(ctx context.Context) {
	if r.anchor != nil {
		r.supervise(ctx)
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.first.Close()
		if err := r.play(ctx, r.first); ctx.Err() == nil {
			r.update(func(h *health) { h.fault = err })
		}
	}()
	<-ctx.Done()
	awaitClose(done)
}

// play reads a source that can wait, at the chosen speed and without loss.
func (r *reader) play(ctx context.Context, src radio.Source) error {
	buf := make([]byte, slotBytes(src.Info()))
	began, playedS := time.Now(), 0.0
	pause := time.NewTimer(0)
	defer pause.Stop()
	for first := true; ; first = false {
		block, err := src.Read(ctx, buf)
		if err != nil {
			return err
		}
		info := src.Info()
		if info.Simulated && info.Start.IsZero() {
			info.Start = began.Round(0)
		}
		if r.speed > 0 {
			// A recording's captures may lie hours apart, so a gap is played as one second at most.
			playedS += float64(block.Len())/info.RateHz + max(0, min(float64(block.First-r.next)/info.RateHz, 1))
			pause.Reset(event.Duration(playedS/r.speed) - time.Since(began))
			select {
			case <-pause.C:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		r.mu.Lock()
		r.updateRetunePoint(info, block, first)
		r.count(block)
		r.mu.Unlock()
		if err := r.ring.PutAll(ctx, info, block); err != nil {
			return err
		}
		if r.lockstep == nil {
			continue
		}
		select {
		case <-r.lockstep:
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := r.retune(ctx, src, 0); err != nil {
			return err
		}
	}
}

// count adds a block, and the loss before it, to the health. It needs the lock.
func (r *reader) count(block iq.Block) {
	if r.health.samples > 0 && !r.retuned && (block.Gap || block.First != r.next) {
		r.health.gaps++
		r.health.dropped += uint64(max(0, block.First-r.next))
	}
	r.health.samples += uint64(block.Len())
	r.next, r.retuned = block.End(), false
}
