package detect_test

import (
	"reflect"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/internal/station/workers"
	"sensed/radio/sim"
)

func TestMoreCoresGiveTheSameBits(t *testing.T) {
	scene := sim.Scene{Seed: 1, RateHz: 2.4e6, DurationS: 2, Signals: scatter(random(1), 6, -100, 100, 2, 45, 60)}
	scene.Receiver.Impulses = sim.Impulses{PerS: 5, LevelDB: 15}
	whole, info := record(t, scene)
	run := func(helpers dsp.Pool) []event.Transmission {
		o := newOutcome(t, info, detect.Options{})
		sensor, err := detect.New(detect.Config{CenterHz: info.CenterHz, RateHz: info.RateHz, Plan: o.plan, Pool: helpers}, o)
		if err == nil {
			err = sensor.Process(whole)
		}
		if err != nil {
			t.Fatal(err)
		}
		sensor.Interrupt()
		return o.calls
	}
	three := workers.New(3)
	defer three.Close()
	if alone, helped := run(nil), run(three); len(alone) != 6 || !reflect.DeepEqual(alone, helped) {
		t.Errorf("alone %+v, helped %+v", alone, helped)
	}
}
