package front_test

import (
	"fmt"
	"math"
	"testing"

	"sensed/detect/front"
	"sensed/detect/internal/stagetest"
	"sensed/detect/spectrogram"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio/sim"
)

func TestDeadMeansThatIOrQIsConstant(t *testing.T) {
	for _, format := range []iq.Format{iq.CU8, iq.CS8, iq.CS16, iq.CF32} {
		for name, c := range map[string]struct {
			last complex64
			dead bool
		}{
			"constant": {0.25 - 0.5i, true}, "only I moves": {0.5 - 0.5i, true}, "only Q moves": {0.25 + 0.5i, true}, "both move": {0.5 + 0.5i, false},
		} {
			x := []complex64{0.25 - 0.5i, 0.25 - 0.5i, 0.25 - 0.5i, c.last}
			samples := make([]byte, len(x)*format.Size())
			if format.Encode(samples, x); front.Dead(samples, format) != c.dead {
				t.Errorf("%v, %s: Dead is %v", format, name, !c.dead)
			}
		}
	}
}

func TestClippingIsAnOverloadUnlessItIsALittleNoise(t *testing.T) {
	// At this rate, a carrier of 94 dB-Hz in noise of -40 dBFS is at full scale.
	for name, c := range map[string]struct {
		noiseDBFS, cn0DBHz  float64
		clipped, overloaded bool
	}{
		"a strong carrier":         {-40, 88, false, false},
		"a carrier that clips":     {-40, 96, true, true},
		"noise that seldom clips":  {-7, 30, true, false},
		"noise that usually clips": {3, 30, true, true},
	} {
		scene := stagetest.Scene(0.2, stagetest.Signal(sim.Carrier, 25_100, 0, 0, c.cn0DBHz))
		scene.Format, scene.NoiseDBFS = iq.CU8, c.noiseDBFS
		var share float64
		var overloaded bool
		stagetest.Slices(t, scene, func(slice *dsp.Slice, _ *dsp.Recent) {
			share, overloaded = front.Clipping(slice, scene.Format, 1+dsp.FromDB(c.cn0DBHz)/scene.RateHz)
		})
		if share > 0 != c.clipped || overloaded != c.overloaded {
			t.Errorf("%s: a share of %g clips, and overloaded is %v", name, share, overloaded)
		}
	}
}

func TestClippingShowsInSamplesThatWereScaledDown(t *testing.T) {
	for amplitude, want := range map[float64]bool{0.9: false, 1.5: true} {
		x := make([]complex64, 4096)
		for i := range x {
			sin, cos := math.Sincos(0.7 * float64(i))
			x[i] = complex64(complex(max(-1, min(amplitude*cos, 1))/4, max(-1, min(amplitude*sin, 1))/4))
		}
		slice := dsp.Slice{Samples: make([]byte, len(x)*iq.CF32.Size())}
		iq.CF32.Encode(slice.Samples, x)
		if _, overloaded := front.Clipping(&slice, iq.CF32, 1000); overloaded != want {
			t.Errorf("a tone at %v of the limit: overloaded is %v", amplitude, overloaded)
		}
	}
}

// cleaned returns the C/N0 in the five bins around hz, from 1 s on, after clean has had each slice.
// It also checks that the frames were changed as the powers were, since later stages read both.
func cleaned(t *testing.T, scene sim.Scene, hz float64, clean func(slice *dsp.Slice, recent *dsp.Recent, timeS, noise float64)) float64 {
	t.Helper()
	g, density := spectrogram.New(scene.RateHz, 1), dsp.FromDB(scene.NoiseDBFS)/scene.RateHz
	var powers, frames, slices float64
	column := make([]complex64, g.Frames)
	stagetest.Slices(t, scene, func(slice *dsp.Slice, recent *dsp.Recent) {
		timeS := float64(slice.First) / scene.RateHz
		if clean(slice, recent, timeS, density/slice.Scale); timeS < 1 {
			return
		}
		slices++
		for bin := g.Nearest(hz) - 2; bin <= g.Nearest(hz)+2; bin++ {
			powers += float64(slice.Sum[bin]) * slice.Scale
			recent.Read(column, bin, recent.Next-int64(len(column)))
			for _, x := range column {
				frames += float64(dsp.Power32(x)) * slice.Scale
			}
		}
	})
	stagetest.Near(t, "the frames' power over the slices'", frames/powers, 1, 0.01)
	return (powers/slices/density - 5) * g.BinHz
}

