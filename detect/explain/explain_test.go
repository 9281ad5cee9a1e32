package explain_test

import (
	"math"
	"testing"

	"sensed/detect/event"
	"sensed/detect/explain"
	"sensed/detect/internal/stagetest"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const startS, sceneS = 0.4, 1.2

// call is speech that lasts to the end of the scene.
func call(hz, startS, cn0DBHz float64) sim.Signal {
	return stagetest.Signal(sim.Voice, hz, startS, 0, cn0DBHz)
}

// want checks the explanation of the signal at hz, and returns it. No reason means an innocent call.
func want(t *testing.T, r *stagetest.Rig, hz float64, reason event.Reason) explain.Explanation {
	t.Helper()
	why := explain.Explain(r.At(hz), &r.Env)
	if why.Reason != reason {
		t.Errorf("the signal at %.0f Hz is explained as %q, want %q", hz, why.Reason, reason)
	}
	return why
}

func play(t *testing.T, scene sim.Scene) *stagetest.Rig {
	t.Helper()
	return stagetest.New(t, scene).Play(nil)
}

func TestImage(t *testing.T) {
	const hz = 50_150
	parent := call(hz, startS, 72)
	scene := stagetest.Scene(sceneS, parent)
	scene.Receiver.ImageDB = 30
	r := play(t, scene)
	if want(t, r, hz, ""); want(t, r, -hz, event.Image).Cause != r.At(hz) {
		t.Error("the image is not put down to its parent")
	}
	for name, innocent := range map[string]sim.Signal{
		"off the mirror": call(-hz+150, startS, 42), "too strong": call(-hz, startS, 62), "keyed earlier": call(-hz, startS-0.25, 42), "keyed later": call(-hz, startS+0.3, 42),
	} {
		t.Run(name, func(t *testing.T) {
			want(t, play(t, stagetest.Scene(sceneS, parent, innocent)), innocent.FrequencyHz-stagetest.CenterHz, "")
		})
	}
}

func TestIntermodulation(t *testing.T) {
	const aHz, bHz, productHz = 16_700, 41_800, 2*41_800 - 16_700
	a, b := call(aHz, 0.2, 78), call(bHz, startS, 78)
	scene := stagetest.Scene(sceneS, a, b)
	scene.Receiver.Cubic = 0.5
	r := play(t, scene)
	want(t, r, productHz, event.Intermodulation)
	want(t, r, 2*aHz-bHz, event.Intermodulation)
	want(t, r, aHz, "")
	want(t, r, bHz, "")
	for name, signals := range map[string][]sim.Signal{
		"off the sum": {a, b, call(productHz+200, startS, 42)}, "keyed later": {a, b, call(productHz, startS+0.3, 42)},
		"weak parents": {call(aHz, 0.2, 55), call(bHz, startS, 55), call(productHz, startS, 42)},
	} {
		t.Run(name, func(t *testing.T) {
			want(t, play(t, stagetest.Scene(sceneS, signals...)), signals[2].FrequencyHz-stagetest.CenterHz, "")
		})
	}
}

func TestSideband(t *testing.T) {
	const hz, apartHz = 41_700, 25e3
	parent := call(hz, startS, 75)
	scene := stagetest.Scene(sceneS, parent)
	scene.Receiver.Oscillator = sim.Oscillator{SidebandDB: 35, SidebandHz: apartHz}
	r := play(t, scene)
	want(t, r, hz, "")
	for _, sideHz := range []float64{hz - apartHz, hz + apartHz} {
		if want(t, r, sideHz, event.Sideband).Cause != r.At(hz) {
			t.Error("the sideband is not put down to its carrier")
		}
	}
	t.Run("no twin", func(t *testing.T) {
		want(t, play(t, stagetest.Scene(sceneS, parent, call(hz+apartHz, startS, 40))), hz+apartHz, "")
	})
	t.Run("too strong", func(t *testing.T) {
		want(t, play(t, stagetest.Scene(sceneS, parent, call(hz+apartHz, startS, 62), call(hz-apartHz, startS, 62))), hz+apartHz, "")
	})
}

func TestAlias(t *testing.T) {
	// A call on the raster above the span comes in a sample rate lower, and off the raster. The middle of the span is out of its reach.
	const aliasHz, middleHz, rasterHz = 16*band.NarrowHz - stagetest.RateHz, 25*band.NarrowHz - stagetest.RateHz, 13 * band.NarrowHz
	r := play(t, stagetest.Scene(sceneS, call(aliasHz, startS, 50), call(middleHz, startS, 50), call(rasterHz, startS, 50)))
	want(t, r, aliasHz, event.Alias)
	want(t, r, middleHz, "")
	want(t, r, rasterHz, "")
	// Nothing on the emergency channel is dismissed for its offset.
	r.Env.Guard = func(float64) bool { return true }
	want(t, r, aliasHz, "")
	r.Env.Watched = func(hz float64) bool { return math.Abs(hz) < 100e3 }
	want(t, r, rasterHz, event.Alias)
}

func TestDC(t *testing.T) {
	// A bare carrier on the centre is given some time to speak.
	const longS = 3
	want(t, play(t, stagetest.Scene(longS, stagetest.Signal(sim.Carrier, 0, startS, 0, 50))), 0, event.DC)
	want(t, play(t, stagetest.Scene(longS, stagetest.Signal(sim.Carrier, 100, startS, 0, 50))), 100, "")
	want(t, play(t, stagetest.Scene(longS, call(0, startS, 50))), 0, "")
}

func TestIgnored(t *testing.T) {
	const hz, nextHz = 3 * band.NarrowHz, 4 * band.NarrowHz
	r := play(t, stagetest.Scene(sceneS, call(hz, startS, 50), call(nextHz, startS, 50)))
	want(t, r, hz, "")
	r.Env.Ignored = func(at float64) bool { return math.Abs(at-hz) < band.NarrowHz/2 }
	want(t, r, hz, event.Ignored)
	want(t, r, nextHz, "")
}

func TestTooWide(t *testing.T) {
	const wideHz, burstHz = -50e3, 50e3
	scene := stagetest.Scene(sceneS, stagetest.Signal(sim.VDL2, burstHz, 0.8, 0, 58))
	scene.Interferers = []sim.Interferer{{Kind: sim.DigitalBlock, FrequencyHz: stagetest.CenterHz + wideHz, WidthHz: 40e3, StartS: startS, CN0DBHz: 60}}
	r := play(t, scene)
	want(t, r, wideHz, event.Interference)
	want(t, r, burstHz, "")
	// Outside the airband a transmission may have any width.
	r.Env.Airband = func(float64) bool { return false }
	want(t, r, wideHz, "")
}
