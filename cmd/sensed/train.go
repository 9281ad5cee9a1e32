package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"sensed/detect"
	"sensed/internal/train"
	"sensed/model"
	"sensed/model/optimise"
)

func init() {
	commands = append(commands,
		kong.DynamicCommand("train", "Train a detector's network on simulated scenes or annotated recordings.", "", &trainCmd{}),
		kong.Vars{"optimisers": strings.Join(optimise.Names(), ", ")})
}

const (
	mostTrainingScenes      = 10_000
	mostTrainingEvaluations = 100_000_000
)

type trainCmd struct {
	Recordings  []string `arg:"" optional:"" name:"recording" help:"SigMF recordings with every transmission annotated (default: simulated scenes)."`
	Out         string   `short:"o" placeholder:"FILE" default:"model.json" help:"The model file to write, for --model (default: ${default})."`
	Optimiser   []string `aliases:"optimizer" placeholder:"NAME" default:"asa" help:"One of ${optimisers} (default: ${default}). Of several, the best on held-out data is kept."`
	Seed        uint64   `placeholder:"N" default:"1000000" help:"The same seed gives the same model (default: ${default})."`
	Evaluations int      `placeholder:"N" default:"30000" help:"Evaluations of the loss for each optimiser (default: ${default})."`
	Scenes      int      `placeholder:"N" default:"56" help:"Simulated scenes to train on, and as many of noise to calibrate on (default: ${default})."`
	Fusion      bool     `help:"Train a network that fuses stations instead, on drawn statistics. make models builds it in."`
	Clustering  bool     `help:"Tune the ANFIS that picks cluster heads instead, on simulated networks. make models builds it in."`
}

func (c *trainCmd) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	run := c.trainDetector
	if c.Fusion {
		run = c.trainFusion
	} else if c.Clustering {
		run = c.trainClustering
	}
	err := run(ctx)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted, so %s was not written", c.Out)
	}
	return err
}

// trainDetector fits a detector's network, and saves it.
func (c *trainCmd) trainDetector(ctx context.Context) error {
	file, err := c.train(ctx)
	if err != nil {
		return err
	}
	if err := file.Save(c.Out); err != nil {
		return err
	}
	fmt.Printf("%s: trained by %s; held-out loss %.4f, against 0.6931 for cfar alone; calibration %.2f nats\n",
		c.Out, file.Provenance.Optimiser, file.Provenance.HeldOutLoss, file.Calibration)
	return nil
}

// check refuses what it can before minutes are spent.
func (c *trainCmd) check() error {
	if len(c.Optimiser) == 0 {
		c.Optimiser = []string{""}
	}
	for i, name := range c.Optimiser {
		c.Optimiser[i] = strings.ToLower(strings.TrimSpace(name))
		if _, err := optimise.New(c.Optimiser[i]); err != nil {
			return fmt.Errorf("--optimiser: %w", err)
		}
	}
	if c.Evaluations < 1 || c.Evaluations > mostTrainingEvaluations {
		return fmt.Errorf("--evaluations: %d is out of range: give from 1 to %d", c.Evaluations, mostTrainingEvaluations)
	}
	if c.Scenes < 1 || c.Scenes > mostTrainingScenes {
		return fmt.Errorf("--scenes: %d is out of range: give from 1 to %d", c.Scenes, mostTrainingScenes)
	}
	if stat, err := os.Stat(c.Out); c.Out == "" || err == nil && !stat.Mode().IsRegular() {
		return fmt.Errorf("--out: %q is not a file: give a name such as model.json", c.Out)
	}
	if strings.HasPrefix(strings.ToLower(filepath.Ext(c.Out)), ".sigmf") {
		return fmt.Errorf("--out: %s is the name of a recording: give a name such as model.json", c.Out)
	}
	if err := checkWritable(filepath.Dir(c.Out)); err != nil {
		return fmt.Errorf("--out: %s: %w: choose a file in a folder that you can write to", c.Out, errors.Unwrap(err))
	}
	return nil
}

func (c *trainCmd) train(ctx context.Context) (*model.File, error) {
	data, err := c.gather(ctx)
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(os.Stderr, "%s: %d examples to train on, %d held out\n", data.Origin, len(data.Training), len(data.HeldOut))

	var best *train.Fitted
	for _, name := range c.Optimiser {
		fitted, err := trainingStage("fitting by "+name, func(progress train.Progress) (*train.Fitted, error) {
			return train.Fit(ctx, data, name, c.options(progress))
		})
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(os.Stderr, "%s: loss %.4f after %d evaluations; held out, loss %.4f and AUC %.3f\n",
			name, fitted.Provenance.Loss, c.Evaluations, fitted.HeldOutLoss, fitted.HeldOutAUC)
		if best == nil || fitted.HeldOutLoss < best.HeldOutLoss {
			best = fitted
		}
	}

	noise, err := trainingStage("calibrating on noise", func(progress train.Progress) (*train.Noise, error) {
		return train.GatherNoise(ctx, c.Seed, c.Scenes, progress)
	})
	if err != nil {
		return nil, err
	}
	return &model.File{
		FormatVersion: model.FormatVersion, Name: strings.TrimSuffix(filepath.Base(c.Out), filepath.Ext(c.Out)),
		Features: detect.FeatureNames(), Network: best.Network,
		Calibration: noise.Calibration(&best.Network), Provenance: best.Provenance,
	}, nil
}

func (c *trainCmd) gather(ctx context.Context) (*train.Dataset, error) {
	simulate := func(progress train.Progress) (*train.Dataset, error) {
		return train.Gather(ctx, c.Seed, c.Scenes, progress)
	}
	if len(c.Recordings) == 0 {
		return trainingStage("simulating scenes", simulate)
	}
	data, err := trainingStage("reading recordings", func(progress train.Progress) (*train.Dataset, error) {
		return train.GatherRecordings(ctx, c.Recordings, progress)
	})
	if err != nil || !data.Thin() {
		return data, err
	}
	fmt.Fprintln(os.Stderr, "the recordings hold few calls near the limit of detection, so simulated scenes are added")
	more, err := trainingStage("simulating scenes", simulate)
	if err != nil {
		return nil, err
	}
	data.Add(more)
	return data, nil
}

// trainingStage runs work under a bar if standard error is a terminal, and otherwise logs each quarter of it.
func trainingStage[T any](name string, work func(train.Progress) (T, error)) (T, error) {
	bar := newBar(name, 100)
	if bar == nil {
		const step = 25
		logged := 0
		return work(func(done, total int) {
			if percent := int(100 * int64(done) / int64(total)); percent/step > logged && done < total {
				logged = percent / step
				fmt.Fprintf(os.Stderr, "%s: %d%%\n", name, percent)
			}
		})
	}
	defer func() { _ = bar.Finish() }()
	return work(func(done, total int) { _ = bar.Set64(100 * int64(done) / int64(total)) })
}

func (c *trainCmd) options(progress train.Progress) optimise.Options {
	return optimise.Options{
		Seed: c.Seed, Evaluations: c.Evaluations,
		Progress: func(p optimise.Point) { progress(p.Evaluations, c.Evaluations) },
	}
}
