package cluster

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func nodeAt(name string, northKm float64, free ...int) Node {
	return Node{Name: name, Located: true, LatitudeDeg: 50 + northKm/111.2, LongitudeDeg: 8, Capacity: 1, Quality: 0.5, Free: free}
}

func wantMembers(t *testing.T, clusters []Cluster, want string) {
	t.Helper()
	var got [][]string
	for _, c := range clusters {
		got = append(got, c.Members)
	}
	if slices.SortFunc(got, slices.Compare); fmt.Sprint(got) != want {
		t.Fatalf("got %v, want %s", clusters, want)
	}
}

func TestTwoSeparatedCliquesGiveTwoClusters(t *testing.T) {
	wantMembers(t, new(Clusterer).Update([]Node{
		nodeAt("a", 0, 1, 2), nodeAt("b", 20, 1, 2, 3), nodeAt("c", 40, 1, 2),
		nodeAt("x", 300, 1, 2), nodeAt("y", 330, 1, 2),
	}), "[[a b c] [x y]]")
}

func TestAClusterStandsUntilItsChannelsOrItsHeadAreLost(t *testing.T) {
	c := Clusterer{Score: func(t HeadTraits) float64 { return -t.Distance }}
	nodes := []Node{nodeAt("a", 0, 1, 2, 3, 4), nodeAt("b", 20, 1, 2, 3, 4), nodeAt("c", 40, 1, 2)}
	step := func(want string) {
		t.Helper()
		if got := fmt.Sprint(c.Update(nodes)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	step("[{b [a b c] [1 2]}]")
	nodes[0], nodes[2].Free = nodeAt("a", 30, 1, 2, 3, 4), []int{2}
	step("[{b [a b c] [2]}]")
	nodes[2].Free = []int{7, 8}
	step("[{a [a b] [1 2 3 4]} {c [c] [7 8]}]")
	nodes[2].Free = []int{3, 4}
	step("[{a [a b c] [3 4]}]")
	nodes = nodes[1:]
	step("[{b [b c] [3 4]}]")
	nodes[1] = nodeAt("c", 90, 3, 4)
	step("[{b [b] [1 2 3 4]} {c [c] [3 4]}]")
}

func TestNodesWithNoPositionJoinButBridgeNothing(t *testing.T) {
	var c Clusterer
	nodes := []Node{{Name: "a", Free: []int{1, 2}}, {Name: "b", Free: []int{1, 2}}}
	wantMembers(t, c.Update(nodes), "[[a b]]")
	wantMembers(t, c.Update(append(nodes, nodeAt("x", 0, 1, 2), nodeAt("y", 500, 1, 2))), "[[a b x] [y]]")
}

func scatteredNodes(r *rand.Rand, count, channels int, freeShare float64) (nodes []Node) {
	for i := range count {
		n := nodeAt(fmt.Sprint(i), 400*r.Float64())
		n.Located, n.Quality = r.IntN(10) > 0, r.Float64()
		for channel := range channels {
			if r.Float64() < freeShare {
				n.Free = append(n.Free, channel)
			}
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func TestEveryNodeIsInOneClusterWhoseChannelsItHas(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var c, shuffled Clusterer
	for range 100 {
		nodes := scatteredNodes(r, r.IntN(40), r.IntN(70), r.Float64())
		clusters, unplaced := c.Update(nodes), map[string][]int{}
		for _, n := range nodes {
			unplaced[n.Name] = n.Free
		}
		for _, cluster := range clusters {
			for _, name := range cluster.Members {
				free, waiting := unplaced[name]
				delete(unplaced, name)
				if !waiting || len(cluster.Members) > 1 && len(cluster.CommonChannels) == 0 ||
					slices.ContainsFunc(cluster.CommonChannels, func(c int) bool { return !slices.Contains(free, c) }) {
					t.Fatalf("%s, with %v, is in %v", name, free, cluster)
				}
			}
		}
		slices.Reverse(nodes)
		if len(unplaced) > 0 || !reflect.DeepEqual(clusters, shuffled.Update(nodes)) {
			t.Fatalf("%v are left out, or the order matters", unplaced)
		}
	}
}

func BenchmarkClustering200Stations(b *testing.B) {
	nodes := scatteredNodes(rand.New(rand.NewPCG(1, 2)), 200, 2280, 0.95)
	b.Run("afresh", func(b *testing.B) {
		for b.Loop() {
			new(Clusterer).Update(nodes)
		}
	})
	b.Run("kept", func(b *testing.B) {
		var c Clusterer
		for b.Loop() {
			c.Update(nodes)
		}
	})
}
