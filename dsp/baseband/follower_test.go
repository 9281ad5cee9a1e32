package baseband

import (
	"math"
	"math/cmplx"
	"testing"

	"sensed/dsp"
	"sensed/dsp/iq"
)

func TestFollowerGivesASeamlessCarrierThroughBlankedFrames(t *testing.T) {
	const carrierBins, slices = 301.37, 12
	for _, blanked := range [][]int64{nil, {100}, {95, 96, 97}} {
		slicer := dsp.NewSlicer(sliceRateHz, iq.CF32, 60)
		x := tone(slices*slicer.Samples, carrierBins/float64(slicer.Bins)-0.5)
		// A neighbour 8.33 kHz away is 20 dB stronger.
		for i, neighbour := range tone(len(x), (carrierBins+8333/slicer.BinHz)/float64(slicer.Bins)-0.5) {
			x[i] = dsp.Scaled(x[i]+10*neighbour, 0.05)
		}
		samples := make([]byte, len(x)*iq.CF32.Size())
		iq.CF32.Encode(samples, x)
		var f *Follower
		var y []complex64
		for recent := slicer.Recent; len(samples) > 0; {
			_, samples, _ = slicer.Feed(samples)
			for _, frame := range blanked {
				for bin := 0; bin < recent.Bins && frame >= recent.Oldest && frame < recent.Next; bin++ {
					recent.Write([]complex64{0}, bin, frame)
				}
			}
			if f == nil && recent.Next > 40 {
				f = NewExtractor(16).Follow(recent, carrierBins, 2700, 4000)
			}
			if f != nil {
				y = f.Next(y, carrierBins)
			}
		}
		worst, turn := 0.0, 2*math.Pi*(carrierBins-float64(f.Bin))*slicer.BinHz/f.RateHz()
		for i, v := range y {
			worst = max(worst, cmplx.Abs(complex128(v)/0.05-cmplx.Rect(1, cmplx.Phase(complex128(y[0]))+turn*float64(i))))
		}
		if len(y) != int(slicer.Recent.Next-1)*8 || worst > 0.03 || !f.Continues(slicer.Recent) {
			t.Errorf("with frames %v blanked, %d samples are off by up to %.3f", blanked, len(y), worst)
		}
		if slicer.Restart(0); f.Continues(slicer.Recent) {
			t.Error("it goes on across a break")
		}
	}
}
