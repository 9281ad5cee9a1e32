package netsim

import (
	"slices"
	"testing"

	"sensed/model"
)

func TestEverySchemeKeepsSoundClusters(t *testing.T) {
	t.Parallel()
	for _, s := range Schemes(&model.EmbeddedANFIS().ANFIS) {
		w, update := newWorld(clusteringLayout, 3, 0), s.start()
		for range 20 {
			w.step()
			var all []int
			for _, c := range update(w) {
				all = append(all, c.members...)
				if left, alive := w.survives(c); len(c.members) > 1 && (!alive || len(left.members) != len(c.members)) {
					t.Fatalf("%s: %v has no channel, or a member out of range", s.Name, c)
				}
			}
			if slices.Sort(all); !slices.Equal(all, w.unclustered(nil)) {
				t.Fatalf("%s places %v", s.Name, all)
			}
		}
	}
}
