package hub

import (
	"math"
	"slices"
	"time"

	"sensed/internal/fleet/link"
)

// The hub works on a steady time scale, which starts as Unix time and then follows the time since its machine's boot. Stations
// count from their own boots, so no step of a wall clock moves a call. Wall clocks only vote on the dates.

const (
	// keptBoots bounds the boots of a station whose clocks are remembered.
	keptBoots = 8
	// Wall clocks within agreeS of each other agree.
	agreeS = 1
	// A station's wall clock has a vote for voteS after its last message. Otherwise dead stations would hold the dates while the hub's crystal drifts.
	voteS = 3600
)

// timescale is stored in the Mark.
type timescale struct {
	// Steady time is the time since Boot plus BootS. DateS is added to it to give Unix time.
	Boot         uint64
	BootS, DateS float64
	// Confirmed says that two clocks have agreed on the dates.
	Confirmed bool
	// Server is the clock that stamps the stream's messages.
	Server skew
	// Unsure says that the machine has booted, so that BootS rests on its wall clock, and no station has yet borne that out.
	Unsure bool
	// Outvoted says that the stations' wall clocks disagreed with this machine's at the last vote.
	Outvoted bool
}

// bootClock is a station's clock in one boot. WallS is how far its wall clock was last ahead of steady time.
type bootClock struct {
	Boot uint64
	skew
	WallS float64
}

func (h *Hub) steadyS() float64 { return h.cfg.Clock().UpS + h.scale.BootS }

func (h *Hub) date(steadyS float64) time.Time {
	return time.UnixMilli(int64(math.Round((steadyS + h.scale.DateS) * 1e3))).UTC()
}

// startClock continues a time scale, which had got to h.nowS.
func (h *Hub) startClock(scale timescale) {
	now := h.cfg.Clock()
	if h.scale = scale; scale.Boot != now.Boot {
		h.scale.Boot, h.scale.BootS, h.scale.Unsure = now.Boot, now.BootS-scale.DateS, scale.Boot != 0
	}
	h.scale.BootS = max(h.scale.BootS, h.nowS-now.UpS)
	h.startedS = h.steadyS()
}

// findClock returns the clock that a message's times are on, having learnt from its arrival.
func (h *Hub) findClock(s *member, m *link.Message, d *delivery) *bootClock {
	at := slices.IndexFunc(s.Clocks, func(k bootClock) bool { return k.Boot == m.Boot })
	if at >= 0 && (m.Earlier || d.again) {
		return &s.Clocks[at]
	}
	if at >= 0 && m.Boot != 0 {
		h.witness(m.SentS-s.Clocks[at].AheadS, m.TripS, d)
	} else if h.scale.Unsure && h.scale.Outvoted && d.live && !m.Earlier && len(s.Clocks) > 0 {
		// Both machines have booted, and no backlog has shown the time. Only their wall clocks are left, and this one's is known to be wrong.
		h.witness(m.SentS+m.BootS-s.WallS, m.TripS, d)
	}
	nowS := h.steadyS()
	if d.live {
		h.scale.Unsure = false
		h.scale.Server.review(bounds{d.stampS - nowS, d.stampS - nowS}, math.Inf(1), nowS, serverDoubtS)
	}
	// It arrived between earliestS and latestS. The stamp tells how long it has waited since, unless the server's clock has stepped.
	earliestS, latestS := d.stampS-h.scale.Server.AheadS, nowS
	switch {
	case d.live:
		earliestS = min(earliestS, nowS)
	case earliestS > h.heardS-lateS && (earliestS < nowS || h.scale.Unsure):
		latestS = earliestS
	default:
		earliestS = h.heardS
	}
	b, byWallS := bounds{m.SentS - latestS, m.SentS - earliestS + m.TripS}, h.scale.DateS-m.BootS
	k := bootClock{Boot: m.Boot}
	switch {
	case at >= 0:
		k = s.Clocks[at]
		if s.Clocks = slices.Delete(s.Clocks, at, at+1); d.live || m.Boot == 0 {
			k.review(b, byWallS, nowS, stationDoubtS)
		}
	case m.Earlier && len(m.Reports) > 0:
		k.AheadS = s.placeEarlier(m, nowS, byWallS, b)
	case len(m.Reports) >= doubtMessages:
		// A backlog is slower than the last trip was.
		k.place(bounds{b.leastS, b.mostS + lateS}, byWallS, b.leastS)
	default:
		k.place(b, byWallS, b.leastS)
	}
	k.WallS = m.BootS + k.AheadS
	s.Clocks = s.Clocks[max(0, len(s.Clocks)-keptBoots+1):]
	// The present boot stays last.
	if at = len(s.Clocks); m.Earlier {
		at = max(0, at-1)
	}
	s.Clocks = slices.Insert(s.Clocks, at, k)
	return &s.Clocks[at]
}

