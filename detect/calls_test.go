package detect_test

import (
	"errors"
	"math"
	"reflect"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/radio/sim"
)

func checkSixtyCalls(t *testing.T, scene sim.Scene, options detect.Options) {
	t.Helper()
	const latestStartS, promptFromDBHz = 0.15, 50
	o := play(t, scene, options)
	o.exact(t)
	for i, reports := range o.score().Reports {
		for _, r := range reports {
			want, got := scene.Signals[0], o.calls[r]
			for _, s := range scene.Signals {
				if s.FrequencyHz == o.truth[i].FrequencyHz {
					want = s
				}
			}
			if delayS := o.startedS[got.ID] - want.StartS; want.CN0DBHz >= promptFromDBHz && delayS > latestStartS {
				t.Errorf("%+v was first reported after %.3f s", want, delayS)
			}
			if offsetHz := want.OffsetHz + want.DriftHzPerS*want.DurationS/2; math.Abs(got.CN0DBHz-want.CN0DBHz) > 1 || math.Abs(got.OffsetHz-offsetHz) > 80 {
				t.Errorf("%+v was measured as %+v", want, got)
			}
			if busyS := o.tally(want.FrequencyHz).BusyS; math.Abs(busyS-want.DurationS) > edgeS {
				t.Errorf("%+v made its channel busy for %.3f s", want, busyS)
			}
		}
	}
}

func TestSixtyCallsOnADongle(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		checkSixtyCalls(t, sim.Scene{
			Seed: seed, RateHz: 2.4e6, DurationS: 8, Receiver: sim.Receiver{DroopDB: 2, RollOffDB: 4, DCDBFS: -35},
			Signals: scatter(random(seed), 60, -115, 115, 8, 42, 70),
		}, options)
	})
}

func TestSixtyCallsAcrossTheBand(t *testing.T) {
	if testing.Short() {
		t.Skip("25 MS/s is slow to simulate")
	}
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		checkSixtyCalls(t, sim.Scene{
			Seed: seed, CenterHz: 127.504e6, RateHz: 25e6, Format: iq.CS16, DurationS: 3,
			Signals: scatter(random(seed), 60, -1080, 1199, 3, 42, 70),
		}, options)
	})
}

// checkSensitivity requires 90% of 2 s calls at a level.
func checkSensitivity(t *testing.T, detector string, cn0DBHz float64) {
	t.Helper()
	rng := random(7)
	scene := sim.Scene{Seed: 7, DurationS: 20}
	for i := range 60 {
		scene.Signals = append(scene.Signals, voice(rng, i%15*7/2-25, 1+float64(i/15)*4.5+rng.Float64(), 2, cn0DBHz))
	}
	score := play(t, scene, detect.Options{Detector: detector}).score()
	if score.Found() < 54 || len(score.Phantoms) > 0 {
		t.Errorf("%s at %v dB-Hz found %d of 60, with %d phantoms", detector, cn0DBHz, score.Found(), len(score.Phantoms))
	}
}

func TestSensitivity(t *testing.T) {
	t.Parallel()
	checkSensitivity(t, "energy", 34)
	checkSensitivity(t, "cfar", 24)
	checkSensitivity(t, "asa-nn", 24)
}

func TestCallOnAirAtTheEndIsReported(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		o := play(t, sim.Scene{Seed: seed, DurationS: 2, Signals: []sim.Signal{voice(rng, 5, 1, 0, 50), voice(rng, -9, 1.95, 0, 60)}}, options)
		o.exact(t)
		for _, c := range o.calls {
			if !c.Cut {
				t.Errorf("%+v is not marked as cut", c)
			}
		}
	})
}

func TestCallOnAirAtTheStartIsReported(t *testing.T) {
	eachNetworkScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		play(t, sim.Scene{Seed: seed, DurationS: 4, Signals: []sim.Signal{
			voice(rng, 5, 0, 2, 45), voice(rng, -9, 0, 1, 65), voice(rng, 20, 0, 2.5, 36), voice(rng, -20, 0.05, 2, 44),
			{Kind: sim.VDL2, FrequencyHz: channelHz(12), DurationS: 0.2, CN0DBHz: 60},
		}}, options).exact(t)
	})
}

func TestResultIsTheSameHoweverTheStreamIsCut(t *testing.T) {
	rng := random(3)
	whole, info := record(t, sim.Scene{Seed: 3, DurationS: 3, Signals: scatter(rng, 5, -28, 28, 3, 35, 60)})
	run := func(next func() int) []event.Transmission {
		o := newOutcome(t, info, detect.Options{})
		for first := 0; first < whole.Len(); {
			end := min(first+next(), whole.Len())
			if err := o.sensor.Process(iq.Block{First: int64(first), Data: whole.Data[2*first : 2*end]}); err != nil {
				t.Fatal(err)
			}
			first = end
		}
		o.sensor.Interrupt()
		return o.calls
	}
	want := run(whole.Len)
	if len(want) != 5 {
		t.Fatalf("found %d of 5 calls", len(want))
	}
	for _, next := range []func() int{func() int { return 1 }, func() int { return 1 + rng.IntN(40000) }} {
		if got := run(next); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestBlocksAllocateNothing(t *testing.T) {
	scene := sim.Scene{Seed: 1, DurationS: 6}
	for n := range 10 {
		scene.Signals = append(scene.Signals, voice(random(uint64(n)), 5*n-23, 0.2, 0, 55))
	}
	whole, info := record(t, scene)
	o, first := newOutcome(t, info, detect.Options{}), 0
	second := func() {
		const samples = smallRateHz
		if err := o.sensor.Process(iq.Block{First: int64(first), Data: whole.Data[2*first:][:2*samples]}); err != nil {
			t.Fatal(err)
		}
		o.sensor.Collect(o.ledger)
		first += samples
	}
	second()
	if allocations := testing.AllocsPerRun(4, second); allocations > 0 || len(o.startedS) != 10 {
		t.Errorf("%v allocations a second, with %d of 10 calls on air", allocations, len(o.startedS))
	}
}

func TestNaNIsAnErrorAndSilenceIsUnknown(t *testing.T) {
	_, info := record(t, sim.Scene{DurationS: 0.01, Format: iq.CF32})
	o := newOutcome(t, info, detect.Options{})
	samples, block := make([]complex64, 60000), iq.Block{Format: iq.CF32, Data: make([]byte, 8*60000)}
	if err := o.sensor.Process(block); err != nil {
		t.Fatal(err)
	}
	if o.sensor.Collect(o.ledger); o.tally(channelHz(5)) != (event.Tally{Reason: event.NoSamples}) {
		t.Errorf("silence gave %+v", o.tally(channelHz(5)))
	}
	samples[777] = complex(float32(math.NaN()), 0)
	iq.CF32.Encode(block.Data, samples)
	if err := o.sensor.Process(block); !errors.Is(err, dsp.ErrNotFinite) {
		t.Errorf("NaN gave %v", err)
	}
}
