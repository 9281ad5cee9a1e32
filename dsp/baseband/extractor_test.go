package baseband

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"sensed/dsp"
	"sensed/dsp/iq"
)

const (
	sliceRateHz, runBins     = 600e3, 32
	toneAmplitude, tonePhase = 0.25, 0.7
	// Each of the few bins that hold a tone is rounded by up to 0.4%.
	packingError = 6e-3
)

// slicedTone returns a ring, which has wrapped, of a tone so many bins above the lowest frequency.
func slicedTone(t *testing.T, bins float64) *dsp.Recent {
	slicer := dsp.NewSlicer(sliceRateHz, iq.CF32, 40)
	x := tone(6*slicer.Samples, bins/float64(slicer.Bins)-0.5)
	for i := range x {
		x[i] *= complex64(cmplx.Rect(toneAmplitude, tonePhase))
	}
	samples := make([]byte, len(x)*iq.CF32.Size())
	iq.CF32.Encode(samples, x)
	for len(samples) > 0 {
		var err error
		if _, samples, err = slicer.Feed(samples); err != nil {
			t.Fatal(err)
		}
	}
	if recent := slicer.Recent; recent.Oldest%int64(recent.Held()) == 0 {
		t.Fatalf("frames %d to %d do not cross the ring's end", recent.Oldest, recent.Next)
	}
	return slicer.Recent
}

// toneError returns how far y, which begins in the middle of frame first, strays from the
// tone at apartBins and the given gain. It is a share of the tone's amplitude.
func toneError(y []complex64, recent *dsp.Recent, first int64, apartBins, gain float64) (worst float64) {
	for i, x := range y {
		// Time counts in frame lengths from the first sample, and frame n begins at n/2.
		at := float64(first+1)/2 + float64(i)/runBins
		want := cmplx.Rect(gain, tonePhase+2*math.Pi*apartBins*at)
		worst = max(worst, cmplx.Abs(complex128(x)/complex(toneAmplitude*float64(recent.Bins), 0)-want))
	}
	return worst
}

func TestExtractGivesAToneItsLevelFrequencyAndPhase(t *testing.T) {
	e := NewExtractor(runBins)
	// The runs around bins 3 and 1020 cross the span's edge.
	for _, bin := range []int{300, 301, 3, 1020} {
		for _, apartBins := range []float64{0, 2.5, -4.3} {
			recent := slicedTone(t, float64(bin)+apartBins)
			for _, first := range []int64{recent.Oldest, recent.Oldest + 1} {
				frames := int(recent.Next - first)
				y := e.Extract(nil, recent, bin, first, frames, nil)
				if want := (frames - 1) * runBins / 2; len(y) != want || e.Samples(frames) != want {
					t.Fatalf("%d frames gave %d samples and Samples says %d, want %d", frames, len(y), e.Samples(frames), want)
				}
				// The run leaves out Hann sidelobes from 12 bins on, each under 1/(π·12³) = 2e-4.
				if worst := toneError(y, recent, first, apartBins, 1); worst > packingError {
					t.Errorf("%g bins from bin %d, from frame %d: a sample is off by %g", apartBins, bin, first, worst)
				}
			}
		}
	}
}

func TestStretchesThatShareAFrameJoinUp(t *testing.T) {
	e := NewExtractor(runBins)
	for _, bin := range []int{300, 301} {
		recent := slicedTone(t, float64(bin)+1.3)
		var joined []complex64
		first := recent.Oldest
		for _, frames := range []int{2, 5, 1, 8, 3, 26} {
			joined = e.Extract(joined, recent, bin, first, frames, nil)
			first += int64(frames - 1)
		}
		whole := e.Extract(nil, recent, bin, recent.Oldest, int(first-recent.Oldest)+1, nil)
		if worst := toneError(joined, recent, recent.Oldest, 1.3, 1); worst > packingError || len(whole) == 0 || !slices.Equal(joined, whole) {
			t.Errorf("around bin %d, %d joined samples are off by %g, or differ from the %d made at once", bin, len(joined), worst, len(whole))
		}
	}
}

func TestGainsWeighBinsFromTheLowestUp(t *testing.T) {
	const bin = 301
	gains := make([]float32, runBins)
	for i := runBins / 2; i < runBins; i++ {
		gains[i] = 0.5
	}
	// A tone in the middle of a bin fills only that bin and its two neighbours, so only rounding is left.
	for apartBins, gain := range map[float64]float64{-2: 0, 1: 0.5, 14: 0.5} {
		recent := slicedTone(t, bin+apartBins)
		y := NewExtractor(runBins).Extract(nil, recent, bin, recent.Oldest, 4, gains)
		if worst := toneError(y, recent, recent.Oldest, apartBins, gain); worst > packingError || len(y) == 0 {
			t.Errorf("%g bins from the centre, a gain of %g is off by %g", apartBins, gain, worst)
		}
	}
}
