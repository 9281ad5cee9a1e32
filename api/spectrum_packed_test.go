package api

import (
	"math"
	"slices"
	"testing"

	"sensed/dsp"
	"sensed/radio"
)

func TestPackedLevelsAreWithinHalfAStep(t *testing.T) {
	for _, c := range []struct{ rangeDB, stepDB float64 }{{0, 0.1}, {25, 0.1}, {60, 0.24}, {300, 1.19}} {
		levels := []*float64{nil}
		for tenths := range int(10*c.rangeDB) + 1 {
			levels = append(levels, new(-113.7+float64(tenths)/10))
		}
		p := packLevels(levels)
		if p.StepDB != c.stepDB || p.Levels[0] != 0 {
			t.Errorf("%v dB has a step of %v, and no power is %d", c.rangeDB, p.StepDB, p.Levels[0])
		}
		for k, level := range p.Levels[1:] {
			if got, want := p.BaseDBFSHz+float64(level)*p.StepDB, *levels[k+1]; level == 0 || math.Abs(got-want) > p.StepDB/2+1e-9 {
				t.Fatalf("%v became %v", want, got)
			}
		}
	}
	if p := packLevels([]*float64{nil}); p.BaseDBFSHz != 0 || p.Levels[0] != 0 {
		t.Errorf("silence became %+v", p)
	}
}

func TestSpectraArePackedOnRequest(t *testing.T) {
	f := serve(t, false)
	conn := f.watch("average_s=0.04&packed=true")
	defer keepOffering(func(i int64) {
		f.Spectra.OfferSlice(radio.Info{CenterHz: 127e6, RateHz: 1e6}, &dsp.Slice{First: i * 20e3, Sum: []float32{1, 1, 10, 100}, Scale: 1e-9}, 20e3)
	})()
	s := f.nextView(conn, "spectrum").Spectrum
	if p := s.Packed; len(s.PSDDBFSHz) > 0 || p == nil || p.BaseDBFSHz != -90.1 || !slices.Equal(p.Levels, []byte{1, 1, 101, 201}) {
		t.Errorf("got %+v with %+v", s, p)
	}
}
