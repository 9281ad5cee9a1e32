package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"sensed/detect/classify"
	"sensed/internal/lab/train"
	"sensed/model"
)

// trainDetector fits the networks of each wanted model, and saves them.
func (c *trainCmd) trainDetector(ctx context.Context) error {
	data, err := c.gather(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s: %d examples to train on, %d held out\n", data.Origin, len(data.Training), len(data.HeldOut))
	noise, err := trainingStage("calibrating on noise", func(progress train.Progress) (*train.Noise, error) {
		return train.GatherNoise(ctx, c.Seed, c.Scenes, progress)
	})
	if err != nil {
		return err
	}
	var cases *train.VerdictData
	if c.Sites > 0 && len(c.Recordings) == 0 {
		if cases, err = trainingStage("simulating sites", func(progress train.Progress) (*train.VerdictData, error) {
			return train.GatherVerdicts(ctx, c.Seed, c.Sites, progress)
		}); err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "%s: %d cases to train on, %d held out\n", cases.Origin, len(cases.Training), len(cases.HeldOut))
	}
	models := c.models()
	files := make([]*model.File, len(models))
	group, ctx := errgroup.WithContext(ctx)
	for i, m := range models {
		group.Go(func() (err error) {
			if files[i], err = c.fitNoise(ctx, m, data, noise); err != nil || cases == nil {
				return err
			}
			return c.fitVerdict(ctx, m, cases, files[i])
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, file := range files {
		if err := file.Save(models[i].path); err != nil {
			return err
		}
		fmt.Printf("%s: trained by %s; held-out loss %.4f, against 0.6931 for cfar alone; calibration %.2f nats\n",
			models[i].path, file.Provenance.Optimiser, file.Provenance.HeldOutLoss, file.Calibration)
	}
	return nil
}

// fitNoise returns a model with the network that tells signals from noise.
func (c *trainCmd) fitNoise(ctx context.Context, m wantedModel, data *train.Dataset, noise *train.Noise) (*model.File, error) {
	var best *train.Fitted
	for _, name := range m.optimisers {
		fitted, err := trainingStage("fitting by "+name, func(progress train.Progress) (*train.Fitted, error) {
			return train.Fit(ctx, data, name, c.options(m.seed, progress))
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
	return &model.File{
		FormatVersion: model.FormatVersion, Name: strings.TrimSuffix(filepath.Base(m.path), filepath.Ext(m.path)),
		Features: classify.NoiseFeatures(), Network: best.Network,
		Calibration: noise.Calibration(&best.Network), Provenance: best.Provenance,
	}, nil
}

// fitVerdict adds the network that says what a signal is, by the optimiser that fitted the other best.
func (c *trainCmd) fitVerdict(ctx context.Context, m wantedModel, cases *train.VerdictData, file *model.File) error {
	// Backpropagation sees only a minibatch in each step, and needs a few passes over millions of cases.
	const stepsPerEvaluation = 5
	name := file.Provenance.Optimiser
	fitted, err := trainingStage("fitting the verdict by "+name, func(progress train.Progress) (*train.FittedVerdict, error) {
		return train.FitVerdict(ctx, cases, name, stepsPerEvaluation*c.Evaluations, c.options(m.seed, progress))
	})
	if err != nil {
		return err
	}
	p := &fitted.Provenance
	fmt.Fprintf(os.Stderr, "%s: the verdict's held-out loss is %.4f, and was %.4f before the swarm\n", name, p.HeldOutLoss, p.HeldOutLossBeforeSwarm)
	file.Verdict, file.VerdictProvenance = &fitted.Classifier, p
	return nil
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