// lateS is the longest that a station waits for a message to be stored.
const lateS = 30

// placeEarlier places a boot that began and ended while the station was cut off. Only its wall clock can date it. That is taken to have
// been as wrong as in the boot before, or else right, or else as wrong as it is now, whichever first fits between the last report and nowS.
func (s *member) placeEarlier(m *link.Message, nowS, byWallS float64, b bounds) (aheadS float64) {
	var present skew
	present.place(bounds{b.leastS, b.mostS + lateS}, byWallS, b.leastS)
	guesses := []float64{present.AheadS}
	if n := len(s.Clocks); n > 1 {
		guesses = []float64{s.Clocks[n-2].WallS - m.BootS, byWallS, present.AheadS}
	}
	for _, aheadS = range guesses {
		if m.Reports[0].ToS-aheadS > s.ToS-skewS && m.Reports[len(m.Reports)-1].ToS-aheadS < nowS+skewS {
			break
		}
	}
	return aheadS
}

// witness uses a message that was surely sent at sentS to check the hub's own clock and the server's.
func (h *Hub) witness(sentS, tripS float64, d *delivery) {
	now := h.cfg.Clock()
	aheadS, wallAheadS := sentS-now.UpS-h.scale.BootS, now.BootS-h.scale.DateS-h.scale.BootS
	switch {
	case h.scale.Unsure && (aheadS > skewS || d.live && aheadS < -skewS-tripS):
		h.scale.BootS += max(aheadS, h.nowS-h.steadyS())
		h.startedS = h.steadyS()
	case aheadS > skewS && math.Abs(aheadS-wallAheadS) < agreeS:
		// The machine was paused, as a virtual one can be, and its wall clock has been put right since.
		h.scale.BootS += wallAheadS
	}
	if d.stale {
		h.scale.Server.AheadS = d.stampS - sentS
	}
}

// voteOnDates moves the dates when more wall clocks agree on others. One clock alone counts only if it is the hub's, and no two ever agreed.
func (h *Hub) voteOnDates() {
	ownS := h.cfg.Clock().BootS - h.scale.BootS
	votes := []float64{ownS}
	for _, s := range h.members {
		if h.nowS-s.SeenS < voteS {
			votes = append(votes, s.WallS)
		}
	}
	slices.Sort(votes)
	support := func(dateS float64) int {
		from, _ := slices.BinarySearch(votes, dateS-agreeS)
		to, _ := slices.BinarySearch(votes, dateS+agreeS)
		return to - from
	}
	best := ownS
	for _, dateS := range votes {
		if support(dateS) > support(best) {
			best = dateS
		}
	}
	if n := support(best); n > support(h.scale.DateS) && n > 1 || !h.scale.Confirmed && n == 1 && math.Abs(ownS-h.scale.DateS) > agreeS {
		h.cfg.Log.Warn("the clocks now agree on another time, so later calls are dated by that", "step_s", math.Round(best-h.scale.DateS))
		h.scale.DateS = best
	}
	h.scale.Confirmed = h.scale.Confirmed || support(h.scale.DateS) > 1
	wrong := math.Abs(ownS-h.scale.DateS) > 2*agreeS
	if wrong && !h.scale.Outvoted {
		h.cfg.Log.Warn("this machine's clock disagrees with the stations', which date the calls: check its time service", "ahead_s", math.Round(ownS-h.scale.DateS))
	}
	h.scale.Outvoted = wrong
}

// shift puts a report's times on the hub's scale.
func shift(r *link.Numbered, aheadS float64) {
	r.FromS, r.ToS = r.FromS-aheadS, r.ToS-aheadS
	for i := range r.Calls {
		r.Calls[i].StartS -= aheadS
	}
	for i := range r.Hints {
		r.Hints[i].EndS -= aheadS
	}
}
