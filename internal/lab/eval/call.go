package eval

import (
	"math/rand/v2"

	"sensed/radio/sim"
)

// Voice draws the call that sensitivity is measured with, in simulated scenes and in recordings alike: speech, a little
// off centre and drifting, without fading. The caller gives it its time and level.
func Voice(rng *rand.Rand, frequencyHz float64) sim.Signal {
	uniform := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	return sim.Signal{FrequencyHz: frequencyHz, OffsetHz: uniform(-400, 400), DriftHzPerS: uniform(-8, 8), Depth: uniform(0.6, 0.95)}
}
