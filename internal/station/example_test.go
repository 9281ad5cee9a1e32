package station_test

import (
	"context"
	"fmt"
	"log"

	"sensed/detect/event"
	"sensed/internal/station"
	"sensed/radio/sim"
)

// The scene has one call of 2 s, at a C/N0 of 55 dB-Hz.
func ExampleReplay() {
	source, err := sim.New(sim.Scene{
		Seed: 1, CenterHz: 127e6, RateHz: 250e3, DurationS: 4,
		Signals: []sim.Signal{{FrequencyHz: 127.05e6, StartS: 1, DurationS: 2, CN0DBHz: 55}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer source.Close()
	err = station.Replay(context.Background(), source, station.Options{}, func(t event.Transmission) error {
		fmt.Printf("%s on %s from %.1f s for %.1f s\n", t.Kind, t.Name, t.StartS, t.DurationS)
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: voice on 127.050 from 1.0 s for 2.0 s
}
