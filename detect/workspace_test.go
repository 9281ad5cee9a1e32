package detect_test

import (
	"math"
	"slices"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio/sim"
)

// hop listens to each scene in turn, and stops listening altogether in every fifth round.
func hop(t *testing.T, scenes []sim.Scene, options detect.Options, workspace *detect.Workspace) (outcomes []*outcome) {
	const dwellS = 0.19
	var recordings []iq.Block
	for _, scene := range scenes {
		whole, info := record(t, scene)
		recordings = append(recordings, whole)
		outcomes = append(outcomes, newOutcomeOf(t, info, detect.Config{Options: options, Hopping: true, Workspace: workspace}))
	}
	for turn := 0; float64(turn+1)*dwellS < scenes[0].DurationS; turn++ {
		i, first := turn%len(scenes), int(float64(turn)*dwellS*smallRateHz)
		sensor := outcomes[i].sensor
		if err := sensor.Process(iq.Block{First: int64(first), Data: recordings[i].Data[2*first:][:2*dwellS*smallRateHz]}); err != nil {
			t.Fatal(err)
		}
		if sensor.Leave(); turn/len(scenes)%5 == 4 {
			sensor.Interrupt()
		}
	}
	for _, o := range outcomes {
		o.sensor.Interrupt()
	}
	return outcomes
}

func TestTuningsThatShareMemoryHearOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	for _, detector := range []string{"", "burg"} {
		var scenes []sim.Scene
		for seed := range uint64(3) {
			rng := random(seed)
			scenes = append(scenes, sim.Scene{
				Seed: seed, DurationS: 12, Signals: scatter(rng, 15, -28, 28, 12, 48, 70),
				Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: channelHz(31 + int(seed)), CN0DBHz: 48}}},
			})
		}
		options := detect.Options{Detector: detector}
		apart := hop(t, scenes, options, nil)
		for i, shared := range hop(t, scenes, options, &detect.Workspace{}) {
			same := slices.EqualFunc(shared.calls, apart[i].calls, func(a, b event.Transmission) bool {
				return a.Channel == b.Channel && math.Abs(a.StartS-b.StartS) < 1e-3 && math.Abs(a.DurationS-b.DurationS) < 1e-3
			})
			if !same || len(shared.calls) < 10 {
				t.Errorf("%q, tuning %d: %d calls with shared memory differ from the %d without", detector, i, len(shared.calls), len(apart[i].calls))
			}
		}
	}
}
