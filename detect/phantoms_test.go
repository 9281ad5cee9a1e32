package detect_test

import (
	"math"
	"math/cmplx"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/radio/sim"
)

func TestBroadcastFMThatBeginsInAPause(t *testing.T) {
	t.Parallel()
	for seed, amplitude := range []float64{0.015, 0.1} {
		rng := random(uint64(seed))
		scene := sim.Scene{Seed: uint64(seed), DurationS: 3, NoiseDBFS: -36}
		scene.Signals = []sim.Signal{voice(rng, 16, 0.8, 1.5, 91+20*math.Log10(amplitude))}
		o := altered(t, scene, func(samples []complex64) {
			var phase, programme float64
			for i := range samples[smallRateHz/2:] {
				timeS := float64(i) / smallRateHz
				programme += 0.09*rng.NormFloat64() - 0.03*programme
				// The programme is silent, then murmurs, then is loud.
				loudness := [...]float64{0, 0, 0.15, 1, 1}[int(2*timeS)]
				phase += 2 * math.Pi * (101e3 + 67e3*loudness*programme + 6750*math.Sin(2*math.Pi*19e3*timeS)) / smallRateHz
				samples[smallRateHz/2+i] += complex64(cmplx.Rect(amplitude, phase))
			}
		})
		if o.exact(t); len(o.rejected(event.Interference)) != 1 {
			t.Errorf("at an amplitude of %v, the artefacts are %+v", amplitude, o.artefacts)
		}
	}
}

func TestImagesThatVaryAcrossTheSpan(t *testing.T) {
	t.Parallel()
	for seed, delay := range []float32{0, 0.03} {
		rng := random(uint64(seed))
		scene := sim.Scene{Seed: uint64(seed), DurationS: 4, NoiseDBFS: -40, Receiver: sim.Receiver{ImageDB: 32, ImagePhaseDeg: 40}}
		scene.Signals = []sim.Signal{
			voice(rng, 9, 0.5, 3, 80), voice(rng, -21, 0.5, 3, 78), voice(rng, 27, 0.9, 2.5, 80),
			voice(rng, -9, 2, 0.8, 44), voice(rng, 21, 2, 0.8, 44),
		}
		altered(t, scene, func(samples []complex64) {
			// Q lags I by a fraction of a sample.
			for i := len(samples) - 1; i > 0; i-- {
				samples[i] += complex(0, delay*imag(samples[i-1]-samples[i]))
			}
		}).exact(t)
	}
}

// A reply puts its own faint product in almost the same place, so the first one seems to outlast its cause.
func TestFaintProductsOfACallAndItsReply(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name     string
		tunedHz  float64
		receiver sim.Receiver
		kind     sim.Kind
		cn0DBHz  float64
	}{
		{"images near a channel's centre", 0, sim.Receiver{ImageDB: 40, ImagePhaseDeg: 50}, sim.Carrier, 62},
		{"images beyond the coherent search", 700, sim.Receiver{ImageDB: 40, ImagePhaseDeg: 50}, sim.Carrier, 62},
		{"an oscillator's sidebands", 0, sim.Receiver{Oscillator: sim.Oscillator{SidebandDB: 50, SidebandHz: 16.7e3}}, sim.Voice, 72},
	} {
		rng := random(3)
		scene := sim.Scene{Seed: 3, CenterHz: centerHz + c.tunedHz, RateHz: faintRateHz, DurationS: 130, NoiseDBFS: -45, Receiver: c.receiver}
		for _, n := range []int{2, -5, 7, -10, 12} {
			for startS := 1 + 5*rng.Float64(); startS < scene.DurationS-25; startS += 25 {
				call := voice(rng, n, startS, 4, c.cn0DBHz+2*rng.Float64())
				reply := voice(rng, n, startS+call.DurationS+0.3+rng.Float64(), 2, c.cn0DBHz+2*rng.Float64())
				call.Kind, reply.Kind = c.kind, c.kind
				scene.Signals = append(scene.Signals, call, reply)
			}
		}
		o := play(t, scene, detect.Options{})
		score := o.score()
		for _, r := range score.Phantoms {
			t.Errorf("%s: phantom %s", c.name, brief(o.calls[r]))
		}
		if 10*score.Found() < 9*len(o.truth) {
			t.Errorf("%s: only %d of %d calls are found", c.name, score.Found(), len(o.truth))
		}
	}
}

func TestFlickerThatIsStrongerInI(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: 1, RateHz: 75e3, DurationS: 10, Receiver: sim.Receiver{DCDBFS: -30}}
	flicker := scene
	flicker.Seed, flicker.Receiver = 2, sim.Receiver{SkirtHz: 10e3}
	var skirt []complex64
	altered(t, flicker, func(samples []complex64) { skirt = samples })
	altered(t, scene, func(samples []complex64) {
		for i, x := range skirt {
			samples[i] += complex(real(x), imag(x)/3)
		}
	}).exact(t)
}

func TestCallOnTheCenterUnderASkirt(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		play(t, sim.Scene{
			Seed: seed, RateHz: 75e3, DurationS: 8, Receiver: sim.Receiver{DCDBFS: -30, SkirtHz: 1000},
			Signals: []sim.Signal{{FrequencyHz: centerHz, StartS: 1.5, DurationS: 2, CN0DBHz: 46}, {FrequencyHz: centerHz, StartS: 5, DurationS: 2, CN0DBHz: 46}},
		}, options).exact(t)
	})
}

func TestCallsWeakerThanASpur(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		scene := sim.Scene{Seed: seed, RateHz: 150e3, DurationS: 6}
		for i, apartHz := range []float64{90, -300, 800} {
			call := sim.Signal{FrequencyHz: channelHz(4*i - 3), OffsetHz: apartHz, StartS: 3, DurationS: 2, CN0DBHz: 48}
			scene.Signals = append(scene.Signals, call)
			scene.Receiver.Spurs = append(scene.Receiver.Spurs, sim.Spur{FrequencyHz: call.FrequencyHz, CN0DBHz: 52})
		}
		play(t, scene, options).exact(t)
	})
}

func TestCallsJustPastTheWatchedSpan(t *testing.T) {
	t.Parallel()
	// The 28th channel is the last that is watched, and the 34th the last that is searched.
	scene := sim.Scene{Seed: 1, DurationS: 3, NoiseDBFS: -40, Signals: []sim.Signal{
		voice(random(1), 28, 1, 1, 50),
		{FrequencyHz: channelHz(35), StartS: 0.5, DurationS: 2, CN0DBHz: 70},
		{FrequencyHz: channelHz(-35), OffsetHz: 3500, StartS: 0.5, DurationS: 2, CN0DBHz: 80},
	}}
	o := play(t, scene, detect.Options{})
	o.truth = o.truth[len(o.truth)-1:]
	o.exact(t)
}
