package detect_test

import (
	"context"
	"fmt"
	"log"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// The default detector finds one simulated call in 1.5 s of samples.
func Example() {
	source, err := sim.New(sim.Scene{Seed: 1, CenterHz: 127e6, RateHz: 240e3, DurationS: 1.5, Signals: []sim.Signal{
		{Kind: sim.Voice, FrequencyHz: 127.025e6, StartS: 0.3, DurationS: 0.8, CN0DBHz: 55},
	}})
	if err != nil {
		log.Fatal(err)
	}
	plan, err := band.NewPlan(126.88e6, 127.12e6, 0, nil)
	if err != nil {
		log.Fatal(err)
	}
	config := detect.Config{CenterHz: 127e6, RateHz: 240e3, Format: source.Info().Format, Plan: plan}
	sensor, err := detect.New(config, event.ObserverFunc(func(e event.Event) {
		if c, ok := e.(event.Call); ok && c.Completes() {
			fmt.Printf("%s on %s from %.1f s for %.1f s, at %.0f dB-Hz\n", c.Kind, c.Name, c.StartS, c.DurationS, c.CN0DBHz)
		}
	}))
	if err != nil {
		log.Fatal(err)
	}
	for buf := make([]byte, 1<<16); ; {
		block, err := source.Read(context.Background(), buf)
		if err != nil {
			break // The scene has ended.
		}
		if err := sensor.Process(block); err != nil {
			log.Fatal(err)
		}
	}
	// Output: voice on 127.025 from 0.3 s for 0.8 s, at 55 dB-Hz
}
