package scan

import (
	"math"
	"slices"

	"sensed/dsp/iq"
)

// safeSettleS outlasts the retunes of dongles and of rtl_tcp on a local network.
const safeSettleS = 0.35

const (
	// The settle time is settleMargin times the longest of the latest keptDelays measurements, plus lockS.
	keptDelays   = 64
	settleMargin = 1.25
	lockS        = 0.01
	// It goes below safeSettleS only while agreeingDelays of the latest votingDelays agree.
	votingDelays, agreeingDelays = 8, 6
	// A line must have lasted steadySnapshots to vote, so that data bursts do not.
	steadySnapshots = 12
)

// Settle measures how long samples stay stale after a retune, on a radio that cannot mark one. It times how long
// strong carriers of the previous tuning stay at their baseband frequencies. A spur never goes, and so gives no
// measurement. A call that ends early gives a short one, which is harmless because the longest is used.
//
// Call Retuned at every retune, and Feed with every block, stale or not. It serves
// one goroutine at a time.
type Settle struct {
	rateHz float64
	finder *lineFinder
	// watched are the lines that were on air at position retuned.
	watched []line
	retuned int64
	// delaysS and votesS hold the latest measurements, the votes only those on steady lines.
	delaysS, votesS []float64
	settleS         float64
}

// NewSettle returns a Settle for a stream, at safeSettleS.
func NewSettle(rateHz float64, format iq.Format) *Settle {
	return &Settle{rateHz: rateHz, finder: newLineFinder(rateHz, format), settleS: safeSettleS}
}

// Seconds is how long to discard samples after a retune. It can grow during a
// visit, when stale samples turn out to have outlasted it.
func (s *Settle) Seconds() float64 { return s.settleS }

// Retuned says that the radio was retuned at position, as radio.Tuner gave it,
// after all earlier blocks were fed.
func (s *Settle) Retuned(position int64) {
	s.conclude()
	s.retuned, s.watched = position, s.finder.lines(s.watched)
}

// Feed takes the next block.
func (s *Settle) Feed(block iq.Block) {
	for s.finder.next(&block) {
		gone := 0
		for i := range s.watched {
			l := &s.watched[i]
			if l.follow(s.finder); l.gone() {
				gone++
				// A longer delay must not wait for the lines that stay.
				s.settleS = max(s.settleS, s.withMarginS(s.delayS(l)))
			}
		}
		if gone == len(s.watched) {
			s.conclude()
		}
	}
}

func (s *Settle) delayS(l *line) float64 { return max(0, float64(l.absentAt-s.retuned)/s.rateHz) }

// withMarginS returns the settle time for a delay. safeSettleS already includes a margin.
func (s *Settle) withMarginS(delayS float64) float64 {
	if delayS+lockS <= safeSettleS {
		return min(settleMargin*delayS+lockS, safeSettleS)
	}
	return settleMargin*delayS + lockS
}

// conclude makes one measurement of the watched lines that have gone.
func (s *Settle) conclude() {
	delayS, steady := -1.0, false
	for i := range s.watched {
		if l := &s.watched[i]; l.gone() {
			delayS, steady = max(delayS, s.delayS(l)), steady || l.snapshots >= steadySnapshots
		}
	}
	if s.watched = s.watched[:0]; delayS < 0 {
		return
	}
	s.delaysS = keep(s.delaysS, delayS, keptDelays)
	if steady {
		s.votesS = keep(s.votesS, delayS, votingDelays)
	}
	if s.settleS = s.withMarginS(slices.Max(s.delaysS)); !s.agreed() {
		s.settleS = max(s.settleS, safeSettleS)
	}
}

func (s *Settle) agreed() bool {
	return slices.ContainsFunc(s.votesS, func(aS float64) bool {
		agreeing := 0
		for _, bS := range s.votesS {
			if math.Abs(aS-bS) <= 1.5*snapshotEveryS+0.1*aS {
				agreeing++
			}
		}
		return agreeing >= agreeingDelays
	})
}

func keep(latest []float64, v float64, count int) []float64 {
	if len(latest) == count {
		latest = slices.Delete(latest, 0, 1)
	}
	return append(latest, v)
}
