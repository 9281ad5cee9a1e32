package optimise

import "math"

// Whale and PSWO tune the ANFIS that picks cluster heads.
var (
	// Whale is the whale optimisation of Mirjalili and Lewis (2016).
	Whale Optimiser = method{name: "whale", search: whales}
	// PSWO is a particle swarm whose personal bests also move as whales.
	PSWO Optimiser = method{name: "pswo", search: particleWhales}
)

func whales(r *run) {
	swarm, next := r.swarm(), r.vector()
	for r.going() {
		for i := range swarm {
			r.swim(next, swarm, i)
			swarm[i].moveTo(next, r.evaluate(next))
		}
	}
}

func particleWhales(r *run) {
	next := r.vector()
	r.fly(func(bests []agent) {
		for i := range bests {
			r.swim(next, bests, i)
			r.try(&bests[i], next)
		}
	})
}

// swim writes whale i's next position. It spirals around the best point, or moves towards it or, early in the search,
// towards a random whale.
func (r *run) swim(next []float64, pod []agent, i int) {
	x, target := pod[i].x, r.best.x
	if r.Float64() < 0.5 {
		l := r.phi()
		spiral := math.Exp(l) * math.Cos(2*math.Pi*l)
		for d := range next {
			next[d] = target[d] + math.Abs(target[d]-x[d])*spiral
		}
		return
	}
	a, c := 2*(1-r.used())*r.phi(), 2*r.Float64()
	if math.Abs(a) >= 1 {
		target = pod[r.other(i)].x
	}
	for d := range next {
		next[d] = target[d] - a*math.Abs(c*target[d]-x[d])
	}
}
