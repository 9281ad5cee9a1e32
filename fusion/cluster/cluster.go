package cluster

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"sensed/model"
)

// defaultClusterRangeM suits ground stations, which at this distance still hear the same aircraft.
const defaultClusterRangeM = 60e3

// Node is a station as clustering sees it.
type Node struct {
	// Name is unique.
	Name string
	// A node that is not Located is taken to be within range of any other.
	Located                   bool
	LatitudeDeg, LongitudeDeg float64
	// Capacity is the share of a good link's capacity that its noise leaves, and
	// Quality how long its free channels stay free, each from 0 to 1.
	Capacity, Quality float64
	// Free holds the plan's indices of the channels that it finds free.
	Free []int
}

// Cluster is a head and the nodes that have joined it.
type Cluster struct {
	Head string
	// Members is sorted, and includes the head.
	Members []string
	// CommonChannels are free at every member, in rising order. Only a lone node may have none.
	CommonChannels []int
}

// Clusterer keeps nodes in clusters. The zero value is ready. It is not safe for concurrent use.
type Clusterer struct {
	// RangeM is the furthest that a member may be from its head (default: defaultClusterRangeM).
	RangeM float64
	// Score rates a node as a head (default: the pretrained ANFIS).
	Score func(HeadTraits) float64

	clusters []Cluster
}

// draft is a cluster being formed, as indices into a neighbourhood, with its head first.
type draft struct {
	members []int
	common  channelSet
}

// Update puts every node in one cluster, and returns the clusters in the order of their heads' names.
// A cluster stands until its head is lost or it has no common channel; members that go out of range
// leave it, and new and lone nodes join it. The caller may keep the result, but not change it.
func (c *Clusterer) Update(nodes []Node) []Cluster {
	n := newNeighbourhood(nodes, cmp.Or(c.RangeM, defaultClusterRangeM))
	surviving := n.surviving(c.clusters)
	placed := make([]bool, len(nodes))
	for _, f := range surviving {
		for _, i := range f.members {
			placed[i] = true
		}
	}
	var unassigned []int
	for i := range n.nodes {
		if !placed[i] && !n.join(i, surviving) {
			unassigned = append(unassigned, i)
		}
	}
	score := c.Score
	if score == nil {
		score = pretrainedHeadScore
	}
	c.clusters = nil
	for _, f := range append(surviving, n.form(unassigned, score)...) {
		cluster := Cluster{Head: n.nodes[f.members[0]].Name, CommonChannels: f.common.list()}
		for _, i := range f.members {
			cluster.Members = append(cluster.Members, n.nodes[i].Name)
		}
		slices.Sort(cluster.Members)
		c.clusters = append(c.clusters, cluster)
	}
	slices.SortFunc(c.clusters, func(a, b Cluster) int { return cmp.Compare(a.Head, b.Head) })
	return c.clusters
}

// surviving returns what is left of the clusters that still have a head, a member and a channel.
func (n *neighbourhood) surviving(clusters []Cluster) (kept []draft) {
	for _, c := range clusters {
		head, present := n.find(c.Head)
		if !present {
			continue
		}
		f := n.newDraft(head)
		for _, name := range c.Members {
			if i, present := n.find(name); present && i != head && n.reaches(i, f) {
				f.add(i, n.free[i])
			}
		}
		if len(f.members) > 1 && f.common.shared(f.common) > 0 {
			kept = append(kept, f)
		}
	}
	return kept
}

// form picks heads by falling score until every node is linked to one, and then lets the other nodes join them.
func (n *neighbourhood) form(unassigned []int, score func(HeadTraits) float64) (formed []draft) {
	scores := make([]float64, len(n.nodes))
	for _, i := range unassigned {
		scores[i] = score(n.traits(i, unassigned))
	}
	slices.SortStableFunc(unassigned, func(i, j int) int {
		// A head with no position could not tell who is in range.
		if located := n.nodes[i].Located; located != n.nodes[j].Located {
			if located {
				return -1
			}
			return 1
		}
		return cmp.Compare(scores[j], scores[i])
	})
	var covered []int
	for _, i := range unassigned {
		if slices.ContainsFunc(formed, func(f draft) bool { return n.linked(i, f.members[0]) }) {
			covered = append(covered, i)
		} else {
			formed = append(formed, n.newDraft(i))
		}
	}
	for _, i := range covered {
		if !n.join(i, formed) {
			formed = append(formed, n.newDraft(i))
		}
	}
	return formed
}

func (n *neighbourhood) newDraft(head int) draft {
	return draft{[]int{head}, slices.Clone(n.free[head])}
}

func (f *draft) add(i int, free channelSet) {
	f.members = append(f.members, i)
	f.common.intersect(free)
}

// join adds node i to the nearest cluster, by position and channels, that would still have a common channel.
func (n *neighbourhood) join(i int, clusters []draft) bool {
	best, least := -1, math.Inf(1)
	for k, f := range clusters {
		head := f.members[0]
		if !n.linked(i, head) || !n.reaches(i, f) {
			continue
		}
		common := f.common.shared(n.free[i])
		if cost := math.Hypot(n.distance(i, head), 1-float64(common)/float64(n.channels)); common > 0 && cost < least {
			best, least = k, cost
		}
	}
	if best >= 0 {
		clusters[best].add(i, n.free[i])
	}
	return best >= 0
}

// reaches says whether node i is in range of the head or, if that has no position, of every member.
func (n *neighbourhood) reaches(i int, f draft) bool {
	if head := f.members[0]; n.nodes[head].Located {
		return n.distance(i, head) <= 1
	}
	return !slices.ContainsFunc(f.members, func(j int) bool { return n.distance(i, j) > 1 })
}

var headANFIS = sync.OnceValue(model.EmbeddedANFIS)

// pretrainedHeadScore predicts how long a cluster with this head would last.
func pretrainedHeadScore(t HeadTraits) float64 { return headANFIS().ANFIS.Output(t.Inputs()) }
