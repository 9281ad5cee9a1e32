package detect_test

import (
	"math"
	"testing"

	"sensed/detect"
	"sensed/radio/sim"
)

func TestACallThatDriftsOutOfTheSpanEnds(t *testing.T) {
	const outsideAirbandHz = 145e6
	o := play(t, sim.Scene{Seed: 1, CenterHz: outsideAirbandHz, RateHz: 96e3, DurationS: 30, Signals: []sim.Signal{
		{FrequencyHz: outsideAirbandHz + 30e3, DriftHzPerS: 900, StartS: 1, DurationS: 29, CN0DBHz: 55},
	}}, detect.Options{})
	if len(o.calls) == 0 || o.calls[0].Cut || o.calls[0].DurationS > 20 {
		t.Errorf("got %+v", o.calls)
	}
}

func TestACallThatClippingDrownsIsNotWaitedForWithoutEnd(t *testing.T) {
	rng := random(1)
	o := play(t, sim.Scene{Seed: 1, RateHz: 300e3, DurationS: 12, Signals: []sim.Signal{voice(rng, -7, 0.5, 2, 42), voice(rng, 9, 2, 10, 92)}}, detect.Options{})
	// Calls are listed as they end, and the one that clips lasts until listening stops.
	if len(o.calls) == 0 || o.calls[0].Channel.FrequencyHz != channelHz(-7) || math.Abs(o.calls[0].StartS-0.5) > 0.1 {
		t.Fatalf("got %+v", o.calls)
	}
	if tally := o.tally(channelHz(-7)); tally.ObservedS > 8 {
		t.Errorf("an overloaded channel was observed for %.1f s of 12", tally.ObservedS)
	}
}

func TestAnEstimatorListensAgainToASpur(t *testing.T) {
	scene := sim.Scene{Seed: 1, RateHz: 300e3, DurationS: 5, Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: channelHz(7), CN0DBHz: 48}}}}
	play(t, scene, detect.Options{Detector: "burg"}).exact(t)
}
