package fusion_test

import (
	"fmt"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio/band"
)

// Three stations listen and two hear one call. It is reported once, at the stronger station's level.
func ExampleCombiner() {
	const epochS, towerHz = 1.7e9, 118.7e6
	plan, err := band.NewPlan(118e6, 120e6, 0, nil)
	if err != nil {
		panic(err)
	}
	combiner, err := fusion.NewCombiner(fusion.Config{Plan: plan, Rule: "k-of-n", K: 2})
	if err != nil {
		panic(err)
	}
	heard := func(cn0DBHz float64) fusion.Call {
		return fusion.Call{Ended: true, Transmission: event.Transmission{
			ID: 1, Channel: band.Channel{FrequencyHz: towerHz}, StartS: epochS + 1, DurationS: 2.5, CN0DBHz: cn0DBHz,
		}}
	}
	report := func(station string, calls ...fusion.Call) {
		watched := []fusion.Span{{LowHz: 118e6, HighHz: 120e6}}
		combiner.Add(fusion.Report{Station: station, FromS: epochS, ToS: epochS + 10, Spans: watched, Calls: calls})
	}
	report("north", heard(52))
	report("south", heard(41))
	report("valley")

	calls, ledger := combiner.Advance(epochS + 10)
	for _, c := range calls {
		if c.Ended {
			fmt.Printf("%s: %.1f s at %.0f dB-Hz, heard by %v\n", c.Channel.Name, c.DurationS, c.CN0DBHz, c.HeardBy())
		}
	}
	tower := ledger[plan.Nearest(towerHz)]
	fmt.Printf("busy for %.1f s of %.1f s\n", tower.BusyS, tower.ObservedS)
	// Output:
	// 118.700: 2.5 s at 52 dB-Hz, heard by [north south]
	// busy for 2.5 s of 10.0 s
}
