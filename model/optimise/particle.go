package optimise

import "math"

// particles is particle swarm optimisation, with falling inertia.
func particles(r *run) { r.fly(func([]agent) {}) }

// fly runs the particle swarm, and lets guide improve the personal bests before each generation.
func (r *run) fly(guide func(bests []agent)) {
	const firstInertia, lastInertia, pull = 0.9, 0.4, 1.49618
	swarm, velocities, fastest := r.swarm(), r.vectors(), 0.2*r.span
	bests := make([]agent, population)
	for i, a := range swarm {
		bests[i] = a.clone()
	}
	for r.going() {
		guide(bests)
		inertia := firstInertia + (lastInertia-firstInertia)*r.used()
		for i, v := range velocities {
			x := swarm[i].x
			for d := range x {
				v[d] = inertia*v[d] + pull*r.Float64()*(bests[i].x[d]-x[d]) + pull*r.Float64()*(r.best.x[d]-x[d])
				v[d] = min(max(v[d], -fastest), fastest)
				x[d] += v[d]
			}
			r.try(&bests[i], x)
		}
	}
}

// gravity is the gravitational search of Rashedi, Nezamabadi-pour and Saryazdi (2009).
func gravity(r *run) {
	const lastShare = 0.02
	swarm, velocities, pulls := r.swarm(), r.vectors(), r.vectors()
	for r.going() {
		attractors := math.Round(population * (1 - (1-lastShare)*r.used()))
		r.attract(pulls, swarm, max(1, int(attractors)), 100*math.Exp(-20*r.used()))
		for i, v := range velocities {
			for d := range v {
				v[d] = r.Float64()*v[d] + pulls[i][d]
				swarm[i].x[d] += v[d]
			}
		}
		r.evaluateAll(swarm)
	}
}

// particleGravity is the PSOGSA of Mirjalili and Hashim (2010).
func particleGravity(r *run) {
	swarm, velocities, pulls := r.swarm(), r.vectors(), r.vectors()
	for r.going() {
		r.attract(pulls, swarm, population, math.Exp(-23*r.used()))
		for i, v := range velocities {
			x := swarm[i].x
			for d := range v {
				v[d] = r.Float64()*v[d] + 0.5*r.Float64()*pulls[i][d] + 1.5*r.Float64()*(r.best.x[d]-x[d])
				x[d] += v[d]
			}
		}
		r.evaluateAll(swarm)
	}
}

// attract writes to pulls each member's acceleration towards the fittest few.
func (r *run) attract(pulls [][]float64, swarm []agent, attractors int, constant float64) {
	const tiny = 1e-300
	worst, total := 0.0, tiny
	for _, a := range swarm {
		if !math.IsInf(a.loss, 0) {
			worst = max(worst, a.loss)
		}
	}
	for _, a := range swarm {
		total += max(worst-a.loss, 0)
	}
	fittest := ranking(swarm)[:attractors]
	for i, pull := range pulls {
		clear(pull)
		for _, j := range fittest {
			distance := math.Sqrt(squaredDistance(swarm[i].x, swarm[j].x))
			if distance == 0 {
				continue
			}
			force := constant * max(worst-swarm[j].loss, 0) / total / distance
			for d := range pull {
				pull[d] += r.Float64() * force * (swarm[j].x[d] - swarm[i].x[d])
			}
		}
	}
}
