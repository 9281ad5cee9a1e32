package train

import (
	"math"
	"slices"
)

// callEmphasis weighs the error of call against no call, on top of the error of class.
// A missed call or a phantom matters more than the wrong name for either.
const callEmphasis = 3

// verdictLoss returns one example's loss in nats, given its logits:
//
//	−ln p(class) − callEmphasis·ln Σ p(k), over the classes k on its side of calls
//
// Unless slopes is nil, it receives the derivative by each logit. The logits are overwritten.
func verdictLoss(slopes, logits []float64, class, calls int) float64 {
	first, end := 0, calls
	if class >= calls {
		first, end = calls, len(logits)
	}
	// The floor keeps the logarithm finite for an example that is hopelessly wrong.
	const leastLogit = -150
	greatest := slices.Max(logits)
	odds, total, side := logits, 0.0, 0.0
	for k, v := range logits {
		odds[k] = math.Exp(max(v-greatest, leastLogit))
		total += odds[k]
	}
	for _, v := range odds[first:end] {
		side += v
	}
	if slopes != nil {
		for k, v := range odds {
			slopes[k] = (1 + callEmphasis) * v / total
		}
		for k := first; k < end; k++ {
			slopes[k] -= callEmphasis * odds[k] / side
		}
		slopes[class]--
	}
	return math.Log(total/odds[class]) + callEmphasis*math.Log(total/side)
}
