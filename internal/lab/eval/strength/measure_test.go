package strength

import (
	"math"
	"testing"

	"sensed/radio/sim"
)

func TestLevelsAreTheSimulators(t *testing.T) {
	scene := sim.Scene{Seed: 11, CenterHz: 127e6, RateHz: 400e3, DurationS: 4, Receiver: sim.Receiver{DroopDB: 6, DCDBFS: -30}}
	var boxes []Box
	cases := []struct {
		name                 string
		signal               sim.Signal
		widthHz, toleranceDB float64
	}{
		// Noise moves a carrier's measured power by √(2/(C/N0·T)): 0.4 dB at 20 dB-Hz. The rest is the error of the noise.
		{"too faint for a detector", sim.Signal{CN0DBHz: 20, DurationS: 2, DriftHzPerS: 8}, 8e3, 1.2},
		{"faint", sim.Signal{CN0DBHz: 28, DurationS: 2}, 8e3, 0.6},
		{"strong", sim.Signal{CN0DBHz: 70, DurationS: 2}, 8e3, 0.3},
		{"in a tight box", sim.Signal{CN0DBHz: 40, DurationS: 2}, 500, 0.4},
		{"drifting fast", sim.Signal{CN0DBHz: 40, DurationS: 2, DriftHzPerS: 100}, 8e3, 0.4},
		{"a beacon", sim.Signal{Kind: sim.ELT, CN0DBHz: 45, DurationS: 2}, 8e3, 0.4},
		{"brief", sim.Signal{Kind: sim.ACARS, CN0DBHz: 50, DurationS: 0.1}, 8e3, 0.8},
		{"without a carrier", sim.Signal{Kind: sim.VDL2, CN0DBHz: 52, DurationS: 0.2}, 25e3, 0.6},
		{"beside a stronger spur", sim.Signal{CN0DBHz: 28, DurationS: 2}, 8e3, 0.6},
		{"nothing", sim.Signal{CN0DBHz: 1, DurationS: 2}, 8e3, 0},
	}
	for i, c := range cases {
		s := c.signal
		s.FrequencyHz, s.StartS = scene.CenterHz+35e3*(float64(i)-4.5), 1
		scene.Signals = append(scene.Signals, s)
		boxes = append(boxes, Box{s.StartS, s.DurationS, s.FrequencyHz - c.widthHz/2, s.FrequencyHz + c.widthHz/2, true})
	}
	scene.Receiver.Spurs = []sim.Spur{{FrequencyHz: scene.Signals[8].FrequencyHz + 1500, CN0DBHz: 45}}
	source, err := sim.New(scene)
	if err != nil {
		t.Fatal(err)
	}
	levels, err := Measure(t.Context(), source, boxes)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range cases {
		if got := levels[i]; got.Known != (c.toleranceDB > 0) || got.Known && math.Abs(got.Value-c.signal.CN0DBHz) > c.toleranceDB {
			t.Errorf("%s: got %+v, want %v dB-Hz", c.name, got, c.signal.CN0DBHz)
		}
	}
}
