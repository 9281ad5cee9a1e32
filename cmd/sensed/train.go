package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sensed/internal/lab/train"
	"sensed/model/optimise"
)

const (
	mostTrainingScenes      = 10_000
	mostTrainingEvaluations = 100_000_000
	// Tuning the shipped verdict needs far fewer sites than training one from nothing.
	defaultScenes, defaultSites, defaultTuningSites = 56, 1600, 48
)

type trainCmd struct {
	Recordings  []string          `arg:"" optional:"" name:"recording" help:"SigMF recordings with every call annotated, as by analyze --annotate and your corrections (default: simulated scenes)."`
	Out         string            `short:"o" placeholder:"FILE" default:"model.json" help:"The model file to write, for --model (default: ${default})."`
	Optimiser   []string          `aliases:"optimizer" placeholder:"NAME" default:"asa" help:"One of ${optimisers} (default: ${default}). Of several, the best on held-out data is kept."`
	Also        map[string]string `placeholder:"FILE=NAME,..." mapsep:"none" help:"Fit another model, by other optimisers, on the same simulation. May be repeated."`
	Seed        uint64            `placeholder:"N" default:"1000000" help:"The same seed gives the same model (default: ${default})."`
	Evaluations int               `placeholder:"N" default:"30000" help:"Evaluations of the loss for each optimiser (default: ${default})."`
	Scenes      *int              `placeholder:"N" help:"Simulated scenes to train on, and as many of noise to calibrate on (default: 56)."`
	Sites       *int              `placeholder:"N" help:"Simulated sites to train the verdict on (default: 1600, or 48 beside recordings). With 0 the shipped verdict is used."`
	Fusion      bool              `help:"Train a network that fuses stations instead, on drawn statistics. make models builds it in."`
	Clustering  bool              `help:"Tune the ANFIS that picks cluster heads instead, on simulated networks. make models builds it in."`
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
	} else if len(c.Recordings) > 0 {
		run = c.trainOnRecordings
	}
	err := run(ctx)
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted, so %s was not written", c.Out)
	}
	return err
}

func (c *trainCmd) scenes() int { return *cmp.Or(c.Scenes, new(defaultScenes)) }

func (c *trainCmd) sites() int {
	if len(c.Recordings) > 0 {
		return *cmp.Or(c.Sites, new(defaultTuningSites))
	}
	return *cmp.Or(c.Sites, new(defaultSites))
}

// check finds bad flags now, before minutes are spent on training.
func (c *trainCmd) check() error {
	if c.Evaluations < 1 || c.Evaluations > mostTrainingEvaluations {
		return fmt.Errorf("--evaluations: %d is out of range: give from 1 to %d", c.Evaluations, mostTrainingEvaluations)
	}
	if scenes := c.scenes(); scenes < 1 || scenes > mostTrainingScenes {
		return fmt.Errorf("--scenes: %d is out of range: give from 1 to %d", scenes, mostTrainingScenes)
	}
	if sites := c.sites(); sites < 0 || sites == 1 || sites > mostTrainingScenes {
		return fmt.Errorf("--sites: %d is out of range: give 0, or from 2 to %d", sites, mostTrainingScenes)
	}
	if len(c.Also) > 0 && (c.Fusion || c.Clustering) {
		return errors.New("--also is only for detectors: leave it out")
	}
	if len(c.Optimiser) == 0 {
		c.Optimiser = []string{""}
	}
	for i, m := range c.models() {
		outFlag, optimiserFlag := "--out", "--optimiser"
		if i > 0 {
			outFlag, optimiserFlag = "--also", "--also"
		}
		for _, name := range m.optimisers {
			if _, err := optimise.New(name); err != nil {
				return fmt.Errorf("%s: %w", optimiserFlag, err)
			}
		}
		if i > 0 && filepath.Clean(m.path) == filepath.Clean(c.Out) {
			return fmt.Errorf("--also: %s is --out too: give each model its own file", m.path)
		}
		if err := checkModelPath(m.path); err != nil {
			return fmt.Errorf("%s: %w", outFlag, err)
		}
	}
	return nil
}

func checkModelPath(path string) error {
	if stat, err := os.Stat(path); path == "" || err == nil && !stat.Mode().IsRegular() {
		return fmt.Errorf("%q is not a file: give a name such as model.json", path)
	}
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".sigmf") {
		return fmt.Errorf("%s is the name of a recording: give a name such as model.json", path)
	}
	if err := checkWritable(filepath.Dir(path)); err != nil {
		return fmt.Errorf("%s: %w: choose a file in a folder that you can write to", path, errors.Unwrap(err))
	}
	return nil
}

// wantedModel is one file to write.
type wantedModel struct {
	path       string
	optimisers []string
	seed       uint64
}

func (m wantedModel) name() string {
	return strings.TrimSuffix(filepath.Base(m.path), filepath.Ext(m.path))
}

// models lists --out and then each --also. It tidies the names of optimisers in place.
func (c *trainCmd) models() []wantedModel {
	list := []wantedModel{{c.Out, c.Optimiser, c.Seed}}
	for i, path := range slices.Sorted(maps.Keys(c.Also)) {
		list = append(list, wantedModel{path, strings.Split(c.Also[path], ","), c.Seed + 1 + uint64(i)})
	}
	for _, m := range list {
		for i, name := range m.optimisers {
			m.optimisers[i] = strings.ToLower(strings.TrimSpace(name))
		}
	}
	return list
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

func (c *trainCmd) options(seed uint64, progress train.Progress) optimise.Options {
	return optimise.Options{
		Seed: seed, Evaluations: c.Evaluations,
		Progress: func(p optimise.Point) { progress(p.Evaluations, c.Evaluations) },
	}
}
