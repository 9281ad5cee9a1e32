package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/cli/rows"
	"sensed/radio/sim"
)

// descent follows an airborne sensor down through a ground transmitter's radio horizon.
func descent(ctx context.Context, c Config) (Result, error) {
	const topM, sinkMPerS, bandM = 3000.0, 15.0, 500.0
	tower := fusion.Transmitter{FrequencyHz: 127.025e6, Position: fusion.Position{LatitudeDeg: 50, AltitudeM: 30}}
	at := func(timeS float64) *fusion.Position {
		return &fusion.Position{LatitudeDeg: 51.5, AltitudeM: max(0, topM-sinkMPerS*timeS)}
	}
	// In sight, calls arrive at about 60 dB-Hz. Beyond the horizon, diffraction takes 1 dB in each kilometre.
	scene, rng := sim.Scene{Name: "descent", Seed: c.Seed % seedLimit, CenterHz: 127.004e6, RateHz: 150e3, DurationS: topM / sinkMPerS}, c.stream(0)
	for startS := leadS; startS < scene.DurationS-roundS; startS += roundS {
		p := *at(startS)
		lossDB := max(0, tower.DistanceM(p)-tower.HorizonM(p))/1e3 + 3*rng.NormFloat64()
		scene.Signals = append(scene.Signals, sim.Signal{FrequencyHz: tower.FrequencyHz, StartS: startS, DurationS: callS, Depth: 0.8, CN0DBHz: max(1, min(60-lossDB, 65))})
	}
	reports, err := reportsOf(ctx, scene, "aircraft")
	if err != nil {
		return Result{}, err
	}
	plan, err := planOf(scene)
	if err != nil {
		return Result{}, err
	}
	table := &Table{Name: "descent", Title: "States of a ground transmitter's channel, at an aircraft descending 167 km away", Columns: []rows.Column{
		{Name: "position_used"}, {Name: "altitude_m"}, {Name: "hypothesis"}, {Name: "idle_s", Decimals: 2}, {Name: "busy_s", Decimals: 2}, {Name: "unknown_s", Decimals: 2},
	}}
	for _, known := range [][]fusion.Transmitter{nil, {tower}} {
		combiner, err := fusion.NewCombiner(fusion.Config{Plan: plan, Transmitters: known})
		if err != nil {
			return Result{}, err
		}
		var seconds [int(topM / bandM)][fusion.B3 + 1][event.Busy + 1]float64
		for _, r := range reports {
			timeS := r.ToS - epochS
			r.Position = at(timeS)
			combiner.Add(r)
			_, ledger := combiner.Advance(r.ToS)
			// Within a second of a call's edges, the state is still catching up.
			if intoS := math.Mod(timeS, roundS); math.Mod(intoS, callS) >= 1 && timeS > leadS && timeS < scene.DurationS-roundS {
				h := tower.Hypothesis(*r.Position, intoS < callS)
				seconds[int(r.Position.AltitudeM/bandM)][h][ledger[plan.Nearest(tower.FrequencyHz)].State] += r.ToS - r.FromS
			}
		}
		for b, cases := range slices.Backward(seconds[:]) {
			for h, s := range cases {
				if s[event.Idle]+s[event.Busy]+s[event.Unknown] > 0 {
					table.add(known != nil, fmt.Sprintf("%d to %d", b*int(bandM), (b+1)*int(bandM)), fusion.Hypothesis(h), s[event.Idle], s[event.Busy], s[event.Unknown])
				}
			}
		}
	}
	c.advance(1)
	return Result{Tables: []*Table{table}}, nil
}
