package optimise

import (
	"math"
	"slices"
)

// In the paper's terms, the best squirrel is on the hickory tree and the next three are on acorn trees.
const acorns = 3

// squirrels is the squirrel search of Jain, Singh and Rani (2019).
func squirrels(r *run) {
	const predatorChance = 0.1
	swarm := r.swarm()
	for r.going() {
		slices.SortStableFunc(swarm, byLoss)
		for i := 1; i < population; i++ {
			r.glide(swarm[i].x, swarm, i, predatorChance)
		}
		if r.winterEnds(swarm) {
			for _, a := range swarm[1+acorns:] {
				r.relocate(a.x)
			}
		}
		r.evaluateAll(swarm[1:])
	}
}

// advancedSquirrels is our reconstruction of the advanced squirrel algorithm,
// whose published changes we could not obtain. After Zheng and Luo (2019),
// predators grow rare, glides are jittered, only gains are kept, and the best
// squirrel searches along single coordinates.
func advancedSquirrels(r *run) {
	const localTries = 5
	swarm, trial := r.swarm(), r.vector()
	for r.going() {
		slices.SortStableFunc(swarm, byLoss)
		predatorChance := 0.099*math.Pow(1-r.used(), 10) + 0.001
		jitter := 0.1 * r.span * math.Pow(10, -3*r.used())
		spring := r.winterEnds(swarm)
		for i := 1; i < population; i++ {
			if spring && i > acorns {
				r.relocate(trial)
			} else {
				r.glide(trial, swarm, i, predatorChance)
			}
			for d := range trial {
				trial[d] += jitter * r.NormFloat64()
			}
			r.try(&swarm[i], trial)
		}
		best := &swarm[ranking(swarm)[0]]
		for range localTries {
			copy(trial, best.x)
			trial[r.IntN(len(trial))] += jitter * r.NormFloat64()
			r.try(best, trial)
		}
	}
}

// glide writes to dst where squirrel i lands: towards a better tree or, if a predator is about, anywhere.
func (r *run) glide(dst []float64, swarm []agent, i int, predatorChance float64) {
	const (
		glidingConstant     = 1.9
		leastLift, mostLift = 0.675, 1.5
		height, drag, scale = 8, 0.6, 18
	)
	if r.Float64() < predatorChance {
		r.scatter(dst)
		return
	}
	target := swarm[0].x
	if i > acorns && r.IntN(2) == 0 {
		target = swarm[1+r.IntN(acorns)].x
	}
	lift := leastLift + (mostLift-leastLift)*r.Float64()
	step := glidingConstant * height * lift / (drag * scale)
	for d, x := range swarm[i].x {
		dst[d] = x + step*(target[d]-x)
	}
}

// winterEnds is the paper's seasonal test: it reports whether the acorn squirrels have converged on the best one.
func (r *run) winterEnds(swarm []agent) bool {
	least := 1e-6 / math.Pow(365, 2.5*r.used())
	return !slices.ContainsFunc(swarm[1:1+acorns], func(a agent) bool { return squaredDistance(a.x, swarm[0].x) >= least*least })
}

// relocate makes a Lévy flight of index 1.5 from the low corner of the box.
func (r *run) relocate(x []float64) {
	const index, sigma = 1.5, 0.6966
	for d := range x {
		x[d] = r.Low + r.span*0.01*sigma*r.NormFloat64()/math.Pow(math.Abs(r.NormFloat64()), 1/index)
	}
}
