package search_test

import (
	"math"
	"slices"
	"testing"

	"sensed/detect/internal/stagetest"
	"sensed/detect/search"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/radio/sim"
)

// sureSigmas is evidence that a few seconds of noise never give.
const sureSigmas = 6.5

// sure keeps the findings that cannot be noise.
func sure(findings []search.Finding, _ int) []search.Finding {
	return slices.DeleteFunc(findings, func(f search.Finding) bool { return f.Sigmas < sureSigmas })
}

func first(t *testing.T, findings []search.Finding) search.Finding {
	t.Helper()
	if len(findings) == 0 {
		t.Fatal("nothing was found")
	}
	return findings[0]
}

func TestAToneIsFoundAtItsFrequencyFromItsStart(t *testing.T) {
	const startS = 1
	for _, c := range []struct{ hz, cn0DBHz, withinHz, withinS, withinDB float64 }{
		{25_000, 60, 30, 0.03, 1.5}, {-58_210, 40, 60, 0.03, 1.5}, {91_400, 28, 250, 0.15, 3},
	} {
		r := stagetest.New(t, stagetest.Scene(2.5, stagetest.Signal(sim.Carrier, c.hz, startS, 0, c.cn0DBHz)))
		f := first(t, sure(r.Find(nil)))
		if !f.Line || !f.Keyed || f.Wide() || !f.Channel.Has(r.Gram.Nearest(c.hz)) {
			t.Errorf("%+v was found as %+v", c, f)
		}
		stagetest.Near(t, "the frequency", f.Hz, c.hz, c.withinHz)
		stagetest.Near(t, "the start", float64(f.Slices.Lo)*r.Gram.SliceS, startS, c.withinS)
		stagetest.Near(t, "the strength", dsp.DB(f.Power*r.Gram.BinHz), c.cn0DBHz, c.withinDB)
	}
}

func TestALineThatWasAlwaysThereIsNotKeyed(t *testing.T) {
	r := stagetest.New(t, stagetest.Scene(0.5, stagetest.Signal(sim.Carrier, 25e3, 0, 0, 45)))
	if f := first(t, sure(r.Find(nil))); !f.Line || f.Keyed {
		t.Errorf("it was found as %+v", f)
	}
}

func TestNoiseIsSeldomNominated(t *testing.T) {
	r := stagetest.New(t, stagetest.Scene(5))
	findings, nominees := r.Find(nil)
	// The gate is there to spare nearly every bin a measurement.
	if share := float64(nominees) / float64(r.Gram.Now+1) / float64(r.Gram.Bins); share > 0.005 {
		t.Errorf("%.2f%% of the bins are nominated in a slice", 100*share)
	}
	if found := sure(findings, nominees); len(found) > 0 {
		t.Errorf("noise gave %+v", found)
	}
}

func TestAKnownSignalIsNotFoundAgain(t *testing.T) {
	const knownHz, newHz, knownFromS = 25e3, 25e3 + 8333, 0.8
	scene := stagetest.Scene(2, stagetest.Signal(sim.Carrier, knownHz, 0.5, 0, 50), stagetest.Signal(sim.Carrier, newHz, 1.2, 0, 40))
	for name, tell := range map[string]func(*stagetest.Rig, spectrogram.Bins){
		"untold":  nil,
		"covered": func(r *stagetest.Rig, in spectrogram.Bins) { r.Search.Cover(in, math.Inf(1), true) },
		"expected": func(r *stagetest.Rig, in spectrogram.Bins) {
			r.Search.LearnLine(in, r.Gram.Latest(8), func(int) float64 { return math.Inf(1) }, true)
		},
	} {
		r := stagetest.New(t, scene)
		from := r.Gram.SlicesIn(knownFromS)
		findings := sure(r.Find(func() {
			if tell != nil && r.Gram.Now >= from {
				tell(r, spectrogram.Around(r.Gram.Nearest(knownHz), 3))
			}
		}))
		found := func(hz float64) bool {
			return slices.ContainsFunc(findings, func(f search.Finding) bool { return f.Slices.Hi > from && math.Abs(f.Hz-hz) < 2000 })
		}
		if found(knownHz) != (tell == nil) || !found(newHz) {
			t.Errorf("%s: found the known line %v, and its new neighbour %v", name, found(knownHz), found(newHz))
		}
	}
}

func TestABurstWithNoCarrierIsARegion(t *testing.T) {
	const hz, startS = -40e3, 0.8
	for widthHz, wide := range map[float64]bool{12e3: false, 40e3: true} {
		scene := stagetest.Scene(1.2)
		scene.Interferers = []sim.Interferer{{Kind: sim.DigitalBlock, FrequencyHz: stagetest.CenterHz + hz, WidthHz: widthHz, StartS: startS, CN0DBHz: 58}}
		r := stagetest.New(t, scene)
		f := first(t, sure(r.Find(nil)))
		if f.Line || !f.Keyed || f.Wide() != wide {
			t.Errorf("a block of %v Hz was found as %+v", widthHz, f)
		}
		stagetest.Near(t, "the middle", f.Hz, hz, 0.05*widthHz)
		// The window and the smoothing add a few bins at each edge.
		stagetest.Near(t, "the width", f.WidthHz, widthHz, 3000)
		stagetest.Near(t, "the start", float64(f.Slices.Lo)*r.Gram.SliceS, startS, 0.03)
	}
}
