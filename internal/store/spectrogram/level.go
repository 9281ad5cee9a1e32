package spectrogram

import (
	"math"

	"sensed/dsp"
)

const (
	// StepDB is the step of a level. The mean noise of the finest cell scatters by 0.1 dB, so finer steps would store mostly noise.
	StepDB = 0.5
	// The levels run from lowestDBFSHz to 211 dBFS/Hz, which holds a float recording at any scale that can be analysed.
	levels, lowestDBFSHz = 1024, -300
	// mantissaBits of a float give its logarithm to 0.002 dB.
	mantissaBits = 10
)

// level is a density in steps of StepDB above lowestDBFSHz.
type level = uint16

// densities has the density of each level, and mantissaLevels the steps that each mantissa adds to its exponent's.
var (
	densities      [levels]float32
	mantissaLevels [1 << mantissaBits]float32
)

func init() {
	for l := range densities {
		densities[l] = float32(dsp.FromDB(levelDB(l)))
	}
	for m := range mantissaLevels {
		mantissaLevels[m] = float32(dsp.DB(1+(float64(m)+0.5)/(1<<mantissaBits)) / StepDB)
	}
}

func levelDB(l int) float64 { return lowestDBFSHz + float64(l)*StepDB }

// levelOf rounds a density. It takes the logarithm from the float's bits, since math.Log would be half of a view's time.
func levelOf(density float32) level {
	const perOctave = 10 * math.Ln2 / math.Ln10 / StepDB
	if !(density > 0) {
		return 0
	}
	bits := math.Float32bits(density)
	steps := float32(int(bits>>23)-127)*perOctave + mantissaLevels[bits>>(23-mantissaBits)%(1<<mantissaBits)]
	return level(max(0, min(int(steps-lowestDBFSHz/StepDB+0.5), levels-1)))
}
