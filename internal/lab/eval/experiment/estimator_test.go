package experiment

import (
	"testing"

	"sensed/dsp/psd"
)

func TestEstimatorROCRisesFromChanceWithSNR(t *testing.T) {
	t.Parallel()
	for _, method := range psd.Methods() {
		for snrDB, want := range map[float64][2]float64{-30: {0, 0.3}, -8: {0.9, 1}} {
			o, err := toneCase{"wideband", snrDB, 8, 256}.play(t.Context(), method, 7, 100)
			if pd := o.pd(0.1).Value; err != nil || pd < want[0] || pd > want[1] {
				t.Errorf("%s finds %v at %v dB: %v", method, pd, snrDB, err)
			}
		}
	}
}

func TestCountPeaks(t *testing.T) {
	for want, spectra := range [][][]float64{
		1: {{1, 9, 1}, {1, 9, 7, 9, 1}, {1, 100, 1, 5, 1}, {1, 2, 9}},
		2: {{1, 9, 4, 9, 1}, {9, 1, 3}},
	} {
		for _, spectrum := range spectra {
			if got := countPeaks(spectrum); got != want {
				t.Errorf("%v has %d peaks, want %d", spectrum, got, want)
			}
		}
	}
}

// A feature that did help must show: Burg alone hears calls that are strong enough.
func TestBurgFeaturesMeasureTheCalls(t *testing.T) {
	t.Parallel()
	peak := func(levelsDBHz ...float64) float64 {
		scene, err := gatherExamples(t.Context(), trial{rateHz: narrowRateHz, durationS: leadS + 3*roundS, levelsDBHz: levelsDBHz})
		if err != nil {
			t.Fatal(err)
		}
		var peaks []float64
		for _, l := range scene.examples {
			peaks = append(peaks, l.inputs[3])
		}
		return quantile(peaks, 0.5)
	}
	if noise, calls := peak(), peak(34); !(noise > 0 && noise < 1.5 && calls > 2*noise) {
		t.Errorf("Burg's peak reads %v in noise and %v on calls", noise, calls)
	}
}
