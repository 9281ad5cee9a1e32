package sim

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"sensed/dsp/iq"
	"sensed/radio/band"
)

func testSite(seed uint64) Scene {
	return Site(seed, SiteOptions{RateHz: []float64{250e3, 1e6, 2.4e6}[seed%3], LeastCN0DBHz: 30, MostCN0DBHz: 82, CallsPerS: 0.6, Clutter: 1})
}

func TestSitesAreValidAndVaried(t *testing.T) {
	calls, kinds, interferers := 0, map[Kind]bool{}, map[InterfererKind]bool{}
	var climax, broadcast, guard, onDC bool
	for seed := range uint64(300) {
		scene := testSite(seed)
		if err := scene.validate(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		calls += len(scene.Signals)
		for _, v := range scene.Signals {
			kinds[v.Kind] = true
			climax, broadcast = climax || len(v.CarriersHz) > 0, broadcast || v.StartS == 0
			guard, onDC = guard || v.FrequencyHz == band.GuardHz, onDC || v.FrequencyHz == scene.CenterHz
		}
		for _, v := range scene.Interferers {
			interferers[v.Kind] = true
		}
	}
	near(t, "the calls a second", float64(calls)/300/60, 0.6, 0.05)
	if len(kinds) != 5 || len(interferers) != len(interfererKinds) || !climax || !broadcast || !guard || !onDC {
		t.Errorf("something never occurs: %v %v %v %v %v %v", kinds, interferers, climax, broadcast, guard, onDC)
	}
	if !reflect.DeepEqual(testSite(1), testSite(1)) {
		t.Error("one seed gives two sites")
	}
	// Calls this loud leave an 8-bit receiver no gain to spare.
	for seed := range uint64(100) {
		if loud := Site(seed, SiteOptions{RateHz: 48e3, DurationS: 1, MostCN0DBHz: 90, CallsPerS: 2, Clutter: 3}); loud.validate() != nil {
			t.Fatalf("seed %d: %v", seed, loud.validate())
		}
	}
	if empty := Site(1, SiteOptions{}); len(empty.Signals)+len(empty.Interferers) > 0 || empty.validate() != nil {
		t.Error("the zero options do not give an empty site")
	}
}

func TestSitesAskOnlyWhatIsFair(t *testing.T) {
	for seed := range uint64(150) {
		scene := testSite(seed)
		for i, v := range scene.Signals {
			require := func(ok bool, problem string) {
				if !ok {
					t.Fatalf("seed %d: a call %s: %+v", seed, problem, v)
				}
			}
			require(math.Abs(v.FrequencyHz+v.OffsetHz-scene.CenterHz) <= 0.39*scene.RateHz, "is near the edge")
			require(v.CN0DBHz >= 30 && v.CN0DBHz <= 82 && (v.Kind != VDL2 || v.CN0DBHz >= 48), "has the wrong level")
			require(v.Kind == VDL2 || v.DurationS >= 0.4 || v.DurationS >= 0.12 && v.CN0DBHz >= 40, "is too short")
			require(v.Kind != Carrier || v.DurationS < 20, "is too long")
			for _, next := range scene.Signals[i+1:] {
				gapS, weaker, apartHz := next.StartS-v.StartS-v.DurationS, min(v.CN0DBHz, next.CN0DBHz), math.Abs(v.FrequencyHz-next.FrequencyHz)
				require(apartHz > 0 || gapS >= 0.8 || gapS >= 0.35 && weaker >= 34 || gapS >= 0.06 && weaker >= 44, "is followed too soon")
				require(apartHz > 8400 || gapS > 0 || math.Abs(v.CN0DBHz-next.CN0DBHz) <= 36, "is beside a far stronger one")
			}
			for _, o := range scene.Interferers {
				if o.Kind == SteadyLine && o.StartS == 0 && o.DurationS == 0 && len(v.CarriersHz) == 0 {
					apartHz := math.Abs(o.FrequencyHz + o.DriftHzPerS*v.StartS - v.FrequencyHz - v.OffsetHz)
					require(apartHz > 2950 || v.CN0DBHz >= o.CN0DBHz-12 && (apartHz > 70 || v.CN0DBHz >= o.CN0DBHz+6), "is under a line")
				}
			}
		}
		if slices.ContainsFunc(scene.Interferers, func(o Interferer) bool {
			return o.Kind == SteadyLine && (o.StartS > 0 && o.RampS < 1 || o.DurationS > 0 && o.DurationS < 20) || o.Kind == Blip && o.DurationS >= 0.3
		}) {
			t.Fatalf("seed %d: an interferer is keyed like a call", seed)
		}
	}
}

func TestSitesDoNotClip(t *testing.T) {
	for seed := range uint64(12) {
		scene := Site(seed, SiteOptions{RateHz: 250e3, DurationS: 4, LeastCN0DBHz: 70, MostCN0DBHz: 85, CallsPerS: 2, Clutter: 2})
		scene.Format = iq.CF32
		clipped := 0.0
		x := render(t, scene)
		for _, v := range x {
			if !(max(real(v), -real(v), imag(v), -imag(v)) < 1) {
				clipped++
			}
		}
		below(t, "the share clipped", clipped/float64(len(x)), 1e-4)
	}
}

func TestSuburbHasThirtyFairCallsAMinute(t *testing.T) {
	scene := suburb()
	scene.DurationS = 600
	source := open(t, scene)
	source.SkipTo(source.Position(599.9))
	drain(t, source, 1<<20)
	calls := source.Truth()
	near(t, "the calls a minute", float64(len(calls))/10, 30, 4)
	judge := site{SiteOptions: SiteOptions{LeastCN0DBHz: 42}, Scene: scene}
	for _, v := range calls {
		if !judge.freeOfInterference(&v) {
			t.Fatalf("interference hides %+v", v)
		}
	}
}
