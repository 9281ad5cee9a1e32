package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"sensed/dsp"
	"sensed/radio/band"
	"sensed/radio/iqfile"
	"sensed/radio/sim"
)

// endlessSceneS is the length at which an endless scene is recorded.
const endlessSceneS = 30

type simulateCmd struct {
	Scene    string      `arg:"" predictor:"scene" help:"A TOML scene file, or one of ${scenes}."`
	Out      string      `arg:"" help:"The recording: NAME for a .sigmf-meta and .sigmf-data pair, or NAME.sigmf for an archive."`
	Seed     *uint64     `placeholder:"N" help:"Seed of the noise and the traffic (default: the scene's)."`
	Duration *lengthFlag `placeholder:"SECONDS" help:"Length, like 90 or 5m (default: the scene's, or 30 s if it is endless)."`
	Center   band.Hz     `placeholder:"F" help:"Centre frequency (default: the scene's). Signals keep their frequencies."`
	Rate     band.Hz     `placeholder:"R" help:"Sample rate (default: the scene's)."`
	Force    bool        `help:"Replace a recording of the same name even if it was received, or its metadata has been changed."`
}

func (c *simulateCmd) Run(ctx context.Context) error {
	scene, err := sim.Load(c.Scene)
	if err != nil {
		return err
	}
	if c.Seed != nil {
		scene.Seed = *c.Seed
	}
	scene.DurationS = cmp.Or(scene.DurationS, endlessSceneS)
	if c.Duration != nil {
		scene.DurationS = float64(*c.Duration)
	}
	scene.CenterHz, scene.RateHz = cmp.Or(float64(c.Center), scene.CenterHz), cmp.Or(float64(c.Rate), scene.RateHz)
	if !c.Force && !iqfile.Replaceable(c.Out) {
		return fmt.Errorf("%s: is there already, and is not just as simulate left it: choose another name, or add --force to replace it", c.Out)
	}
	source, err := sim.New(scene)
	if err != nil {
		return err
	}
	defer source.Close()
	writer, err := iqfile.Create(c.Out, source.Info(), fmt.Sprintf("Simulated, not received: scene %s, seed %d", scene.Name, scene.Seed))
	if err != nil {
		return err
	}
	defer writer.Abort()
	for buf := make([]byte, 1<<20); ; {
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("%s was not written: %w", c.Out, err)
		}
		if err := writer.Write(block); err != nil {
			return err
		}
	}
	truth := source.Truth()
	plan, err := band.NewPlan(scene.CenterHz-scene.RateHz/2, scene.CenterHz+scene.RateHz/2, 0, nil)
	if err != nil {
		return err
	}
	for _, signal := range truth {
		writer.Annotate(truthAnnotation(source, plan, signal))
	}
	if err := writer.Close(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s: %g s simulated at %v, %v samples a second; transmissions in the span: %d\n",
		c.Out, scene.DurationS, band.Hz(scene.CenterHz), band.Hz(scene.RateHz), len(truth))
	return nil
}

func truthAnnotation(source *sim.Source, plan *band.Plan, s sim.Signal) iqfile.Annotation {
	widthHz := band.NarrowHz
	if s.Kind == sim.VDL2 || len(s.CarriersHz) > 0 {
		widthHz = band.WideHz
	}
	middleHz, info := s.FrequencyHz+s.OffsetHz, source.Info()
	lowHz, highHz := middleHz-widthHz/2, middleHz+widthHz/2
	if s.Kind == sim.Digital {
		// It may well be wider than the span.
		lowHz, highHz = max(middleHz-s.WidthHz/2, info.CenterHz-info.RateHz/2), min(middleHz+s.WidthHz/2, info.CenterHz+info.RateHz/2)
		s.CN0DBHz += dsp.DB((highHz - lowHz) / s.WidthHz)
	}
	first := source.Position(s.StartS)
	return iqfile.Annotation{
		First: first, Samples: source.Position(s.StartS+s.DurationS) - first,
		LowHz: math.Round(lowHz), HighHz: math.Round(highHz),
		Label: s.Kind.String(), Comment: "simulated",
		Extra: map[string]any{
			"channel": plan.Channels[plan.Nearest(s.FrequencyHz)].Name, "frequency_hz": s.FrequencyHz,
			"cn0_dbhz": math.Round(s.CN0DBHz*100) / 100, "offset_hz": s.OffsetHz,
		},
	}
}
