package cluster

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"sensed/fusion"
)

// HeadTraits are what a head is chosen by. All but Neighbours are means over the neighbours, from 0 to 1.
type HeadTraits struct {
	// Capacity and Quality take in the node itself.
	Capacity, Quality float64
	// Distance is a share of the range, and Common of the channels that are free anywhere.
	Distance, Common float64
	// Neighbours counts the nodes in range that share two channels with it.
	Neighbours int
}

// Inputs returns the traits as the ANFIS takes them.
func (t HeadTraits) Inputs() [4]float64 {
	return [4]float64{t.Capacity, t.Quality, t.Distance, t.Common}
}

// SurveyHeads returns each node's traits as a head, in the order of their names.
func SurveyHeads(nodes []Node, rangeM float64) []HeadTraits {
	n := newNeighbourhood(nodes, rangeM)
	everyone, traits := make([]int, len(nodes)), make([]HeadTraits, len(nodes))
	for i := range everyone {
		everyone[i] = i
	}
	for i := range traits {
		traits[i] = n.traits(i, everyone)
	}
	return traits
}

// neighbourhood holds nodes in the order of their names, so that the order given decides nothing.
type neighbourhood struct {
	nodes []Node
	// positions are Cartesian, in units of the cluster range. At that scale a chord is as good as an arc.
	positions [][3]float64
	free      []channelSet
	// channels counts those that are free anywhere.
	channels int
}

func newNeighbourhood(nodes []Node, rangeM float64) *neighbourhood {
	const radians = math.Pi / 180
	n := &neighbourhood{nodes: slices.Clone(nodes)}
	slices.SortFunc(n.nodes, func(a, b Node) int { return cmp.Compare(a.Name, b.Name) })
	words := 0
	for _, node := range nodes {
		if len(node.Free) > 0 {
			words = max(words, slices.Max(node.Free)/64+1)
		}
	}
	anywhere := make(channelSet, words)
	for _, node := range n.nodes {
		free := make(channelSet, words)
		for _, channel := range node.Free {
			free.insert(channel)
			anywhere.insert(channel)
		}
		sinLat, cosLat := math.Sincos(node.LatitudeDeg * radians)
		sinLon, cosLon := math.Sincos(node.LongitudeDeg * radians)
		r := fusion.EarthRadiusM / rangeM
		n.free, n.positions = append(n.free, free), append(n.positions, [3]float64{r * cosLat * cosLon, r * cosLat * sinLon, r * sinLat})
	}
	n.channels = anywhere.shared(anywhere)
	return n
}

func (n *neighbourhood) find(name string) (int, bool) {
	return slices.BinarySearchFunc(n.nodes, name, func(node Node, name string) int { return cmp.Compare(node.Name, name) })
}

// distance returns how far apart two nodes are as a share of the cluster range, or 0.5 if a position is unknown.
func (n *neighbourhood) distance(i, j int) float64 {
	if !n.nodes[i].Located || !n.nodes[j].Located {
		return 0.5
	}
	p, q := &n.positions[i], &n.positions[j]
	x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
	return math.Sqrt(x*x + y*y + z*z)
}

// linked says whether two nodes are in range and share a channel and a backup, where the band has room for one.
func (n *neighbourhood) linked(i, j int) bool {
	return n.distance(i, j) <= 1 && n.free[i].shared(n.free[j]) >= min(max(n.channels, 1), 2)
}

// traits describes node i by its neighbours among some nodes.
func (n *neighbourhood) traits(i int, among []int) HeadTraits {
	t := HeadTraits{Capacity: n.nodes[i].Capacity, Quality: n.nodes[i].Quality}
	for _, j := range among {
		if j != i && n.linked(i, j) {
			t.Neighbours++
			t.Capacity += n.nodes[j].Capacity
			t.Quality += n.nodes[j].Quality
			t.Distance += n.distance(i, j)
			t.Common += float64(n.free[i].shared(n.free[j])) / float64(n.channels)
		}
	}
	count := float64(t.Neighbours)
	t.Capacity, t.Quality = t.Capacity/(count+1), t.Quality/(count+1)
	t.Distance, t.Common = t.Distance/max(count, 1), t.Common/max(count, 1)
	return t
}

// channelSet has a bit for each channel. Those of one neighbourhood are of one length.
type channelSet []uint64

func (s channelSet) insert(channel int) { s[channel/64] |= 1 << (channel % 64) }

func (s channelSet) intersect(other channelSet) {
	for w := range s {
		s[w] &= other[w]
	}
}

func (s channelSet) shared(other channelSet) (count int) {
	for w := range s {
		count += bits.OnesCount64(s[w] & other[w])
	}
	return count
}

func (s channelSet) list() (channels []int) {
	for w, word := range s {
		for ; word != 0; word &= word - 1 {
			channels = append(channels, 64*w+bits.TrailingZeros64(word))
		}
	}
	return channels
}
