package optimise

import (
	"math"
	"slices"
)

// colony is a set of food sources, each with its count of failures in a row.
type colony struct {
	*run
	sources  []agent
	failures [population]int
	trial    []float64
}

// forage tries source i with one random coordinate moved close to the same coordinate of from.
func (c *colony) forage(i int, from []float64) {
	x, d := c.sources[i].x, c.IntN(c.Dimensions)
	copy(c.trial, x)
	c.trial[d] = from[d] + c.phi()*(x[d]-c.sources[c.other(i)].x[d])
	c.failures[i]++
	if c.try(&c.sources[i], c.trial) {
		c.failures[i] = 0
	}
}

func (c *colony) stalled(i int) bool { return c.failures[i] > population*c.Dimensions }

// settle evaluates a source that was moved.
func (c *colony) settle(i int) { c.sources[i].loss, c.failures[i] = c.evaluate(c.sources[i].x), 0 }

// bees is Karaboga's artificial bee colony.
func bees(r *run) {
	c := colony{run: r, sources: r.swarm(), trial: r.vector()}
	var cumulative [population]float64
	for r.going() {
		total := 0.0
		for i := range c.sources {
			c.forage(i, c.sources[i].x)
			total += 1 / (1 + c.sources[i].loss)
			cumulative[i] = total
		}
		for range population {
			i, _ := slices.BinarySearch(cumulative[:population-1], total*r.Float64())
			c.forage(i, c.sources[i].x)
		}
		for i := range c.sources {
			if c.stalled(i) {
				r.scatter(c.sources[i].x)
				c.settle(i)
			}
		}
	}
}

// beeFireflies is the bee colony of Panniem and Puphasuk (2018), whose bees
// search near the best source and whose scouts move as fireflies.
func beeFireflies(r *run) {
	const onlookerChance, replacedShare = 0.25, 0.05
	c := colony{run: r, sources: r.stratifiedSwarm(), trial: r.vector()}
	for r.going() {
		for i := range c.sources {
			c.forage(i, r.best.x)
		}
		for i := range c.sources {
			if r.Float64() < onlookerChance {
				c.forage(i, r.best.x)
			}
		}
		for _, i := range ranking(c.sources)[population-int(math.Ceil(replacedShare*population)):] {
			x, a, b := c.sources[i].x, c.sources[r.other(i)].x, c.sources[r.other(i)].x
			phiA, phiB := r.phi(), r.phi()
			for d, best := range r.best.x {
				x[d] = best + phiA*(x[d]-a[d]) + phiB*(best-b[d])
			}
			c.settle(i)
		}
		for i := range c.sources {
			if c.stalled(i) {
				c.scout(i)
			}
		}
	}
}

// scout flies source i towards the first better one, if there is any.
func (c *colony) scout(i int) {
	q := slices.IndexFunc(c.sources, func(a agent) bool { return a.loss < c.sources[i].loss })
	if q < 0 {
		return
	}
	x, better := c.sources[i].x, c.sources[q].x
	pull := math.Exp(-squaredDistance(x, better))
	for d := range x {
		x[d] += pull*(better[d]-x[d]) + c.Float64() - 0.5
	}
	c.settle(i)
}

// stratifiedSwarm is a Latin hypercube: along each coordinate, one member lies in each equal part.
func (r *run) stratifiedSwarm() []agent {
	swarm := make([]agent, population)
	for i := range swarm {
		swarm[i].x = r.vector()
	}
	for d := range r.Dimensions {
		for i, part := range r.Perm(population) {
			swarm[i].x[d] = r.Low + r.span*(float64(part)+r.Float64())/population
		}
	}
	r.evaluateAll(swarm)
	return swarm
}
