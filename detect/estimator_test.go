package detect_test

import (
	"math"
	"testing"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/dsp/psd"
	"sensed/radio/sim"
)

func eachEstimator(t *testing.T, test func(t *testing.T, method string)) {
	t.Parallel()
	for _, method := range psd.Methods() {
		t.Run(method, func(t *testing.T) { test(t, method) })
	}
}

func TestEstimatorsFindEachCallOnceAndPromptly(t *testing.T) {
	eachEstimator(t, func(t *testing.T, method string) {
		seed := *firstSeed
		checkSixtyCalls(t, sim.Scene{
			Seed: seed, DurationS: 6, Receiver: sim.Receiver{DroopDB: 2, RollOffDB: 4, DCDBFS: -35},
			Signals: scatter(random(seed), 12, -28, 28, 6, 42, 70),
		}, detect.Options{Detector: method})
	})
}

func TestEstimatorsFindShortBurstsAtAnyRate(t *testing.T) {
	eachEstimator(t, func(t *testing.T, method string) {
		// These rates give the narrowest and the widest bins.
		for _, rateHz := range []float64{213e3, 420e3} {
			scene := sim.Scene{Seed: 2, RateHz: rateHz, DurationS: 3}
			for i, n := range []int{-9, -3, 6, 9} {
				scene.Signals = append(scene.Signals, sim.Signal{Kind: sim.VDL2, FrequencyHz: channelHz(n), StartS: 0.6 + 0.507*float64(i), DurationS: 0.02, CN0DBHz: 56})
			}
			play(t, scene, detect.Options{Detector: method}).exact(t)
		}
	})
}

func TestEstimatorsHearAFaintCallBesideAStrongOne(t *testing.T) {
	eachEstimator(t, func(t *testing.T, method string) {
		rng := random(4)
		play(t, sim.Scene{Seed: 4, RateHz: 300e3, DurationS: 8, Signals: []sim.Signal{voice(rng, 5, 0.5, 7, 72), voice(rng, 6, 4, 2, 46)}},
			detect.Options{Detector: method}).exact(t)
	})
}

func TestEstimatorsAllocateNothing(t *testing.T) {
	const rateHz = 300e3
	whole, info := record(t, sim.Scene{Seed: 1, RateHz: rateHz, DurationS: 12})
	for _, method := range psd.Methods() {
		o, first := newOutcome(t, info, detect.Options{Detector: method}), 0
		if allocations := testing.AllocsPerRun(2, func() {
			const samples = 4 * rateHz
			if err := o.sensor.Process(iq.Block{First: int64(first), Data: whole.Data[2*first:][:2*samples]}); err != nil {
				t.Fatal(err)
			}
			first += samples
		}); allocations > 0 {
			t.Errorf("%s makes %v allocations", method, allocations)
		}
	}
}

func TestMetersKeepTheFalseAlarmProbability(t *testing.T) {
	if testing.Short() {
		t.Skip("needs many blocks of noise")
	}
	eachEstimator(t, func(t *testing.T, method string) {
		const decisions = 40000
		meter, err := classify.NewMeter(method)
		if err != nil {
			t.Fatal(err)
		}
		rng, block := random(*firstSeed), make([]complex64, classify.MeterSamples)
		alarms := map[float64]float64{0.01: 0, 0.001: 0}
		for range decisions {
			for n := range block {
				block[n] = complex64(complex(rng.NormFloat64()/math.Sqrt2, rng.NormFloat64()/math.Sqrt2))
			}
			tail := dsp.Log10Tail(meter.Sigmas(block))
			for asked := range alarms {
				if tail < math.Log10(asked) {
					alarms[asked]++
				}
			}
		}
		for asked, count := range alarms {
			if got := count / decisions; got < asked/2 || got > asked*2 {
				t.Errorf("asked for %v, measured %v", asked, got)
			}
		}
	})
}

func TestEstimatorsRaiseFalseAlarmsAsConfigured(t *testing.T) {
	if testing.Short() {
		t.Skip("needs minutes of noise")
	}
	t.Parallel()
	const perHour, durationS = 1000, 240
	source := simulate(t, sim.Scene{Seed: *firstSeed, DurationS: durationS, Receiver: sim.Receiver{DroopDB: 3, RollOffDB: 10}})
	outcomes := map[string]*outcome{}
	for _, method := range psd.Methods() {
		outcomes[method] = newOutcome(t, source.Info(), detect.Options{Detector: method, FalseAlarmsPerHour: perHour})
	}
	buf := make([]byte, 1<<18)
	for block, err := source.Read(t.Context(), buf); err == nil; block, err = source.Read(t.Context(), buf) {
		for _, o := range outcomes {
			if err := o.sensor.Process(block); err != nil {
				t.Fatal(err)
			}
		}
	}
	for method, o := range outcomes {
		got, want := float64(len(o.calls)), perHour*durationS/3600.0*smallRateHz/event.ReferenceSpanHz
		if t.Logf("%s: %v false alarms, want about %.0f", method, got, want); got < want/3 || got > want*2 {
			t.Fail()
		}
	}
}
