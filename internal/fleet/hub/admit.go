package hub

import (
	"cmp"
	"errors"
	"slices"

	"sensed/fusion"
	"sensed/internal/fleet/link"
)

const (
	maxStations = 2000
	// keptRuns bounds the earlier runs of a station whose numbers are remembered.
	keptRuns = 16
	// A run that begins within restartS of another's last report, and does not name it, is another station's.
	restartS = 2 * fusion.ReportS
	// A report dated further than this from the present was made before the station's clock was set.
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
	errSimulated = errors.New("simulated")

	refusals = []error{link.ErrMalformed, link.ErrOversized, link.ErrVersion, errReplayed, errDuplicate, errSubject, errClock, errCrowded, errSimulated}
)

// progress is how far a station's reports have been accepted. It is stored in the Mark.
type progress struct {
	// The cursor is of the run that holds the name now, and Cursors are of those before it.
	cursor
	Cursors []cursor
	// Its last message came at SeenS, and its last report ended at ToS. WallS is as in its present clock, which is the last.
	SeenS, ToS, WallS float64
	Clocks            []bootClock
	// Numbered says that its numbers go on from run to run. Missed counts those that never came.
	Numbered, Simulated bool
	Missed              uint64
	// Follows is the number that the present run goes on from, or 0 if that is not known.
	Follows uint64
}

// cursor is the last report of a run that was passed on.
type cursor struct{ Run, Seq uint64 }

type member struct {
	progress
	// partial holds the reports that lack some of the hub's parts, in order.
	partial                []partial
	messages, bytes, calls uint64
	// channels holds the flags observed and called for each channel of the plan, since clusters were last formed.
	channels []uint8
	// offPlan says that it has been warned of for a call on a channel that the hub lacks.
	offPlan bool
}

type partial struct {
	link.Numbered
	lacking []int
}

func (s *member) passed(run, seq uint64) bool {
	holds := func(c cursor) bool { return c.Run == run && seq <= c.Seq }
	return holds(s.cursor) || run != s.Run && slices.ContainsFunc(s.Cursors, holds)
}

// open checks a message that is well formed against its subject and the hub's settings.
func (h *Hub) open(d *delivery) (m link.Message, err error) {
	if m, err = link.Decode(d.data); err != nil {
		return m, err
	}
	for i, r := range m.Reports {
		if !slices.Contains(r.Parts, m.Part) || i > 0 && r.Seq <= m.Reports[i-1].Seq {
			return m, link.ErrMalformed
		}
	}
	switch {
	case d.subject != link.Subject(m.Station, m.Part):
		return m, errSubject
	case m.Simulated && !h.rehearsal:
		return m, errSimulated
	case h.members[m.Station] == nil && len(h.members) >= maxStations:
		return m, errCrowded
	}
	return m, nil
}

