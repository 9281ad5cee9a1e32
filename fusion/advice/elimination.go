package advice

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// With enough samples, the winner is within epsilon of the best with probability 1 - delta.
const epsilon, delta = 0.1, 0.1

// pacSchedule returns the samples per survivor and round, and their total, that the (epsilon, delta) guarantee needs.
func pacSchedule(arms int) (samples []float64, total float64) {
	for e, d := epsilon/4, delta/2; arms > 1; e, d, arms = e*0.75, d/2, (arms+1)/2 {
		n := math.Ceil(4 * math.Log(3/d) / (e * e))
		samples, total = append(samples, n), total+n*float64(arms)
	}
	return samples, total
}

// schedule returns each round's samples per survivor within a budget. Where the
// guarantee costs more, it is given up, and the rounds share the budget equally.
func schedule(arms int, budget float64) []float64 {
	samples, total := pacSchedule(arms)
	if total > budget {
		for round, rounds := 0, bits.Len(uint(arms-1)); round < rounds; round, arms = round+1, (arms+1)/2 {
			samples[round] = budget / float64(rounds*arms)
		}
	}
	return samples
}

// arm is a channel under probing, with this round's rewards.
type arm struct {
	index        int
	sum, samples float64
}

// elimination is median elimination, fed as samples arrive.
type elimination struct {
	// arms holds the survivors, and then the eliminated arms, latest first.
	arms  []arm
	alive int
	// rounds holds the samples per survivor of the rounds that are left.
	rounds []float64
}

func (e *elimination) start(indices []int, rounds []float64) {
	e.arms, e.alive, e.rounds = e.arms[:0], len(indices), rounds
	for _, i := range indices {
		e.arms = append(e.arms, arm{index: i})
	}
}

func (e *elimination) done() bool { return len(e.rounds) == 0 }

// step offers each survivor the samples that it still lacks. listen returns
// their mean reward and how many there were. A full round keeps the better half.
func (e *elimination) step(listen func(index int, wanted float64) (reward, samples float64)) {
	survivors, full := e.arms[:e.alive], true
	for i := range survivors {
		if a := &survivors[i]; a.samples < e.rounds[0] {
			reward, n := listen(a.index, e.rounds[0]-a.samples)
			a.sum, a.samples = a.sum+reward*n, a.samples+n
			full = full && a.samples >= e.rounds[0]
		}
	}
	if !full {
		return
	}
	slices.SortStableFunc(survivors, func(a, b arm) int { return cmp.Compare(b.sum/b.samples, a.sum/a.samples) })
	for i := range survivors {
		survivors[i].sum, survivors[i].samples = 0, 0
	}
	e.alive, e.rounds = (e.alive+1)/2, e.rounds[1:]
}
