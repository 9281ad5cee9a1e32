package scan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/radio/band"
)

// The schedulers' names.
const (
	Bandit     = "bandit"
	RoundRobin = "round-robin"
)

// Schedulers lists the schedulers by name, the default first.
func Schedulers() []string { return []string{Bandit, RoundRobin} }

const (
	// DefaultDwellS keeps a pass over the band under 3 s on a dongle that retunes quickly.
	DefaultDwellS = 0.2
	// FirstDwellS lets a new sensor tell a weak broadcast from a spur.
	FirstDwellS = 0.27
	// minDwellS is the shortest visit in which a sensor finds weak calls.
	minDwellS = 0.15
	// defaultRevisitS brings the radio back to a hop before its sensor
	// gives up the calls on air. It is stretched where a pass takes longer.
	defaultRevisitS = 8
	// overheadS is allowed per visit for the retune command and for whole blocks.
	overheadS = 0.02
)

// Schedule is a user's choices. Zero values give the defaults.
type Schedule struct {
	// Scheduler is one of Schedulers.
	Scheduler string
	DwellS    float64
	// RevisitS is the longest time from the start of one visit to a hop to that of the next.
	RevisitS float64
	// PriorityHz are channels to visit twice in a pass. Nil means band.GuardHz, and empty none.
	PriorityHz []float64
}

// Validate makes the checks that do not depend on the radio.
func (s Schedule) Validate() error {
	switch {
	case s.Scheduler != "" && !slices.Contains(Schedulers(), s.Scheduler):
		return fmt.Errorf("there is no scheduler %q: set --scheduler to %s", s.Scheduler, strings.Join(Schedulers(), " or "))
	case s.DwellS != 0 && !(s.DwellS >= minDwellS && s.DwellS <= 60):
		return fmt.Errorf("a dwell of %gs is out of range: set --dwell from %gms to 60s", s.DwellS, 1e3*minDwellS)
	case !(s.RevisitS >= 0):
		return fmt.Errorf("a revisit of %gs is negative: set --revisit to a time such as %ds", s.RevisitS, defaultRevisitS)
	}
	return nil
}

// Visit is what a radio does next.
type Visit struct {
	// Hop indexes the scheduler's hops.
	Hop int
	// Stay says that the radio is there already: it neither retunes nor settles.
	Stay bool
	// DwellS is how long to listen, once settled.
	DwellS float64
}

// Scheduler orders one radio's visits. Times are those of its stream. It serves
// one goroutine at a time.
//
// Visits come in rounds: each priority hop, then free visits for half of the
// others. Round robin gives a free visit to the hop that has waited longest. The
// bandit gives it to the one with the highest banditIndex, unless that would
// make another late. A visit may be drawn out by Stay.
type Scheduler struct {
	schedule Schedule
	hops     []hopState
	// priority and others hold indices of hops. A round has free visits after the priority ones.
	priority, others []int
	free             int
	// turn is the next visit's place in its round.
	turn        int
	current     int
	epochStartS float64
	holds       holds
}

type hopState struct {
	Hop
	visited bool
	// lastS is when the latest visit began to listen, or the scheduler began.
	lastS   float64
	traffic traffic
	// awaited says that somebody is waiting to hear one of its channels.
	awaited bool
}

func (h *hopState) visit(nowS float64) {
	h.traffic.expose(nowS - h.lastS)
	h.visited, h.lastS = true, nowS
}

// NewScheduler returns a scheduler of one or more hops. It refuses a revisit time
// that cannot be met when every retune takes settleS.
func NewScheduler(hops []Hop, schedule Schedule, settleS float64) (*Scheduler, error) {
	if err := schedule.Validate(); err != nil {
		return nil, err
	}
	schedule.Scheduler, schedule.DwellS = cmp.Or(schedule.Scheduler, Schedulers()[0]), cmp.Or(schedule.DwellS, DefaultDwellS)
	if schedule.PriorityHz == nil {
		schedule.PriorityHz = []float64{band.GuardHz}
	}
	s := &Scheduler{schedule: schedule, current: -1}
	for _, hop := range hops {
		s.hops = append(s.hops, hopState{Hop: hop})
	}
	s.Prioritise(schedule.PriorityHz)
	if passS := s.passS(settleS); len(hops) > 1 && schedule.RevisitS > 0 && schedule.RevisitS < passS-1e-9 {
		return nil, fmt.Errorf("a revisit of %gs cannot be met, as %d hops each take %.0fms to settle and %.0fms to dwell: "+
			"set --revisit to %gs or more, narrow --range, or shorten --settle or --dwell",
			schedule.RevisitS, len(hops), 1e3*settleS, 1e3*schedule.DwellS, math.Ceil(10*passS-1e-8)/10)
	}
	return s, nil
}

