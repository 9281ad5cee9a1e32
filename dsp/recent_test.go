package dsp

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"sensed/dsp/fft"
	"sensed/dsp/iq"
)

func TestRecentHoldsAToneAsItsFormulaSays(t *testing.T) {
	const amplitude, phase, toneBins, sliced = 0.25, 0.7, 20.3, 5
	// The lower rate has too few bins for the C kernels.
	for _, rateHz := range []float64{48e3, 600e3} {
		_, frames := Geometry(rateHz)
		s := NewSlicer(rateHz, iq.CF32, frames+1)
		x := make([]complex64, sliced*s.Samples+s.Bins/2)
		for i := range x {
			x[i] = complex64(cmplx.Rect(amplitude, phase+2*math.Pi*(toneBins/float64(s.Bins)-0.5)*float64(i)))
		}
		samples := make([]byte, len(x)*iq.CF32.Size())
		iq.CF32.Encode(samples, x)
		for len(samples) > 0 {
			var err error
			if _, samples, err = s.Feed(samples); err != nil {
				t.Fatal(err)
			}
		}
		r := s.Recent
		if r.Next != int64(sliced*frames) || r.Held() != 2*frames || r.FrameHz() != rateHz/float64(s.Bins/2) {
			t.Fatalf("at %g S/s, frames %d to %d are held, at %g Hz", rateHz, r.Oldest, r.Next, r.FrameHz())
		}
		// Five slices in a ring of two leave the oldest frame in the ring's middle.
		values, peak := make([]complex64, r.Held()), amplitude*float64(r.Bins)/2
		for bin := 18; bin <= 23; bin++ {
			r.Read(values, bin, r.Oldest)
			for i, got := range values {
				n := r.Oldest + int64(i)
				// The window's middle is half a frame in, which adds the turn of π(b−k).
				want := cmplx.Rect(peak*HannResponse(toneBins-float64(bin)), math.Pi*(toneBins*float64(n+1)-float64(bin))+phase)
				// The tolerance is that of packing.
				if cmplx.Abs(complex128(got)-want) > 1e-5*peak+cmplx.Abs(want)/200 {
					t.Fatalf("at %g S/s, bin %d of frame %d is %v, want %v", rateHz, bin, n, got, want)
				}
			}
		}
		if s.Restart(0); r.Held() != 0 {
			t.Errorf("%d frames outlast a break", r.Held())
		}
	}
}

func TestRecentWrapsInTimeAndFrequency(t *testing.T) {
	const bins, frames = 8, 3
	r := newRecent(bins, 100, frames)
	// Each value holds its frame's number and its bin.
	for n := range 5 {
		frame := r.advance(1)
		for i := range bins {
			frame[i] = fft.Pack(complex(float32(n), float32(i)))
		}
		if r.Held() != min(n+1, frames) || r.Next != int64(n+1) {
			t.Fatalf("after frame %d, frames %d to %d are held", n, r.Oldest, r.Next)
		}
	}
	check := func(bin int, want ...complex64) {
		t.Helper()
		got := make([]complex64, frames)
		if r.Read(got, bin, r.Oldest); !slices.Equal(got, want) {
			t.Errorf("bin %d reads %v, want %v", bin, got, want)
		}
	}
	check(0, 2, 3, 4)
	check(-1, 2+7i, 3+7i, 4+7i)
	check(bins+1, 2+1i, 3+1i, 4+1i)
	r.Write([]complex64{-1, -2}, 1, 2)
	check(1, -1, -2, 4+1i)
	check(2, 2+2i, 3+2i, 4+2i)
	runs := make([]complex64, 4)
	if r.ReadRuns(runs, -1, 2, 2); !slices.Equal(runs, []complex64{2 + 7i, 2, 3 + 7i, 3}) {
		t.Errorf("runs across the span's edge read %v", runs)
	}
}
