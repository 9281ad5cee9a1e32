package detect_test

import (
	"math"
	"math/cmplx"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio/sim"
)

// rejected returns the artefacts of one reason.
func (o *outcome) rejected(reason event.Reason) (list []event.Artefact) {
	for _, a := range o.artefacts {
		if a.Reason == reason {
			list = append(list, a)
		}
	}
	return list
}

func TestStepsOfNoiseAndGain(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		var steps []sim.Step
		for i, db := range []float64{12, -12, -12, 12} {
			steps = append(steps, sim.Step{AtS: 2 + 4*float64(i) + rng.Float64()/10, DB: db})
		}
		spurs := []sim.Spur{{FrequencyHz: centerHz + 201e3, CN0DBHz: 41}, {FrequencyHz: centerHz - 171e3, CN0DBHz: 20}}
		for _, receiver := range []sim.Receiver{{NoiseSteps: steps}, {GainSteps: steps}} {
			receiver.Spurs, receiver.DroopDB, receiver.RollOffDB, receiver.DCDBFS = spurs, 2, 6, -35
			scene := sim.Scene{Seed: seed, DurationS: 18, NoiseDBFS: -28, Receiver: receiver}
			for i, step := range steps {
				scene.Signals = append(scene.Signals, voice(rng, 4, step.AtS-1, 2.5, 50), voice(rng, -7, step.AtS-0.7, 2, 58), voice(rng, 10+i, step.AtS, 1.5, 54))
			}
			play(t, scene, options).exact(t)
		}
	})
}

func TestMirrorImages(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		strong, under := voice(rng, 12, 7, 4, 82), voice(rng, -12, 8, 2, 42)
		under.OffsetHz, under.DriftHzPerS, strong.DriftHzPerS = -strong.OffsetHz, 0, 0
		o := play(t, sim.Scene{
			Seed: seed, RateHz: 1.2e6, NoiseDBFS: -36, DurationS: 15,
			Receiver: sim.Receiver{ImageDB: 25 + 10*float64(seed%2), ImagePhaseDeg: 360 * rng.Float64()},
			Signals: []sim.Signal{
				voice(rng, 12, 1, 2, 82), voice(rng, -12, 4, 2, 47), strong, under,
				voice(rng, 30, 12, 2, 80), voice(rng, -30, 12, 2, 55),
			},
		}, options)
		o.exact(t)
		if imageDB := o.sensor.Status().ImageDB; len(o.rejected(event.Image)) == 0 || math.Abs(imageDB-25-10*float64(seed%2)) > 1 {
			t.Errorf("the image was put at %.1f dB, and listed as %+v", imageDB, o.artefacts)
		}
	})
}

func TestImagesOfBurstsAndFaintImages(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		for _, signal := range []sim.Signal{
			{Kind: sim.VDL2, FrequencyHz: channelHz(15), StartS: 1, DurationS: 0.03, CN0DBHz: 80},
			{Kind: sim.VDL2, FrequencyHz: channelHz(15), StartS: 1, DurationS: 0.4, CN0DBHz: 80},
			voice(rng, 15, 1, 3, 55), voice(rng, 15, 0, 3, 72),
		} {
			play(t, sim.Scene{Seed: seed, NoiseDBFS: -36, DurationS: 5, Receiver: sim.Receiver{ImageDB: 28}, Signals: []sim.Signal{signal}}, options).exact(t)
		}
	})
}

func TestIntermodulation(t *testing.T) {
	eachNetworkScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		for _, cubic := range []float64{0.05, 0.15, 0.5} {
			rng := random(seed)
			o := play(t, sim.Scene{Seed: seed, RateHz: 1.2e6, NoiseDBFS: -36, DurationS: 9, Receiver: sim.Receiver{Cubic: cubic}, Signals: []sim.Signal{
				voice(rng, 9, 1, 4, 83), voice(rng, 18, 2, 4, 81), voice(rng, -20, 2.5, 2, 48), voice(rng, 27, 6.5, 2, 50),
			}}, options)
			o.exact(t)
			if len(o.rejected(event.Intermodulation)) == 0 || !o.overloaded {
				t.Errorf("with a cubic term of %v, overload is %v and the artefacts are %+v", cubic, o.overloaded, o.artefacts)
			}
		}
	})
}

