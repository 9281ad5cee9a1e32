package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"sensed/model"
)

// leastPeaks of noise are averaged for a calibration, if there are as many.
const leastPeaks = 50

// Noise is what the pipeline sees when nothing is on the air.
type Noise struct{ events []episode }

// GatherNoise simulates so many scenes of noise alone. None of it is in any Dataset.
func GatherNoise(ctx context.Context, seed uint64, scenes int, progress Progress) (*Noise, error) {
	events, err := collect(ctx, scenes, progress, func(ctx context.Context, i int) ([]episode, error) {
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
// Noise reaches an Offset of t at a rate of exp(−t). A network that adds g to the
// peak of an excursion makes its like exp(g) times as frequent, so the calibration is
// the logarithm of the mean of exp(g). Only the strongest excursions count, since
// the gate shapes the others.
func (n *Noise) Calibration(network *model.Network) float64 {
	type peak struct{ plain, corrected float64 }
	peaks := make([]peak, len(n.events))
	var inputs []float64
	for i, e := range n.events {
		p := peak{math.Inf(-1), math.Inf(-1)}
		for _, look := range e.looks {
			inputs = look.Features.Inputs(inputs[:0])
			p = peak{max(p.plain, look.Offset), max(p.corrected, look.Offset+network.Logit(inputs))}
		}
		peaks[i] = p
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(a.plain, b.plain) })
	peaks = peaks[max(0, len(peaks)-max(len(peaks)/20, leastPeaks)):]
	sum := 0.0
	for _, p := range peaks {
		sum += math.Exp(p.corrected - p.plain)
	}
	return math.Log(sum / float64(len(peaks)))
}
