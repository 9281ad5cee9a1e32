package advice

import (
	"math"
	"math/bits"
	"slices"
)

// The listening budget, in seconds summed over channels.
const (
	DefaultBudgetS            = 300
	LeastBudgetS, MostBudgetS = 1, 3600
)

const (
	// One sample is sampleS of listening. Sensing a channel costs senseS, and probing it costs probeS on average.
	sampleS, senseS, probeS = 0.02, 0.1, 1
	mostSensed              = 32
	searchFrames            = 200
)

// probe is the extra listening to the sensed channels.
type probe struct {
	elimination
	running bool
	// order is how the last elimination ended, winner first.
	order  []int
	chosen Cardinality
	counts map[searchKey]Cardinality
}

// searchKey is coarse, so that a search is seldom run.
type searchKey struct {
	channels      int
	busy, budgetS float64
}

// cardinality chooses the counts for the budget and for the channels in a.sensed.
func (a *Adviser) cardinality() Cardinality {
	if len(a.sensed) == 0 {
		return Cardinality{}
	}
	var busy float64
	for _, i := range a.sensed {
		utilisation, _ := a.loadAround(i)
		busy += utilisation / float64(len(a.sensed))
	}
	key := searchKey{1 << (bits.Len(uint(len(a.sensed))) - 1), math.Round(busy*10) / 10, a.BudgetS}
	counts, found := a.probe.counts[key]
	if !found {
		search := Search{slices.Repeat([]float64{key.busy}, key.channels), a.BudgetS / sampleS, senseS / sampleS, probeS / sampleS}
		counts = Best(search.Run(searchFrames, 1)).Cardinality
		a.probe.counts[key] = counts
	}
	return counts
}

func (a *Adviser) startProbing() {
	if p, n := &a.probe, a.probe.chosen.Probe; !p.running && n > 0 {
		p.start(a.sensed[:n], schedule(n, float64(n)*probeS/sampleS))
		p.running = true
	}
}

// listen gives fresh observations to the elimination, and reports whether it has ended.
// A reward is the channel's weight, with the capacity that this listening alone shows.
func (a *Adviser) listen(observations []Observation) (probingEnded bool) {
	p := &a.probe
	if !p.running {
		return false
	}
	if !p.done() {
		p.step(func(i int, wanted float64) (reward, samples float64) {
			if a.barred(i) {
				return 0, wanted
			}
			o := &observations[i]
			return a.weigh(i, capacity(o.LevelS, o.ObservedS)), o.ObservedS / sampleS
		})
	}
	// Probing ends only when a review is due anyway, so that it causes no extra reviews.
	if !p.done() || a.nowS-a.reviewedAtS < reviewEveryS {
		return false
	}
	p.running, p.order = false, p.order[:0]
	for _, arm := range p.arms {
		p.order = append(p.order, arm.index)
	}
	return true
}