// residueHz, 23 dB-Hz, is about the faintest that is ever found.
const residueHz = 200

func withDC(signals ...sim.Signal) sim.Scene {
	scene := stagetest.Scene(2, signals...)
	// This is 64 dB-Hz.
	scene.Receiver.DCDBFS = -30
	return scene
}

func TestDCIsRemoved(t *testing.T) {
	if before := cleaned(t, withDC(), 0, func(*dsp.Slice, *dsp.Recent, float64, float64) {}); before < 1e6 {
		t.Fatalf("the offset is only %.0f Hz", before)
	}
	var dc front.DC
	after := cleaned(t, withDC(), 0, func(slice *dsp.Slice, recent *dsp.Recent, _, _ float64) { dc.Remove(slice, recent, front.Nothing) })
	stagetest.Near(t, "what is left", after, 0, residueHz)
}

func TestDCRemovalSparesACarrier(t *testing.T) {
	for hz, nearby := range map[float64]front.Nearby{0: front.OnCenter, 10: front.Beside, -300: front.Beside, 5000: front.Nothing} {
		var dc front.DC
		got := cleaned(t, withDC(stagetest.Signal(sim.Carrier, hz, 0.6, 0, 45)), hz, func(slice *dsp.Slice, recent *dsp.Recent, timeS, _ float64) {
			// The carrier is known only once it has been found.
			if timeS < 0.7 {
				dc.Remove(slice, recent, front.Nothing)
			} else {
				dc.Remove(slice, recent, nearby)
			}
		})
		stagetest.Near(t, fmt.Sprintf("a carrier at %v Hz", hz), dsp.DB(got), 45, 1)
	}
}

func TestImagesAreCancelledAndACallOnTheMirrorIsNot(t *testing.T) {
	const hz, parentDBHz, imageDB, callDBHz = 50e3, 80, 30, 45
	parent, call := stagetest.Signal(sim.Voice, hz, 0, 0, parentDBHz), stagetest.Signal(sim.Carrier, -hz, 0, 0, callDBHz)
	mirror := func(imageDB float64, signals ...sim.Signal) (cn0Hz, reportedDB float64) {
		scene := stagetest.Scene(2, signals...)
		scene.Receiver.ImageDB, scene.Receiver.ImagePhaseDeg = imageDB, 40
		var images front.Images
		bin := spectrogram.New(scene.RateHz, 1).Nearest(hz)
		cn0Hz = cleaned(t, scene, -hz, func(slice *dsp.Slice, recent *dsp.Recent, _, noise float64) { images.Cancel(slice, recent, bin, noise) })
		return cn0Hz, images.DB
	}
	left, reportedDB := mirror(imageDB, parent)
	stagetest.Near(t, "the image's rejection", reportedDB, imageDB, 1)
	if most := dsp.FromDB(parentDBHz - imageDB - 15); left > most {
		t.Errorf("%.1f dB-Hz is left of an image of %d", dsp.DB(left), parentDBHz-imageDB)
	}
	left, _ = mirror(imageDB, parent, call)
	stagetest.Near(t, "a carrier under the image", dsp.DB(left), callDBHz, 1.5)
	left, _ = mirror(0, parent, call)
	stagetest.Near(t, "a carrier on the mirror of a perfect receiver", dsp.DB(left), callDBHz, 0.5)
}

// The estimate then rests on the image of the noise beside it.
func TestTheImageOfABareCarrierIsCancelled(t *testing.T) {
	const hz, carrierDBHz, imageDB = 50e3, 70, 32
	scene := stagetest.Scene(20, stagetest.Signal(sim.Carrier, hz, 0, 0, carrierDBHz))
	scene.Receiver.ImageDB = imageDB
	var images front.Images
	bin := spectrogram.New(scene.RateHz, 1).Nearest(hz)
	left := cleaned(t, scene, -hz, func(slice *dsp.Slice, recent *dsp.Recent, _, noise float64) { images.Cancel(slice, recent, bin, noise) })
	stagetest.Near(t, "the image's rejection", images.DB, imageDB, 3)
	if left > dsp.FromDB(carrierDBHz-imageDB-3) {
		t.Errorf("%.1f dB-Hz is left of an image of %d", dsp.DB(left), carrierDBHz-imageDB)
	}
}
