package hub

import (
	"errors"
	"slices"

	"sensed/fusion"
	"sensed/internal/fleet/link"
)

const (
	maxStations = 2000
	// A station's name can be taken by another run once its holder has been silent for liveS.
	liveS = 10
	// keptCursors bounds the runs and parts of a station whose numbers are remembered.
	keptCursors = 2 * link.MaxParts
	// A report dated further than this from the time of its sending was made before the station's clock was set.
	mostAheadS, mostBehindS = 60, 90 * 86400
	// mostPartial bounds the reports of a station that wait for another part.
	mostPartial = 2048
)

var (
	errReplayed  = errors.New("replayed")
	errDuplicate = errors.New("duplicate_name")
	errSubject   = errors.New("wrong_subject")
	errClock     = errors.New("wrong_clock")
	errCrowded   = errors.New("too_many_stations")

	refusals = []error{link.ErrMalformed, link.ErrOversized, link.ErrVersion, errReplayed, errDuplicate, errSubject, errClock, errCrowded}
)

// progress is how far a station's reports have been accepted. It is stored in the Mark.
type progress struct {
	// Run is the start of the station that holds the name now, and was last heard at SeenS.
	Run   uint64
	SeenS float64
	// Seq is the last report of Run that was passed on.
	Seq     uint64
	Cursors []cursor
	skew
}

// cursor is the last report taken from one part of one run.
type cursor struct {
	Run  uint64
	Part int
	Seq  uint64
}

type member struct {
	progress
	simulated bool
	// partial holds the reports that lack some of the hub's parts, in order.
	partial []partial
	// dueS is the arrival.dueS of the last report that was passed on.
	dueS                           float64
	messages, bytes, missed, calls uint64
	// channels holds the flags observed and called for each channel of the plan, since clusters were last formed.
	channels []uint8
}

type partial struct {
	link.Numbered
	lacking int
	dueS    float64
}

// arrival is a whole report, and when it would have come over a link that was up.
type arrival struct {
	fusion.Report
	dueS float64
}

// admit checks a message, and returns the reports that it completes. The error is one of refusals.
func (h *Hub) admit(subject string, data []byte, stampS float64) (whole []arrival, err error) {
	m, err := link.Decode(data)
	if err != nil {
		return nil, err
	}
	if subject != link.Subject(m.Station, m.Part) {
		return nil, errSubject
	}
	for i, r := range m.Reports {
		if !slices.Contains(r.Parts, m.Part) || i > 0 && r.Seq <= m.Reports[i-1].Seq {
			return nil, link.ErrMalformed
		}
	}
	m.Reports = slices.DeleteFunc(m.Reports, func(r link.Numbered) bool { return r.ToS > m.SentS+mostAheadS || r.ToS < m.SentS-mostBehindS })
	if len(m.Reports) == 0 {
		return nil, errClock
	}
	s := h.members[m.Station]
	if s == nil {
		if len(h.members) >= maxStations {
			return nil, errCrowded
		}
		s = h.enrol(m.Station)
	}
	at := slices.IndexFunc(s.Cursors, func(c cursor) bool { return c.Run == m.Run && c.Part == m.Part })
	if at >= 0 {
		if m.Reports = slices.DeleteFunc(m.Reports, func(r link.Numbered) bool { return r.Seq <= s.Cursors[at].Seq }); len(m.Reports) == 0 {
			return nil, errReplayed
		}
	}
	if m.Run != s.Run {
		if m.Previous != s.Run && stampS-s.SeenS < liveS {
			return nil, errDuplicate
		}
		whole = s.release(len(s.partial))
		s.Run, s.Seq = m.Run, 0
	}
	if at >= 0 {
		s.Cursors = slices.Delete(s.Cursors, at, at+1)
	}
	s.Cursors = append(s.Cursors[max(0, len(s.Cursors)-keptCursors+1):], cursor{m.Run, m.Part, m.Reports[len(m.Reports)-1].Seq})
	s.measure(&m, stampS, s.SeenS == 0)
	s.correct(&m)
	s.SeenS, s.simulated, s.messages, s.bytes = stampS, m.Simulated, s.messages+1, s.bytes+uint64(len(data))
	// The difference is between two readings of the station's clock, so its error drops out.
	for _, r := range m.Reports {
		h.addPart(s, r, stampS-max(0, m.SentS-r.ToS))
	}
	ready := max(0, len(s.partial)-mostPartial)
	for i := range s.partial {
		// Parts are sent in order, so those that an earlier report lacks will never come.
		if s.partial[i].lacking <= 0 {
			ready = max(ready, i+1)
		}
	}
	return append(whole, s.release(ready)...), nil
}

func (h *Hub) enrol(name string) *member {
	h.members[name] = &member{channels: make([]uint8, len(h.cfg.Fusion.Plan.Channels))}
	return h.members[name]
}

func (h *Hub) addPart(s *member, r link.Numbered, dueS float64) {
	i, found := slices.BinarySearchFunc(s.partial, r.Seq, func(p partial, seq uint64) int { return int(int64(p.Seq) - int64(seq)) })
	if found {
		p := &s.partial[i]
		p.Spans, p.Calls, p.Hints = append(p.Spans, r.Spans...), append(p.Calls, r.Calls...), append(p.Hints, r.Hints...)
		p.Conditions = append(p.Conditions, r.Conditions...)
		slices.SortFunc(p.Spans, func(a, b fusion.Span) int { return int(a.LowHz - b.LowHz) })
		p.lacking--
		return
	}
	p := partial{r, -1, dueS}
	for _, part := range r.Parts {
		if h.cfg.Parts == nil || slices.Contains(h.cfg.Parts, part) {
			p.lacking++
		}
	}
	s.partial = slices.Insert(s.partial, i, p)
}

// release passes on the first n reports.
func (s *member) release(n int) (whole []arrival) {
	for _, p := range s.partial[:n] {
		if s.Seq > 0 && p.Seq > s.Seq {
			s.missed += p.Seq - s.Seq - 1
		}
		s.Seq, s.dueS = max(s.Seq, p.Seq), max(s.dueS, p.dueS)
		whole = append(whole, arrival{p.Report, s.dueS})
	}
	s.partial = slices.Delete(s.partial, 0, n)
	return whole
}
