package detect_test

import (
	"math"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/radio/sim"
)

func TestBroadcastIsNeverLearnedAsNoise(t *testing.T) {
	t.Parallel()
	durationS := 1800.0
	if testing.Short() {
		durationS = 60
	}
	rng := random(1)
	scene := sim.Scene{Seed: 1, RateHz: 150e3, DurationS: durationS, Signals: []sim.Signal{voice(rng, 3, 0, 0, 46), voice(rng, -4, 0, 0, 60)}}
	for i := range scene.Signals {
		scene.Signals[i].DriftHzPerS = 0.2
	}
	o := play(t, scene, detect.Options{})
	o.exact(t)
	if tally := o.tally(channelHz(3)); tally.State != event.Busy || tally.BusyS < durationS-0.1 {
		t.Errorf("the broadcast's channel reads %+v", tally)
	}
}

// At a high rate, a short scene holds enough false alarms to count.
func TestFalseAlarmsAreAsConfiguredAtAnyGain(t *testing.T) {
	if testing.Short() {
		t.Skip("needs minutes of noise")
	}
	t.Parallel()
	const perHour, durationS, rateHz = 1500, 240, 600e3
	const want = perHour * durationS / 3600.0 * rateHz / event.ReferenceSpanHz
	for _, detector := range detect.MainDetectors() {
		total := 0.0
		for i, noiseDBFS := range []float64{-38, -28, -18} {
			scene := sim.Scene{Seed: uint64(i), DurationS: durationS, NoiseDBFS: noiseDBFS, Receiver: sim.Receiver{DroopDB: 3, RollOffDB: 10}}
			got := float64(len(play(t, scene, detect.Options{Detector: detector, FalseAlarmsPerHour: perHour}).calls))
			t.Logf("%s at %v dBFS: %v false alarms", detector, noiseDBFS, got)
			if total += got; got < want/5 || got > want*2 {
				t.Errorf("%s at %v dBFS: %v false alarms, want about %.0f", detector, noiseDBFS, got, want)
			}
		}
		// One count deviates too much to be held closely from below.
		if total < 3*want/2.5 {
			t.Errorf("%s: %v false alarms in all, want about %.0f", detector, total, 3*want)
		}
	}
}

func TestDCSpikeIsNoCall(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		call := voice(random(seed), 0, 6, 2, 58)
		call.OffsetHz = 90 + 40*float64(seed%5)
		exact := sim.Signal{FrequencyHz: centerHz, StartS: 2, DurationS: 2, CN0DBHz: 62}
		reply := sim.Signal{FrequencyHz: centerHz, OffsetHz: 4, StartS: 8.4, DurationS: 2, CN0DBHz: 70}
		o := play(t, sim.Scene{Seed: seed, DurationS: 12, Receiver: sim.Receiver{DCDBFS: -20, SkirtHz: 5e3}, Signals: []sim.Signal{exact, call, reply}}, options)
		o.exact(t)
		if state := o.tally(centerHz).State; state != event.Idle {
			t.Errorf("the channel at DC is %v between calls", state)
		}
	})
}

func TestStrongCallLeavesItsNeighboursAlone(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		abrupt := voice(rng, 9, 13, 2, 84)
		abrupt.RampS, abrupt.Depth = 1e-5, 1
		play(t, sim.Scene{Seed: seed, RateHz: 1.2e6, NoiseDBFS: -36, DurationS: 16, Signals: []sim.Signal{
			voice(rng, 9, 1, 2, 84),
			voice(rng, 9, 4, 4, 84), voice(rng, 10, 5, 2, 48), voice(rng, 6, 4.5, 3, 40),
			voice(rng, 9, 9, 3, 84), voice(rng, 8, 9, 3, 48), voice(rng, 12, 9, 3, 40),
			abrupt,
		}}, options).exact(t)
	})
}

func TestFadesAreBridgedAndRepliesAreNot(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, DurationS: 10}
		for i, cn0DBHz := range []float64{38, 42, 50, 65} {
			fading := voice(rng, 4*i+3, 0.5+rng.Float64(), 8, cn0DBHz)
			fading.Fading = sim.Fading{DipDB: 15, DipS: 0.2, DipPeriodS: 1}
			scene.Signals = append(scene.Signals, fading)
			for reply := range 4 {
				scene.Signals = append(scene.Signals, voice(rng, -4*i-3, 0.5+2.103*float64(reply), 1.803, cn0DBHz+10*float64(reply%2)))
			}
		}
		play(t, scene, options).exact(t)
	})
}

func TestLostTimeIsNotObserved(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		losses := []sim.Loss{{AtS: 1.5, Samples: 0.3 * smallRateHz, Reported: true}, {AtS: 4, Samples: smallRateHz, Reported: true}}
		o := play(t, sim.Scene{Seed: seed, DurationS: 6, Receiver: sim.Receiver{Losses: losses}, Signals: []sim.Signal{voice(random(seed), 5, 1, 2, 50)}}, options)
		o.exact(t)
		if tally := o.tally(channelHz(5)); math.Abs(tally.ObservedS-4.7) > 0.07 || math.Abs(tally.BusyS-1.7) > edgeS {
			t.Errorf("got %+v, want 1.7 s busy of 4.7 s", tally)
		}
		if tally := o.tally(centerHz + smallRateHz); tally != (event.Tally{}) {
			t.Errorf("a channel outside the span reads %+v", tally)
		}
	})
}
