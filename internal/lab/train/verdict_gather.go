package train

import (
	"context"
	"errors"
	"fmt"
	"io"

	"sensed/detect"
	"sensed/detect/classify"
	"sensed/dsp/iq"
	"sensed/radio/sim"
)

// GatherVerdicts simulates so many sites, and labels every case on which the
// pipeline asks for a verdict there. The result depends on seed and sites alone.
func GatherVerdicts(ctx context.Context, seed uint64, sites int, progress Progress) (*VerdictData, error) {
	// Whole sites are held out, since the examples from one signal are much alike.
	const heldOutEvery = 8
	bySite, err := collect(ctx, sites, progress, func(ctx context.Context, i int) ([][]VerdictExample, error) {
		examples, err := gatherSite(ctx, trainingSite(seed, i))
		return [][]VerdictExample{examples}, err
	})
	if err != nil {
		return nil, err
	}
	data := &VerdictData{
		Features: classify.VerdictFeatures(), Classes: classify.Classes(), Calls: int(classify.Calls),
		Origin: fmt.Sprintf("%d simulated sites", sites),
	}
	for i, examples := range bySite {
		if i%heldOutEvery == 1 {
			data.HeldOut = append(data.HeldOut, examples...)
		} else {
			data.Training = append(data.Training, examples...)
		}
	}
	return data, nil
}

// gatherSite plays a site to a parked sensor, and to one that only visits it as a hopping radio does.
func gatherSite(ctx context.Context, scene sim.Scene) ([]VerdictExample, error) {
	// The threshold is loose because a network can pass peaks that noise gives a few hundred times as often as CFAR allows.
	const falseAlarmsPerHour, blockS = 30, 0.02
	source, err := sim.New(scene)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info := source.Info()
	var oracles [2]*oracle
	var sensors [2]*detect.Sensor
	for i := range sensors {
		oracles[i] = newOracle(&scene)
		options := detect.Options{Detector: "cfar", FalseAlarmsPerHour: falseAlarmsPerHour, Judge: oracles[i]}
		if sensors[i], err = newSensor(info, options, i == 1); err != nil {
			return nil, err
		}
	}
	parked, hopping := sensors[0], sensors[1]
	dwell, cycle := 8+int(scene.Seed%6), 30+int(scene.Seed%100)
	for n, buf := 0, make([]byte, int(blockS*info.RateHz)*info.Format.Size()); ; n++ {
		var block iq.Block
		if block, err = source.Read(ctx, buf); errors.Is(err, io.EOF) {
			return append(oracles[0].examples, oracles[1].examples...), nil
		}
		if err == nil {
			err = parked.Process(block)
		}
		if err == nil && n%cycle < dwell {
			err = hopping.Process(block)
		} else {
			hopping.Leave()
		}
		if err != nil {
			return nil, err
		}
	}
}
