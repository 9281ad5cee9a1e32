package netsim

import (
	"math"
	"math/bits"
	"strconv"

	"sensed/fusion/advice"
	"sensed/fusion/cluster"
	"sensed/model"
)

// clusteringLayout covers 10 km², as in Ambhika and Murukesh (2023). The other figures are ours, and put enough primaries
// there that clusters often break up.
var clusteringLayout = layout{
	sideM: 3162, rangeM: 500, primaryRangeM: 900, primaries: 120, nodes: 100,
	idleS: 20, busyS: 40, fastestMPerS: 2, stepS: 1, warmUpS: 300,
}

// anyChannel marks a cluster that can use whichever channels are common.
const anyChannel = -1

// group is a cluster, with its head first.
type group struct {
	members []int
	channel int
}

func (w *world) common(members []int) mask {
	common := allChannels
	for _, i := range members {
		common &= w.all[i].free
	}
	return common
}

func (w *world) usable(c group) mask {
	if c.channel == anyChannel {
		return w.common(c.members)
	}
	return w.common(c.members) & (1 << c.channel)
}

// survives returns a cluster without the members that have left its range, and whether it still has a member and a channel.
func (w *world) survives(c group) (group, bool) {
	left := group{channel: c.channel}
	for _, i := range c.members {
		if w.inRange(i, c.members[0]) {
			left.members = append(left.members, i)
		}
	}
	return left, len(left.members) > 1 && w.usable(left) != 0
}

// Scheme is a way to keep clusters.
type Scheme struct {
	Name  string
	start func() func(*world) []group
}

// Schemes lists the hub's clustering, the same with another ANFIS, and stand-ins for the paper's rivals.
func Schemes(leastSquares *model.ANFIS) []Scheme {
	return []Scheme{
		{"anfis-pswo", hubClusterer(nil)},
		{"anfis-least-squares", hubClusterer(func(t cluster.HeadTraits) float64 { return leastSquares.Output(t.Inputs()) })},
		{"rare", hubClusterer(func(t cluster.HeadTraits) float64 { return float64(t.Neighbours) * t.Common })},
		{"cogmesh", withUpkeep(byDegree)},
		{"k-means", withUpkeep(byPosition)},
		{"q-learning", withUpkeep(byQ)},
	}
}

// hubClusterer runs the hub's own Clusterer.
func hubClusterer(score func(cluster.HeadTraits) float64) func() func(*world) []group {
	number := func(name string) int {
		i, _ := strconv.Atoi(name) // A node is named by its place.
		return i
	}
	return func() func(*world) []group {
		keeper := cluster.Clusterer{RangeM: clusteringLayout.rangeM, Score: score}
		return func(w *world) (clusters []group) {
			for _, c := range keeper.Update(w.reports()) {
				members := []int{number(c.Head)}
				for _, name := range c.Members {
					if name != c.Head {
						members = append(members, number(name))
					}
				}
				clusters = append(clusters, group{members, anyChannel})
			}
			return clusters
		}
	}
}

// Clustering is how a scheme did in one run. Lone nodes count in Clusters and LoneShare, and in the overhead.
type Clustering struct {
	CommonChannels, Clusters, ClustersSD, LoneShare float64
	// LifetimeS is the total time for which clusters existed, over the number that broke up.
	LifetimeS float64
	// DelayS is from a member to its head.
	DelayS float64
	// Overhead is the share of messages that are control.
	Overhead float64
}

// RunClustering plays five minutes, in which every node sends a packet a second.
func RunClustering(s Scheme, seed, run uint64) Clustering {
	const (
		steps = 300
		// A node says hello every helloS. Joining takes a discovery, an invitation and a reply.
		helloS, joinMessages, controlS = 10, 3, 0.005
		packetS                        = packetBits / 1e6
	)
	w, update := newWorld(clusteringLayout, seed, run), s.start()
	var common, stood, fell, count, squares, lone, delayS, packets, control float64
	clusters := update(w)
	for range steps {
		w.step()
		heads := map[int]int{}
		for _, c := range clusters {
			if left, alive := w.survives(c); alive {
				for _, i := range left.members {
					heads[i] = c.members[0]
				}
			} else if len(c.members) > 1 {
				fell++
			}
		}
		clusters = update(w)
		n := float64(len(clusters))
		count, squares = count+n, squares+n*n
		control += float64(w.nodes) * w.stepS / helloS
		for _, c := range clusters {
			if len(c.members) == 1 {
				lone, control = lone+1, control+1
				continue
			}
			var joined float64
			for _, i := range c.members {
				if head, had := heads[i]; !had || head != c.members[0] {
					joined++
				}
			}
			senders := float64(len(c.members) - 1)
			stood, common = stood+1, common+float64(bits.OnesCount16(uint16(w.common(c.members))))
			control, packets = control+joinMessages*joined, packets+senders
			// Members take turns on the channels that the cluster can use, and those that join first wait for each other.
			turns := math.Ceil(senders / float64(bits.OnesCount16(uint16(w.usable(c)))))
			delayS += senders*packetS*(turns+1)/2 + joined*(advice.SwitchS+joined*joinMessages*controlS)
		}
	}
	mean := count / steps
	return Clustering{
		CommonChannels: common / stood, Clusters: mean, ClustersSD: math.Sqrt(max(squares/steps-mean*mean, 0)),
		LoneShare: lone / steps / float64(w.nodes), LifetimeS: stood * w.stepS / max(fell, 1),
		DelayS: delayS / packets, Overhead: control / (control + steps*w.stepS*float64(w.nodes)),
	}
}
