package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"sensed/detect/classify"
	"sensed/model"
)

// A calibration averages at least leastPeaks peaks of noise, if there are so many.
const leastPeaks = 50

// Noise is what the pipeline sees when nothing is on the air.
type Noise struct{ events []labelledEvent }

// GatherNoise simulates so many scenes of noise alone. None of it is in any Dataset.
func GatherNoise(ctx context.Context, seed uint64, scenes int, progress Progress) (*Noise, error) {
	events, err := collect(ctx, scenes, progress, func(ctx context.Context, i int) ([]labelledEvent, error) {
		return play(ctx, noiseScene(seed, i))
	})
	if err != nil {
		return nil, err
	}
	if len(events) < leastPeaks/2 {
		return nil, fmt.Errorf("%d scenes of noise gave %d candidates, too few to calibrate on: raise --scenes", scenes, len(events))
	}
	return &Noise{events}, nil
}

// Calibration returns what to take from a network's output so that noise crosses any
// threshold as often as it does with CFAR alone.
//
// It is the mean by which the strongest noise peaks with the network exceed the strongest without it. These need not be the
// same peaks, since the network has evidence of its own. Weaker peaks are left out, because the search's own threshold
// distorts their distribution.
func (n *Noise) Calibration(network *model.Network) float64 {
	var plain, corrected []float64
	for _, e := range n.events {
		peak, correctedPeak := math.Inf(-1), math.Inf(-1)
		for _, observation := range e.observations {
			// All detectors drop peaks shorter than the shortest call. The network favours longer ones, so brief ones would
			// bias it.
			if observation.EndS-observation.StartS >= classify.ShortestCallS {
				peak, correctedPeak = max(peak, observation.Offset), max(correctedPeak, observation.Offset+network.Logit(observation.Inputs))
			}
		}
		if !math.IsInf(peak, -1) {
			plain, corrected = append(plain, peak), append(corrected, correctedPeak)
		}
	}
	if len(plain) == 0 {
		return 0
	}
	return meanOfStrongest(corrected) - meanOfStrongest(plain)
}

func meanOfStrongest(peaks []float64) float64 {
	slices.Sort(peaks)
	return stat.Mean(peaks[max(0, len(peaks)-max(len(peaks)/20, leastPeaks)):], nil)
}