// admit returns the reports that a message completes, and when it was sent, or 0 if that is not known. The error is one of refusals.
func (h *Hub) admit(d *delivery) (whole []fusion.Report, sentS float64, err error) {
	m, err := h.open(d)
	if err != nil {
		return nil, 0, err
	}
	s := h.members[m.Station]
	if s == nil && d.again {
		return nil, 0, nil // It has been retired since.
	} else if s == nil {
		s = h.enrol(m.Station)
	}
	passed := func(r link.Numbered) bool { return s.passed(m.Run, r.Seq) }
	if n := len(m.Reports); n > 0 && passed(m.Reports[n-1]) && !d.again {
		return nil, 0, errReplayed
	}
	clock, nowS := *h.findClock(s, &m, d), h.steadyS()
	if !m.Earlier && !d.again {
		sentS = m.SentS - clock.AheadS
	}
	for i := range m.Reports {
		r := &m.Reports[i]
		shift(r, clock.AheadS)
		if r.Run, r.Place, r.AgeS = m.Run, d.seq, max(sentS, h.nowS)-r.ToS; d.again && passed(*r) {
			h.combiner.Reread(r.Report)
		}
	}
	if s.SeenS == 0 {
		s.SeenS, s.WallS = min(cmp.Or(sentS, nowS), nowS), clock.WallS
	}
	if m.Reports = slices.DeleteFunc(m.Reports, passed); len(m.Reports) == 0 || d.again && m.Run != s.Run {
		return nil, sentS, nil
	}
	if m.Reports = slices.DeleteFunc(m.Reports, func(r link.Numbered) bool { return r.AgeS < -mostAheadS || r.AgeS > mostBehindS }); len(m.Reports) == 0 {
		return nil, sentS, errClock
	}
	if m.Run != s.Run {
		// One station's runs follow each other, even where its spool has lost the one between.
		if m.Previous != s.Run && !m.Earlier && s.Run != 0 && m.Reports[len(m.Reports)-1].ToS < s.ToS+restartS {
			return nil, sentS, errDuplicate
		}
		whole = s.release(len(s.partial))
		s.begin(&m)
	}
	if !m.Earlier {
		s.WallS = clock.WallS
	}
	if s.SeenS, s.Simulated = max(s.SeenS, min(cmp.Or(sentS, h.nowS), nowS)), m.Simulated; !d.again {
		s.messages, s.bytes = s.messages+1, s.bytes+uint64(len(d.data))
	}
	for _, r := range m.Reports {
		h.addPart(s, r, m.Part)
	}
	ready := max(0, len(s.partial)-mostPartial)
	for i := range s.partial {
		// Parts are sent in order, so those that an earlier report lacks will never come.
		if len(s.partial[i].lacking) == 0 {
			ready = max(ready, i+1)
		}
	}
	return append(whole, s.release(ready)...), sentS, nil
}

func (h *Hub) enrol(name string) *member {
	h.members[name] = &member{channels: make([]uint8, len(h.cfg.Fusion.Plan.Channels))}
	return h.members[name]
}

// begin gives the name to a message's run. Earlier reports of the run may still come, under a part that its radio reached sooner.
func (s *member) begin(m *link.Message) {
	s.Follows = cmp.Or(s.Seq, s.Follows)
	// Numbers that leap further than time has are another spool's, such as a restored copy's, and tell of no loss.
	const slackS = 2
	first := &m.Reports[0]
	leaps := m.Previous != s.Run && (float64(first.Seq)-float64(s.Follows))*fusion.ReportS > first.ToS-s.ToS+slackS
	if !s.Numbered || m.Boot == 0 || leaps {
		s.Follows = 0
	}
	s.Cursors = append(s.Cursors[max(0, len(s.Cursors)-keptRuns+1):], s.cursor)
	s.cursor, s.Numbered = cursor{m.Run, 0}, m.Boot != 0
}

func (h *Hub) addPart(s *member, r link.Numbered, part int) {
	i, found := slices.BinarySearchFunc(s.partial, r.Seq, func(p partial, seq uint64) int { return int(int64(p.Seq) - int64(seq)) })
	if s.ToS = r.ToS; !found {
		lacking := slices.DeleteFunc(r.Parts, func(p int) bool { return p == part || h.cfg.Parts != nil && !slices.Contains(h.cfg.Parts, p) })
		s.partial = slices.Insert(s.partial, i, partial{r, lacking})
	} else if p := &s.partial[i]; slices.Contains(p.lacking, part) {
		p.Spans, p.Calls, p.Hints = append(p.Spans, r.Spans...), append(p.Calls, r.Calls...), append(p.Hints, r.Hints...)
		p.Conditions, p.AgeS, p.lacking = append(p.Conditions, r.Conditions...), r.AgeS, slices.DeleteFunc(p.lacking, func(p int) bool { return p == part })
		slices.SortFunc(p.Spans, func(a, b fusion.Span) int { return int(a.LowHz - b.LowHz) })
	}
}

// release passes on the first n reports, and counts those that were lost before them.
func (s *member) release(n int) (whole []fusion.Report) {
	for _, p := range s.partial[:n] {
		if last := cmp.Or(s.Seq, s.Follows); last != 0 && p.Seq > last {
			s.Missed += p.Seq - last - 1
		}
		s.Seq, whole = p.Seq, append(whole, p.Report)
	}
	s.partial = slices.Delete(s.partial, 0, n)
	return whole
}