func TestClipping(t *testing.T) {
	eachNetworkScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		// A carrier of this strength is 6 dB past full scale.
		const clippingDBHz = 30 + 6 + 60.8
		o := play(t, sim.Scene{Seed: seed, RateHz: 1.2e6, DurationS: 10, Signals: []sim.Signal{
			voice(rng, 11, 1, 2, clippingDBHz), voice(rng, -25, 4, 5, 68), voice(rng, 11, 5, 3, clippingDBHz), voice(rng, 30, 6, 1, 82),
		}}, options)
		o.exact(t)
		if quiet := o.tally(channelHz(-5)); len(o.rejected(event.Overload)) == 0 || quiet.ObservedS > 5.1 || quiet.ObservedS < 4 {
			t.Errorf("a quiet channel reads %+v, with artefacts %+v", quiet, o.rejected(event.Overload))
		}
	})
}

func TestSteadyCarriers(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		spurs := []sim.Spur{{FrequencyHz: channelHz(6), CN0DBHz: 45}, {FrequencyHz: channelHz(-6) + 3e3, CN0DBHz: 53}, {FrequencyHz: channelHz(12) + 200, CN0DBHz: 36}}
		// The faint ones hover around the detector's threshold.
		for i := range 12 {
			spurs = append(spurs, sim.Spur{FrequencyHz: channelHz(-10-2*i) + 4e3*rng.Float64(), CN0DBHz: 16 + float64(i)})
		}
		o := play(t, sim.Scene{Seed: seed, DurationS: 30, Receiver: sim.Receiver{Spurs: spurs}, Signals: []sim.Signal{
			voice(rng, 6, 3, 3, 56), voice(rng, 6, 12, 2, 62), voice(rng, -6, 8, 2, 48), voice(rng, 12, 20, 2, 45),
		}}, options)
		o.exact(t)
		for _, spur := range spurs[:3] {
			listed := 0
			for _, a := range o.rejected(event.SteadyCarrier) {
				if math.Abs(a.FrequencyHz-spur.FrequencyHz) < 100 && a.DurationS > 29 && math.Abs(a.CN0DBHz-spur.CN0DBHz) < 1.5 {
					listed++
				}
			}
			if state := o.tally(spur.FrequencyHz).State; listed != 1 || state != event.Idle {
				t.Errorf("%+v is listed %d times in %+v, and its channel is %v", spur, listed, o.rejected(event.SteadyCarrier), state)
			}
		}
		for _, c := range o.calls {
			if c.Blocked {
				t.Errorf("a spur blocked %+v", c)
			}
		}
	})
}

func TestCallsBarelyAboveASpur(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		scene := sim.Scene{Seed: seed, DurationS: 6}
		for i, apartHz := range []float64{100, -300, 1000} {
			call := sim.Signal{FrequencyHz: channelHz(4*i + 3), OffsetHz: apartHz, StartS: 2, DurationS: 2.5, CN0DBHz: 50}
			scene.Signals = append(scene.Signals, call)
			scene.Receiver.Spurs = append(scene.Receiver.Spurs, sim.Spur{FrequencyHz: call.FrequencyHz, CN0DBHz: 48})
		}
		play(t, scene, options).exact(t)
	})
}

func TestSpursWhenTheNoiseShiftsALittle(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		scene := sim.Scene{Seed: seed, RateHz: 300e3, DurationS: 24}
		for i, db := range []float64{-1.4, 1.5, -1, -0.7, -3} {
			scene.Receiver.NoiseSteps = append(scene.Receiver.NoiseSteps, sim.Step{AtS: 4 * float64(i+1), DB: db})
			scene.Receiver.Spurs = append(scene.Receiver.Spurs, sim.Spur{FrequencyHz: channelHz(2*i+3) + 170*float64(i), CN0DBHz: 26 + 6*float64(i)})
		}
		play(t, scene, options).exact(t)
	})
}

