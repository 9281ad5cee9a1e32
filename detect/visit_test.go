package detect_test

import (
	"math"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/radio/sim"
)

// visit listens to a scene for dwellS in every cycleS.
func visit(t *testing.T, scene sim.Scene, dwellS, cycleS float64) *outcome {
	whole, info := record(t, scene)
	o := newOutcome(t, info, detect.Options{})
	for atS := 0.0; atS+dwellS < scene.DurationS; atS += cycleS {
		first := int(atS * info.RateHz)
		block := iq.Block{First: int64(first), Data: whole.Data[2*first:][:2*int(dwellS*info.RateHz)]}
		if err := o.sensor.Process(block); err != nil {
			t.Fatal(err)
		}
		o.sensor.Leave()
	}
	o.sensor.Collect(o.ledger)
	o.sensor.Interrupt()
	return o
}

func TestCallsAcrossVisits(t *testing.T) {
	rng := random(1)
	scene := sim.Scene{Seed: 1, DurationS: 30, Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: channelHz(20), CN0DBHz: 48}}}}
	scene.Signals = []sim.Signal{
		voice(rng, -9, 0, 0, 46), voice(rng, 5, 3, 6, 45), voice(rng, 5, 13, 2, 45), voice(rng, 12, 0, 1, 47),
		{Kind: sim.VDL2, FrequencyHz: channelHz(9), StartS: 20.04, DurationS: 0.05, CN0DBHz: 62},
	}
	o := visit(t, scene, 0.17, 2)
	want := map[[2]float64]bool{{channelHz(-9), 0}: true, {channelHz(5), 4}: true, {channelHz(5), 14}: true, {channelHz(9), 20}: false, {channelHz(12), 0}: true}
	for _, c := range o.calls {
		if partial, ok := want[[2]float64{c.Channel.FrequencyHz, math.Round(c.StartS)}]; !ok || partial != c.Partial {
			t.Errorf("got %s, partial %v", brief(c), c.Partial)
		}
	}
	if len(o.calls) != len(want) {
		t.Errorf("got %d calls, want %d", len(o.calls), len(want))
	}
	if tally := o.tally(channelHz(5)); tally.State != event.Unknown || math.Abs(tally.BusyS/tally.ObservedS-4.0/15) > 0.01 {
		t.Errorf("a channel that was busy on 4 of 15 visits reads %+v", tally)
	}
}
