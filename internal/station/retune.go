package station

import (
	"context"
	"math"
	"time"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio"
)

// Samples that lag the clock are either queued somewhere or were lost unreported. They are
// assumed to be queued, and that backlog is written off at forgiveRate seconds per second.
const forgiveRate = 0.05

type tuneRequest struct {
	centerHz float64
	// skipS after the retune are of no use, and a source may pass over them.
	skipS float64
}

// retunePoint says where in the stream the radio was last retuned. Read it after taking a block, so that it is no older than the block.
type retunePoint struct {
	centerHz float64
	// retunes is the number so far. Blocks from position after on were read after the latest one.
	retunes uint64
	after   int64
	// retuned is the position that the source gave for the retune. commanded adds the samples that, by the clock, were still on their way.
	retuned, commanded int64
	// opened says that the source was opened at this centre, and needs no settling.
	opened bool
}

// firstFresh returns the first position that was certainly sampled at the new centre.
func (m retunePoint) firstFresh(settleS, rateHz float64) int64 {
	if m.opened {
		return m.after
	}
	return m.commanded + int64(math.Ceil(settleS*rateHz))
}

// backlog estimates the stream position that was being sampled when a retune was commanded, which is
// ahead of what had arrived by then. It relies on samples arriving late but never early.
type backlog struct {
	// origin is when position 0 was sampled, as of the arrival at seen.
	origin, seen time.Time
	// commanded is the time of the latest retune.
	commanded time.Time
}

// arrived notes that the stream has reached endS, and returns its time at the retune.
func (b *backlog) arrived(now time.Time, endS float64) (commandedS float64) {
	origin := now.Add(-event.Duration(endS))
	if forgiven := b.origin.Add(event.Duration(forgiveRate * now.Sub(b.seen).Seconds())); !b.seen.IsZero() && forgiven.Before(origin) {
		origin = forgiven
	}
	b.origin, b.seen = origin, now
	return b.commanded.Sub(origin).Seconds()
}

// retune tunes the source as requested, if it is not there yet. offset is the stream's position less the source's own.
func (r *reader) retune(ctx context.Context, src radio.Source, offset int64) error {
	want := r.want.Load()
	if want == nil || want.centerHz == r.currentHealth().lastRetune.centerHz {
		return nil
	}
	position, err := src.(radio.Tuner).Tune(want.centerHz)
	if err != nil {
		return err
	}
	if skipper, ok := src.(radio.Skipper); ok {
		skipper.SkipTo(position + int64(want.skipS*src.Info().RateHz))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	position += offset
	r.health.lastRetune = retunePoint{centerHz: want.centerHz, retunes: r.health.lastRetune.retunes + 1, after: r.next, retuned: position, commanded: position}
	r.backlog.commanded, r.retuned = time.Now(), true
	return nil
}

// updateRetunePoint brings the retune point up to date for a block that is about to be passed on. It needs the lock.
func (r *reader) updateRetunePoint(info radio.Info, block iq.Block, first bool) {
	m := &r.health.lastRetune
	if first {
		*m, r.backlog = retunePoint{centerHz: info.CenterHz, retunes: m.retunes, after: block.First, opened: true}, backlog{}
	}
	if !info.Live || r.health.capabilities != nil && r.health.capabilities.marksRetunes {
		return
	}
	commandedS := r.backlog.arrived(time.Now(), float64(block.End())/info.RateHz)
	if !m.opened {
		m.commanded = max(m.commanded, int64(commandedS*info.RateHz))
	}
}
