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
// make another late.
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
}

type hopState struct {
	Hop
	visited bool
	// lastS is when the latest visit began to listen, or the scheduler began.
	lastS   float64
	traffic traffic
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
	return max(cmp.Or(s.schedule.RevisitS, defaultRevisitS), s.passS(settleS))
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
	h.traffic.expose(nowS - h.lastS)
	h.visited, h.lastS = true, nowS
	s.current, s.turn = next, (s.turn+1)%(len(s.priority)+s.free)
	return Visit{Hop: next, Stay: stay, DwellS: s.schedule.DwellS}
}

func (s *Scheduler) choose(nowS, settleS float64) int {
	if s.turn < len(s.priority) {
		return s.priority[s.turn]
	}
	slices.SortStableFunc(s.others, func(a, b int) int { return cmp.Compare(s.hops[a].lastS, s.hops[b].lastS) })
	oldest := s.others[0]
	if s.schedule.Scheduler == RoundRobin || !s.hops[oldest].visited {
		return oldest
	}
	best, most := oldest, 0.0
	for i := range s.hops {
		h, costS := &s.hops[i], settleS
		if i == s.current {
			costS = 0
		}
		if worth := h.traffic.banditIndex(nowS+costS-h.lastS) / (costS + s.schedule.DwellS); worth > most {
			best, most = i, worth
		}
	}
	if s.delaysAnother(best, nowS, settleS) {
		return oldest
	}
	return best
}

// delaysAnother reports whether a hop would be late if the chosen one came
// first and all others followed, oldest first.
func (s *Scheduler) delaysAnother(chosen int, nowS, settleS float64) bool {
	turn, revisitS := s.turn, s.RevisitS(settleS)
	for _, i := range s.others {
		if i == chosen {
			continue
		}
		for turn++; turn%(len(s.priority)+s.free) < len(s.priority); {
			turn++
		}
		if nowS+float64(turn-s.turn)*s.stepS(settleS)+settleS > s.hops[i].lastS+revisitS {
			return true
		}
	}
	return false
}
