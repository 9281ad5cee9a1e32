package spectrogram

import (
	"math"
	"math/rand/v2"
	"testing"

	"sensed/dsp"
)

// Few cells and few looks give the largest bias, so this stands for weeks at a usual rate.
func TestFloorKeepsItsScale(t *testing.T) {
	const bins, looks = 64, 4
	random := rand.New(rand.NewPCG(1, 2))
	slices := make([]dsp.Slice, 1000)
	for i := range slices {
		slices[i] = dsp.Slice{Sum: make([]float32, bins), Scale: 1e-8 / looks, Looks: looks}
		for k := range bins * looks {
			slices[i].Sum[k%bins] += float32(random.ExpFloat64())
		}
	}
	f, held := newFloor(bins, 750), make([]bool, bins/CellBins)
	for i := range 200_000 {
		if !f.measure(&slices[i%len(slices)]) {
			t.Fatalf("slice %d is taken for silence", i)
		}
		if f.Learn(held); math.Abs(math.Log2(f.meanShape)) > 4.5 || math.Abs(math.Log2(f.Density(bins/2)/1e-8)) > 1 {
			t.Fatalf("after %d slices the shape is %g and the density %g", i, f.meanShape, f.Density(bins/2))
		}
	}
}
