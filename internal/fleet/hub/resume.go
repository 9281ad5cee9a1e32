package hub

import (
	"context"
	"math"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
)

const (
	// After a restart, the rereadS before the mark are read again, so that the new
	// Combiner learns the calls on air, the clock offsets and the stations' health.
	rereadS = 120
	// A second reading may decide a call up to toleranceS sooner or later than the first did.
	toleranceS = 6
)

// Mark is how far a hub had got.
type Mark struct {
	// NowS is the latest decision. Every message up to Seq, which bears StampS, had been fused.
	NowS, StampS float64
	Seq          uint64
	Stations     map[string]progress
}

// resumption lets a hub carry on from where its history ends.
type resumption struct {
	history History
	// before is the mark that it started from, and mark the present one.
	before, mark Mark
	// caughtUp says that it has read past before.
	caughtUp bool
}

// History is where the hub's calls are stored.
type History interface {
	Transmissions(context.Context, event.Filter) (page []event.Transmission, next uint64, err error)
}

// Remember makes the hub go on from a history's mark. It comes before Run.
func (h *Hub) Remember(history History, mark Mark) { h.history, h.before, h.mark = history, mark, mark }

// rereading reports whether a message was read before the restart. At the first that was not, the stations' sequence numbers are restored.
func (h *Hub) rereading(seq uint64, stampS float64) bool {
	// A stream that was recreated numbers its messages from 1 again, so the timestamp is compared too.
	if h.caughtUp || seq <= h.before.Seq && stampS <= h.before.StampS {
		return !h.caughtUp
	}
	h.caughtUp = true
	for _, s := range h.members {
		s.messages, s.bytes, s.missed = 0, 0, 0
	}
	for name, kept := range h.before.Stations {
		s := h.members[name]
		if s == nil {
			s = h.enrol(name)
		}
		s.progress = kept
		s.Cursors = slices.Clone(kept.Cursors)
	}
	return false
}

// moveMark makes the mark match the update that is about to be sent.
func (h *Hub) moveMark() {
	if h.mark.NowS = h.nowS; h.history == nil || h.backlogged || !h.caughtUp || h.mark.Seq == h.seq {
		return
	}
	h.mark.Seq, h.mark.StampS, h.mark.Stations = h.seq, h.stampS, make(map[string]progress, len(h.members))
	for name, s := range h.members {
		kept := s.progress
		kept.Cursors = slices.Clone(kept.Cursors)
		h.mark.Stations[name] = kept
	}
}

// trimStored removes from a call the part that was stored before the restart. It reports
// whether enough is left to count as a call, and whether the stored part was cut short.
func (h *Hub) trimStored(ctx context.Context, e *fusion.Call) (left, wasCut bool) {
	if h.history == nil || e.StartS > h.before.NowS+toleranceS {
		return true, false
	}
	const togetherS, leastRestS = 0.05, 2
	endS := e.StartS + e.DurationS
	untilS := endS
	if !e.Ended {
		// A broadcast may have been cut and resumed since this was measured.
		untilS = max(endS, h.before.NowS)
	}
	page, _, err := h.history.Transmissions(ctx, event.Filter{FrequencyHz: e.Channel.FrequencyHz, Until: timeOf(untilS).Add(time.Second), Limit: 16})
	if err != nil {
		h.cfg.Log.Warn("history cannot be read, so a call may be stored twice", "error", err)
	}
	for _, t := range page {
		fromS := unixS(t.Start)
		toS := fromS + t.DurationS
		if math.Abs(fromS-e.StartS) < togetherS || t.Cut && t.Partial && !e.Ended && fromS > e.StartS || min(toS, endS)-max(fromS, e.StartS) > min(t.DurationS, e.DurationS)/2 {
			e.StartS, e.DurationS, e.Partial = toS, max(0, endS-toS), true
			return e.DurationS > leastRestS, t.Cut
		}
	}
	return true, false
}