// Prioritise replaces the priority channels. If a pass then outlasts the revisit time, that is stretched.
func (s *Scheduler) Prioritise(priorityHz []float64) {
	s.priority, s.others, s.turn = nil, nil, 0
	for i, hop := range s.hops {
		if slices.ContainsFunc(priorityHz, hop.Contains) {
			s.priority = append(s.priority, i)
		} else {
			s.others = append(s.others, i)
		}
	}
	if len(s.others) < 2 {
		s.priority, s.others = nil, append(s.priority, s.others...)
	}
	s.free = (len(s.others) + 1) / 2
}

func (s *Scheduler) stepS(settleS float64) float64 { return settleS + s.schedule.DwellS + overheadS }

// passS is the shortest revisit time that can be guaranteed.
func (s *Scheduler) passS(settleS float64) float64 {
	return float64(len(s.others)+2*len(s.priority)) * s.stepS(settleS)
}

// RevisitS returns the longest revisit time that is guaranteed at a settle time.
func (s *Scheduler) RevisitS(settleS float64) float64 {
	passS := s.passS(settleS)
	return max(cmp.Or(s.schedule.RevisitS, max(defaultRevisitS, s.revisitForHoldS(passS))), passS)
}

// Heard records a new transmission. Call it once for each, however many visits it lasts, so that a broadcast is not taken for traffic.
func (s *Scheduler) Heard(frequencyHz float64) {
	for i := range s.hops {
		if h := &s.hops[i]; h.Contains(frequencyHz) {
			h.traffic.recent[0].calls++
		}
	}
}

// Next chooses the visit that follows one that ended at nowS, given the time that a retune takes now.
func (s *Scheduler) Next(nowS, settleS float64) Visit {
	if s.current < 0 {
		s.epochStartS = nowS
		for i := range s.hops {
			s.hops[i].lastS = nowS
		}
	}
	if nowS-s.epochStartS >= epochS {
		s.epochStartS = nowS
		for i := range s.hops {
			s.hops[i].traffic.endEpoch()
		}
	}
	next := s.choose(nowS, settleS)
	h, stay := &s.hops[next], next == s.current
	if !stay {
		nowS += settleS
	}
	s.beginStay(next, nowS-h.lastS)
	h.visit(nowS)
	s.current, s.turn = next, (s.turn+1)%s.round()
	return Visit{Hop: next, Stay: stay, DwellS: s.schedule.DwellS}
}

// round is the number of visits in a round.
func (s *Scheduler) round() int { return len(s.priority) + s.free }

// byWait returns the hops that have no priority, the one that has waited longest first.
func (s *Scheduler) byWait() []int {
	slices.SortStableFunc(s.others, func(a, b int) int { return cmp.Compare(s.hops[a].lastS, s.hops[b].lastS) })
	return s.others
}

func (s *Scheduler) choose(nowS, settleS float64) int {
	for ; s.turn < len(s.priority); s.turn++ {
		if hop := s.priority[s.turn]; !s.rests(hop, nowS, settleS) {
			return hop
		}
	}
	best, oldest := s.byWait()[0], s.others[0]
	switch {
	case !s.hops[oldest].visited:
	case s.holds.awaiting:
		best = s.dueAwaited(nowS, settleS)
	case s.schedule.Scheduler == Bandit:
		best = s.mostPromising(nowS, settleS)
	}
	if best != oldest && s.slackS(best, nowS+s.stepS(settleS), s.turn+1, settleS) < s.reserveS(settleS) {
		return oldest
	}
	return best
}

// mostPromising returns the hop whose visit the bandit values most for its cost.
func (s *Scheduler) mostPromising(nowS, settleS float64) int {
	best, most := s.others[0], 0.0
	for i := range s.hops {
		h, costS := &s.hops[i], settleS
		if i == s.current {
			costS = 0
		}
		if worth := h.traffic.banditIndex(nowS+costS-h.lastS) / (costS + s.schedule.DwellS); worth > most {
			best, most = i, worth
		}
	}
	return best
}

// slackS returns how much later than leaveS the radio could leave a hop and be late for no other, if the rounds
// then went on from turn, and each free visit went to the hop that had waited longest.
func (s *Scheduler) slackS(from int, leaveS float64, turn int, settleS float64) float64 {
	stepS, earliestS := s.stepS(settleS), math.Inf(1)
	visit := func(hop, atTurn int) {
		if hop == from {
			return
		}
		h := &s.hops[hop]
		if earliestS = min(earliestS, h.lastS-float64(atTurn-turn)*stepS); !h.visited {
			leaveS += max(0, FirstDwellS-s.schedule.DwellS)
		}
	}
	for place, hop := range s.priority {
		visit(hop, turn+(place-turn%s.round()+s.round())%s.round())
	}
	next := turn
	for _, hop := range s.byWait() {
		if hop != from {
			next += max(0, len(s.priority)-next%s.round())
			visit(hop, next)
			next++
		}
	}
	return earliestS + s.RevisitS(settleS) - settleS - leaveS
}