func TestStaggeredOffsetCarriersAreOneCall(t *testing.T) {
	scene := sim.Scene{Seed: 1, DurationS: 4}
	for i, offsetHz := range []float64{5000, -5000} {
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: channelHz(6), OffsetHz: offsetHz, StartS: 1 + 0.2*float64(i), DurationS: 2, CN0DBHz: 55})
	}
	o := play(t, scene, detect.Options{})
	o.truth = []eval.Event{{FrequencyHz: channelHz(6), StartS: 1, DurationS: 2.2}}
	o.exact(t)
}

// altered plays a scene whose samples change has edited.
func altered(t *testing.T, scene sim.Scene, change func(samples []complex64)) *outcome {
	scene.Format = iq.CF32
	whole, info := record(t, scene)
	samples := make([]complex64, whole.Len())
	iq.CF32.Decode(samples, whole.Data)
	change(samples)
	iq.CF32.Encode(whole.Data, samples)
	o := newOutcome(t, info, detect.Options{})
	if err := o.sensor.Process(whole); err != nil {
		t.Fatal(err)
	}
	o.sensor.Interrupt()
	o.truth = eval.Truth(scene.Signals, scene.DurationS)
	return o
}

func TestRingingSparks(t *testing.T) {
	rng := random(1)
	o := altered(t, sim.Scene{Seed: 1, DurationS: 4, Signals: []sim.Signal{voice(rng, 7, 1, 2, 50)}}, func(samples []complex64) {
		for at := 30000; at < len(samples)-2000; at += 60000 {
			turn, decay := 5*(rng.Float64()-0.5), 60+300*rng.Float64()
			for i := range 1800 {
				samples[at+i] += complex64(cmplx.Rect(0.3*math.Exp(-float64(i)/decay), turn*float64(i)))
			}
		}
	})
	if o.exact(t); len(o.rejected(event.Impulse)) == 0 {
		t.Error("no impulse is listed")
	}
}

func TestClippingInARescaledRecording(t *testing.T) {
	scene := sim.Scene{Seed: 1, DurationS: 3, NoiseDBFS: -40, Signals: []sim.Signal{voice(random(1), 7, 1, 1.5, 95)}}
	o := altered(t, scene, func(samples []complex64) {
		for i, x := range samples {
			samples[i] = complex(max(-0.4, min(real(x), 0.4)), max(-0.4, min(imag(x), 0.4)))
		}
	})
	if o.exact(t); len(o.rejected(event.Overload)) == 0 {
		t.Error("no overload is listed")
	}
}

func TestSurveyMarksAStrongSpur(t *testing.T) {
	scene := sim.Scene{Seed: 1, DurationS: 3, Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: channelHz(6), CN0DBHz: 60}}}}
	if calls := play(t, scene, detect.Options{}).calls; len(calls) > 0 {
		t.Errorf("before the survey: %+v", calls)
	}
	o := play(t, scene, detect.Options{SpursHz: []float64{channelHz(6) + 100}})
	if steady := o.rejected(event.SteadyCarrier); len(o.calls) > 0 || len(steady) != 1 || !steady[0].Surveyed || o.tally(channelHz(6)).State != event.Idle {
		t.Errorf("after the survey: %+v, %+v, %+v", o.calls, o.artefacts, o.tally(channelHz(6)))
	}
}

func TestCheapCrystal(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		for _, ppm := range []float64{-50, 50} {
			rng := random(seed)
			scene := sim.Scene{Seed: seed, DurationS: 30, Receiver: sim.Receiver{PPM: ppm, PPMPerS: -ppm / 50 * 0.1}}
			for i := range 24 {
				n := 3 * (2 + rng.IntN(8)) * (1 - i%2*2)
				if i%6 == 5 {
					n++
				}
				scene.Signals = append(scene.Signals, voice(rng, n, 0.5+1.2*float64(i), 0.8, 50))
			}
			o := play(t, scene, options)
			if len(o.calls) != 24 {
				t.Fatalf("%d of 24 calls", len(o.calls))
			}
			for i, c := range o.calls {
				right := c.Channel.FrequencyHz == scene.Signals[i].FrequencyHz
				if c.Verified && !right || i >= 10 && !c.Verified {
					t.Errorf("at %v ppm, call %d on %.0f is %+v", ppm, i, scene.Signals[i].FrequencyHz, c)
				}
			}
		}
	})
}

