package hub

import (
	"cmp"
	"context"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
)

// A mark is made every markS, or after markItems reports and calls of a backlog, so that history's queue never fills.
const markS, markItems = 1, 2000

// Mark is how far a hub had got. It is stored as JSON.
type Mark struct {
	// NowS is the latest decision. Every message up to Seq, which bears StampS, had been read.
	NowS, StampS float64
	Seq          uint64
	// RereadSeq is the first message that holds something which is not in the mark: hints, or a part of a report.
	RereadSeq uint64
	Stations  map[string]progress
	Scale     timescale
	Fusion    *fusion.Memory
}

// resumption lets a hub carry on from where its history ends.
type resumption struct {
	history   History
	rereadSeq uint64
	// resumedS is the time of the mark that it started from, and markedS that of the latest.
	resumedS, markedS, recallFailedS float64
	// unmarked counts the reports and calls since the last mark.
	unmarked int
}

// History is where the hub's calls are stored.
type History interface {
	RecallFused(ctx context.Context, frequencyHz, fromS, toS float64) ([]event.Transmission, error)
}

// Remember makes the hub go on from a history's mark, which is zero if there is none. It comes before Run.
func (h *Hub) Remember(history History, mark Mark) {
	if h.history = history; mark.NowS == 0 {
		return
	}
	if mark.Fusion == nil {
		mark.migrate(h.lowHz, h.highHz)
	}
	h.nowS, h.seq, h.stampS, h.rereadSeq = mark.NowS, mark.Seq, mark.StampS, mark.RereadSeq
	h.resumedS = mark.NowS
	h.startClock(mark.Scale)
	h.combiner.Resume(mark.Fusion)
	for name, kept := range mark.Stations {
		h.enrol(name).progress, h.heardS = kept, max(h.heardS, kept.SeenS)
	}
	h.publishFleet()
}

// migrate completes a mark of history schema 3. That says nothing of the calls that were still to be decided, so each station's last
// reports are fused again. It says nothing of gaps either, so all time up to the last report counts as observed.
func (m *Mark) migrate(lowHz, highHz float64) {
	const againReports, mostParts = 8, 8
	m.Fusion = &fusion.Memory{NowS: m.NowS}
	m.RereadSeq = m.Seq - min(m.Seq, uint64(2*againReports*mostParts*len(m.Stations)))
	var seenS float64
	for name, s := range m.Stations {
		s.Seq, s.ToS, seenS = s.Seq-min(s.Seq, againReports), s.SeenS, max(seenS, s.SeenS)
		m.Stations[name] = s
		m.Fusion.Stations = append(m.Fusion.Stations, fusion.StationMemory{Name: name, FirstS: s.SeenS, ToS: s.SeenS, SeenS: s.SeenS})
	}
	m.Fusion.Channels = []fusion.ChannelMemory{{LowHz: lowHz, HighHz: highHz, Observed: [][2]float64{{0, seenS}}}}
}

func (h *Hub) markDue() bool {
	return h.history != nil && (h.nowS-h.markedS >= markS || h.unmarked >= markItems)
}

func (h *Hub) mark() Mark {
	h.markedS, h.unmarked = h.nowS, 0
	m := Mark{h.nowS, h.stampS, h.seq, 0, make(map[string]progress, len(h.members)), h.scale, h.combiner.Remember()}
	m.RereadSeq = cmp.Or(m.Fusion.HintsPlace, h.seq+1)
	for name, s := range h.members {
		// After lateS, a station that is still there sends all the parts again.
		if len(s.partial) > 0 && h.nowS-s.SeenS < 2*lateS {
			m.RereadSeq = min(m.RereadSeq, s.partial[0].Place)
		}
		kept := s.progress
		kept.Cursors, kept.Clocks = slices.Clone(kept.Cursors), slices.Clone(kept.Clocks)
		m.Stations[name] = kept
	}
	return m
}

func (h *Hub) recall(frequencyHz, fromS, toS float64) []event.Transmission {
	if h.history == nil {
		return nil
	}
	calls, err := h.history.RecallFused(context.Background(), frequencyHz, fromS, toS)
	if err != nil && math.Abs(h.nowS-h.recallFailedS) > 60 {
		h.recallFailedS = h.nowS
		h.cfg.Log.Warn("history cannot be read, so a call may be stored twice", "error", err)
	}
	return calls
}
