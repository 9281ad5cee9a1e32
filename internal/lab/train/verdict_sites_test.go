package train

import (
	"testing"

	"sensed/radio/sim"
)

// One bad site would end a training run minutes after it began.
func TestTrainingSitesAreValidScenes(t *testing.T) {
	for i := range 100 {
		source, err := sim.New(trainingSite(7, i))
		if err != nil {
			t.Fatalf("site %d: %v", i, err)
		}
		if err := source.Close(); err != nil {
			t.Fatal(err)
		}
	}
}