func TestOffsetCarrierNetworks(t *testing.T) {
	eachNetworkScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, DurationS: 14}
		for i, pattern := range [][]float64{{-5e3, 5e3}, {-7.3e3, 0, 7.3e3}, {-7.5e3, 0, 7.5e3}, {-7.5e3, -2.5e3, 2.5e3, 7.5e3}, {-8e3, -4e3, 0, 4e3, 8e3}} {
			for j, cn0DBHz := range []float64{42, 55, 68} {
				n, startS := 6*i-15, 0.5+4.4*float64(j)+rng.Float64()/5
				network := voice(rng, n, startS, 2, cn0DBHz)
				network.CarriersHz = pattern
				scene.Signals = append(scene.Signals, network, voice(rng, n, startS+2.4, 1.2, 52))
			}
		}
		o := play(t, scene, options)
		o.exact(t)
		for _, c := range o.calls {
			if c.Blocked {
				t.Errorf("%+v is blocked", c)
			}
		}
	})
}

func TestSilentLossMakesNoEvent(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, NoiseDBFS: -36, DurationS: 8, Signals: []sim.Signal{voice(rng, 9, 0.5, 6, 78), voice(rng, -5, 0.7, 6, 45)}}
		scene.Receiver.Spurs = []sim.Spur{{FrequencyHz: channelHz(20), CN0DBHz: 50}}
		scene.Receiver.Losses = []sim.Loss{{AtS: 1, EveryS: 1.01, Samples: 100}, {AtS: 3.5, Samples: 0.3 * smallRateHz}}
		source := simulate(t, scene)
		o := listen(t, source, options)
		for _, s := range scene.Signals {
			endS := float64(source.Position(s.StartS+s.DurationS)) / smallRateHz
			o.truth = append(o.truth, eval.Event{FrequencyHz: s.FrequencyHz, StartS: s.StartS, DurationS: endS - s.StartS})
		}
		o.exact(t)
	})
}

func TestSparks(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		for _, levelDB := range []float64{6, 20, 35} {
			receiver := sim.Receiver{Impulses: sim.Impulses{PerS: 10, LevelDB: levelDB}, Spurs: []sim.Spur{{FrequencyHz: channelHz(33), CN0DBHz: 52}}, DroopDB: 3}
			o := play(t, sim.Scene{Seed: seed, DurationS: 15, Receiver: receiver, Signals: scatter(random(seed), 10, -28, 28, 15, 42, 65)}, options)
			o.exact(t)
			if sparks := o.rejected(event.Impulse); len(sparks) != 1 || sparks[0].Count < 75 {
				t.Errorf("sparks of %v dB are listed as %+v", levelDB, sparks)
			}
		}
	})
}

func TestBroadcastFMHump(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		for _, hump := range []sim.Hump{{LevelDB: 6, StartS: 2, DurationS: 6}, {LevelDB: 20, StartS: 2, DurationS: 6}, {LevelDB: 12}} {
			rng := random(seed)
			hump.CenterHz = centerHz + 300e3
			o := play(t, sim.Scene{Seed: seed, RateHz: 1.2e6, DurationS: 11, Receiver: sim.Receiver{Humps: []sim.Hump{hump}}, Signals: []sim.Signal{
				voice(rng, 33, 4, 2, 48+hump.LevelDB), voice(rng, 40, 1, 3, 52+hump.LevelDB), voice(rng, -10, 3, 2, 42), voice(rng, 36, 9, 1, 48+hump.LevelDB),
			}}, options)
			o.exact(t)
			if events := o.rejected(event.Interference); len(events) != 1 || math.Abs(events[0].FrequencyHz-hump.CenterHz) > 40e3 {
				t.Errorf("%+v is listed as %+v", hump, events)
			}
		}
	})
}
