package netsim

import (
	"math"
	"slices"

	"sensed/model"
)

// withUpkeep gives a baseline the same upkeep as the hub's clusters: surviving clusters are kept, and admit any node that
// they can. Nodes that form leaves out become clusters of one.
func withUpkeep(form func(w *world, unassigned []int) []group) func() func(*world) []group {
	return func() func(*world) []group {
		var before []group
		return func(w *world) (clusters []group) {
			for _, c := range before {
				if left, alive := w.survives(c); alive {
					clusters = append(clusters, left)
				}
			}
			unassigned := slices.DeleteFunc(w.unclustered(clusters), func(i int) bool {
				for k := range clusters {
					if w.admit(&clusters[k], i) {
						return true
					}
				}
				return false
			})
			clusters = append(clusters, form(w, unassigned)...)
			for _, i := range w.unclustered(clusters) {
				clusters = append(clusters, group{[]int{i}, anyChannel})
			}
			before = clusters
			return clusters
		}
	}
}

func (w *world) unclustered(clusters []group) (unassigned []int) {
	placed := make([]bool, w.nodes)
	for _, c := range clusters {
		for _, i := range c.members {
			placed[i] = true
		}
	}
	for i, in := range placed {
		if !in {
			unassigned = append(unassigned, i)
		}
	}
	return unassigned
}

// admit adds node i if it is in range and leaves the cluster a channel.
func (w *world) admit(c *group, i int) bool {
	if i == c.members[0] || !w.inRange(i, c.members[0]) || w.usable(*c)&w.all[i].free == 0 {
		return false
	}
	c.members = append(c.members, i)
	return true
}

func (w *world) gather(head, channel int, from []int) group {
	c := group{[]int{head}, channel}
	for _, i := range from {
		w.admit(&c, i)
	}
	return c
}

// onOneChannel repeatedly forms the highest-scoring cluster that any head can gather on one channel.
func onOneChannel(w *world, unassigned []int, score func(group) float64) (clusters []group) {
	for {
		best, most := group{}, math.Inf(-1)
		for _, head := range unassigned {
			near := slices.DeleteFunc(slices.Clone(unassigned), func(i int) bool { return !w.inRange(i, head) })
			for channel := range channels {
				if c := w.gather(head, channel, near); len(c.members) > 1 && score(c) > most {
					best, most = c, score(c)
				}
			}
		}
		if best.members == nil {
			return clusters
		}
		clusters = append(clusters, best)
		unassigned = slices.DeleteFunc(unassigned, func(i int) bool { return slices.Contains(best.members, i) })
	}
}

// byDegree stands in for CogMesh.
func byDegree(w *world, unassigned []int) []group {
	return onOneChannel(w, unassigned, func(c group) float64 { return float64(len(c.members)) })
}

// byQ prefers the channel and head whose members' learnt values add up to most.
func byQ(w *world, unassigned []int) []group {
	return onOneChannel(w, unassigned, func(c group) (sum float64) {
		for _, i := range c.members {
			sum += w.all[i].history[c.channel].q
		}
		return sum
	})
}

// byPosition runs K-means from as many centres as it takes to have every node in range of one.
func byPosition(w *world, unassigned []int) (clusters []group) {
	var seeds []int
	var points, centres []model.Point
	for _, i := range unassigned {
		p := model.Point{w.all[i].x, w.all[i].y}
		if points = append(points, p); !slices.ContainsFunc(seeds, func(j int) bool { return w.inRange(i, j) }) {
			seeds, centres = append(seeds, i), append(centres, p)
		}
	}
	labels := make([]int, len(points))
	model.KMeans(labels, points, centres)
	for k, centre := range centres {
		var members []int
		head, least := -1, math.Inf(1)
		for n, i := range unassigned {
			if labels[n] != k {
				continue
			}
			members = append(members, i)
			if d := w.all[i].distanceM(point{centre[0], centre[1]}); d < least {
				head, least = i, d
			}
		}
		if head >= 0 {
			clusters = append(clusters, w.gather(head, anyChannel, members))
		}
	}
	return clusters
}
