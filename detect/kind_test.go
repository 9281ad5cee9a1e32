package detect_test

import (
	"fmt"
	"testing"

	"sensed/detect"
	"sensed/radio/radiotest"
	"sensed/radio/sim"
)

// checkKinds requires every signal once, and 95% of their kinds.
func checkKinds(t *testing.T, scene sim.Scene, options detect.Options) {
	t.Helper()
	o := play(t, scene, options)
	o.exact(t)
	var wrong []string
	for i, reports := range o.score().Reports {
		for _, r := range reports {
			if c := o.calls[r]; string(c.Kind) != o.truth[i].Kind || c.Blocked {
				wrong = append(wrong, fmt.Sprintf("%+v as %s, blocked %v\n", o.truth[i], c.Kind, c.Blocked))
			}
		}
	}
	t.Logf("%d of %d kinds are wrong", len(wrong), len(o.truth))
	if len(wrong)*20 > len(o.truth) {
		t.Error(wrong)
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		kind                         sim.Kind
		leastDBHz, shortestS, rangeS float64
	}{{sim.Voice, 42, 0.6, 2}, {sim.ACARS, 50, 0.1, 0.8}, {sim.VDL2, 55, 0.02, 0.2}, {sim.ELT, 42, 1, 1.5}, {sim.Carrier, 42, 0.6, 2}} {
		t.Run(string(c.kind), func(t *testing.T) {
			eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
				rng := random(seed)
				scene := sim.Scene{Seed: seed, NoiseDBFS: -36, DurationS: 14}
				for i := range 40 {
					share := rng.Float64()
					s := voice(rng, i%10*6-27, 0.3+3.4*float64(i/10)+rng.Float64()/4, c.shortestS+c.rangeS*share*share, c.leastDBHz+20*rng.Float64()*rng.Float64())
					s.Kind = c.kind
					scene.Signals = append(scene.Signals, s)
				}
				checkKinds(t, scene, options)
			})
		})
	}
}

func TestRealSpeechIsVoice(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, NoiseDBFS: -36, DurationS: 14}
		for i := range 40 {
			s := voice(rng, i%10*6-27, 0.3+3.4*float64(i/10), 0.8+2*rng.Float64(), 42+28*rng.Float64())
			if i == 0 {
				s.StartS, s.CN0DBHz = 0, 46
			}
			s.Audio, s.AudioRateHz = radiotest.SpokenDigits(t, rng.Perm(10)[:3]...), radiotest.SpeechRateHz
			scene.Signals = append(scene.Signals, s)
		}
		checkKinds(t, scene, options)
	})
}

func TestBlockedCalls(t *testing.T) {
	eachScene(t, func(t *testing.T, seed uint64, options detect.Options) {
		rng := random(seed)
		scene := sim.Scene{Seed: seed, DurationS: 5}
		want := map[float64]bool{}
		for i, c := range []struct {
			apartHz, belowDB float64
			blocked          bool
		}{{55, 0, true}, {-55, 18, true}, {200, 10, true}, {-400, 19, true}, {590, 3, true}, {590, 18, true}, {200, 30, false}, {1500, 6, true}} {
			first, second := voice(rng, 6*i-27, 0.5, 4, 62), voice(rng, 6*i-27, 1.5+rng.Float64(), 1.5, 62-c.belowDB)
			second.OffsetHz, first.DriftHzPerS, second.DriftHzPerS = first.OffsetHz+c.apartHz, 0, 0
			scene.Signals, want[first.FrequencyHz] = append(scene.Signals, first, second), c.blocked
		}
		o := play(t, scene, options)
		for _, c := range o.calls {
			if c.Blocked != want[c.Channel.FrequencyHz] {
				t.Errorf("got %+v", c)
			}
		}
		if len(o.calls) != len(want) {
			t.Errorf("%d calls on %d channels", len(o.calls), len(want))
		}
	})
}
