package detect_test

import (
	"math"
	"slices"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/radio"
	"sensed/radio/sim"
)

// The spectrogram loses such a line now and then, which looks like the key-down of a call.
func TestAFaintLineThatSwitchesOnAndStaysIsNoEndlessCall(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: 77, RateHz: faintRateHz, DurationS: 34}
	for n := 1; n <= 10; n++ {
		scene.Signals = append(scene.Signals, sim.Signal{
			Kind: sim.Carrier, FrequencyHz: channelHz(2*n - 11), OffsetHz: float64(n*137%600 - 300), StartS: 2 + 0.7*float64(n), CN0DBHz: 20 + 0.2*float64(n),
		})
	}
	for _, c := range play(t, scene, detect.Options{}).calls {
		if c.DurationS > 22 {
			t.Errorf("%s outlasts any bare carrier", brief(c))
		}
	}
}

// The outer carriers of a network lie within 900 Hz of the centres of the next 8.33 kHz channels.
func TestAFaintCarrierOfANetworkIsNoCallOnTheNextChannel(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: 77, RateHz: faintRateHz, DurationS: 14}
	for i, pair := range [][2]float64{{-2500, 7500}, {2500, -7500}, {0, 8000}} {
		near := sim.Signal{FrequencyHz: channelHz(9*i - 6), OffsetHz: pair[0], StartS: 2 + 3*float64(i), DurationS: 2.5, CN0DBHz: 45}
		far := near
		far.OffsetHz, far.StartS, far.CN0DBHz = pair[1], near.StartS+0.05, 19
		scene.Signals = append(scene.Signals, near, far)
	}
	scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: channelHz(-12), CarriersHz: []float64{-7500, -2500, 2500, 7500}, StartS: 9.5, DurationS: 2.5, CN0DBHz: 19})
	o := play(t, scene, detect.Options{})
	for _, c := range o.calls {
		if c.CN0DBHz < 40 {
			t.Errorf("phantom %s", brief(c))
		}
	}
	if len(o.calls) < 3 {
		t.Errorf("only %d calls are found", len(o.calls))
	}
}

func TestAFaintLineThatComesAndGoesWithTheNextChannelIsNoCall(t *testing.T) {
	t.Parallel()
	rng, scene := random(5), sim.Scene{Seed: 5, RateHz: faintRateHz, DurationS: 16}
	for i, n := range []int{-10, -3, 5} {
		strong := voice(rng, n, 2+4*float64(i), 2, 48)
		line := voice(rng, n+1+i%2, strong.StartS, strong.DurationS, 19)
		scene.Signals = append(scene.Signals, strong, line)
	}
	// This one shares only its end with its neighbour.
	own := voice(rng, 4, 4.5, 7.5, 19)
	scene.Signals = append(scene.Signals, own)
	faint := slices.DeleteFunc(play(t, scene, detect.Options{}).calls, func(c event.Transmission) bool { return c.CN0DBHz > 40 })
	if len(faint) != 1 || faint[0].Channel.FrequencyHz != own.FrequencyHz {
		t.Errorf("the faint calls are %+v, and only the one at %.0f Hz is real", faint, own.FrequencyHz)
	}
}

func TestFaintCallsKeepTheirLevelsThroughBurstsAndGainSteps(t *testing.T) {
	for name, receiver := range map[string]sim.Receiver{
		"a burst of noise": {NoiseSteps: []sim.Step{{AtS: 5.5, DB: 22}, {AtS: 5.6, DB: -22}}},
		"less gain":        {GainSteps: []sim.Step{{AtS: 5.5, DB: -8}}},
		"more gain":        {GainSteps: []sim.Step{{AtS: 5.5, DB: 8}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scene := sim.Scene{Seed: 77, RateHz: faintRateHz, DurationS: 13, Receiver: receiver}
			for n := 1; n <= 8; n++ {
				call := aircraft(1, 3*n-14, 2+0.4*float64(n), 19)
				call.DurationS = 4 + 0.1*float64(n)
				scene.Signals = append(scene.Signals, call)
			}
			o := play(t, scene, detect.Options{})
			o.nearly(t, 0.85)
			for _, c := range o.calls {
				if math.Abs(c.CN0DBHz-19) > 1.5 {
					t.Errorf("%s was sent at 19 dB-Hz", brief(c))
				}
			}
		})
	}
}

// A crystal that is far off puts the outermost channel's centre a few bins from the end of the spectrum.
func TestACalibrationMayMoveAChannelOutOfTheSpan(t *testing.T) {
	for _, ppm := range []float64{-50, 50} {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			scene := sim.Scene{Seed: 5, RateHz: 252e3, DurationS: 11, Receiver: sim.Receiver{PPM: ppm}}
			for i, n := range []int{-12, -9, -6, -3, 3, 6, 9, 12} {
				scene.Signals = append(scene.Signals, voice(random(uint64(i)), n, 0.5+0.3*float64(i), 1.5, 48))
			}
			scene.Signals = append(scene.Signals, aircraft(5, -14, 7, 20), aircraft(5, 14, 7.5, 20), aircraft(5, 1, 6.5, 20))
			o := play(t, scene, detect.Options{})
			if last := o.calls[len(o.calls)-1]; last.CN0DBHz > 25 {
				t.Errorf("no faint call is found after %s", brief(last))
			}
		})
	}
}

// The FM call of 99 dB-Hz brings up a line of 15 dB-Hz, which this tuning puts near a channel's centre.
func TestARealReceiversFaintProductIsNoCall(t *testing.T) {
	t.Parallel()
	for _, c := range listen(t, openCapture(t, "nfm_144.47M_280k.cu8", radio.Settings{CenterHz: 127.006e6}), detect.Options{}).calls {
		t.Errorf("phantom %s", brief(c))
	}
}

// The spectrogram dates the reply from the faint call's start, and the coherent search leaves so strong a reply to the spectrogram.
func TestAWeakReplyToAFaintCallIsFound(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: 3, RateHz: faintRateHz, DurationS: 12}
	for n := 1; n <= 13; n++ {
		call := sim.Signal{FrequencyHz: channelHz(2*n - 14), StartS: 2 + 0.3*float64(n), DurationS: 1.9, CN0DBHz: 20.5}
		// The spectrogram is least sensitive midway between two bins.
		const binHz = faintRateHz / 512
		call.OffsetHz = binHz/2 - math.Remainder(call.FrequencyHz-centerHz, binHz)
		reply := call
		reply.OffsetHz, reply.StartS, reply.CN0DBHz = call.OffsetHz+60, call.StartS+2.4, 25.5+0.25*float64(n)
		scene.Signals = append(scene.Signals, call, reply)
	}
	o := play(t, scene, detect.Options{})
	for _, want := range o.truth {
		// The two may be reported as one.
		covers := func(c event.Transmission) bool {
			return math.Abs(c.FrequencyHz-want.FrequencyHz) < 1 && c.StartS < want.StartS+1 && c.StartS+c.DurationS > want.StartS+1
		}
		if want.CN0DBHz > 25 && !slices.ContainsFunc(o.calls, covers) {
			t.Errorf("%+v is missed", want)
		}
	}
}
