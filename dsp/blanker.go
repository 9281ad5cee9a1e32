package dsp

import (
	"math"

	"sensed/dsp/fft"
)

// longestImpulseS is the longest broadband rise that is cut out. Longer ones are signals or noise.
const longestImpulseS = 0.0035

// blanker is the impulse blanker. It finds the frames in which the whole span rises briefly, as it does for a spark.
type blanker struct {
	marginLog2 float32
	longestRun int
	// run counts the loud frames that ended the previous slice.
	run     int
	scratch []float32
}

func newBlanker(bins, frames int, hopS float64) blanker {
	// The log2 of one noise power deviates by 1.85; the margin is seven deviations of the mean.
	margin := max(0.2, 7*1.85*math.Sqrt(HannBinVariance/float64(bins)))
	return blanker{
		marginLog2: float32(margin),
		longestRun: int(math.Ceil(longestImpulseS/hopS)) + 2,
		scratch:    make([]float32, frames),
	}
}

// mark sets Skip on spoiled frames. At least a quarter are kept.
func (b *blanker) mark(frames []fft.Frame) (kept, impulses int) {
	for i, f := range frames {
		b.scratch[i] = f.Log2Power
	}
	limit := Quantile(b.scratch, 0.25) + b.marginLog2
	kept = len(frames)
	for start := 0; start < len(frames); {
		end := start
		for end < len(frames) && frames[end].Log2Power > limit {
			end++
		}
		if end == start {
			b.run = 0
			start++
			continue
		}
		if b.run+end-start <= b.longestRun {
			for i := start; i < end; i++ {
				frames[i].Skip = true
			}
			kept -= end - start
			if b.run == 0 {
				impulses++
			}
		}
		b.run += end - start
		start = end
	}
	return kept, impulses
}
