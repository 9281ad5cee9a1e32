package main

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"

	"sensed/detect/classify"
	"sensed/internal/lab/train"
	"sensed/model"
)

// trainDetector fits the networks of each wanted model on simulated data, and saves them.
func (c *trainCmd) trainDetector(ctx context.Context) error {
	data, err := c.simulateScenes(ctx)
	if err != nil {
		return err
	}
	files, err := c.fitModels(ctx, data, c.sites() > 0)
	if err != nil {
		return err
	}
	for i, m := range c.models() {
		if err := files[i].Save(m.path); err != nil {
			return err
		}
		printFit(m, files[i])
	}
	return nil
}

func printFit(m wantedModel, file *model.File) {
	fmt.Printf("%s: trained by %s; held-out loss %.4f, against 0.6931 for cfar alone; calibration %.2f nats\n",
		m.path, file.Provenance.Optimiser, file.Provenance.HeldOutLoss, file.Calibration)
}

// fitModels returns a file for each wanted model, with networks that depend on no earlier weights.
func (c *trainCmd) fitModels(ctx context.Context, data *train.Dataset, withVerdict bool) ([]*model.File, error) {
	fmt.Fprintf(os.Stderr, "%s: %d examples to train on, %d held out\n", data.Origin, len(data.Training), len(data.HeldOut))
	noise, err := trainingStage("calibrating on noise", func(progress train.Progress) (*train.Noise, error) {
		return train.GatherNoise(ctx, c.Seed, c.scenes(), progress)
	})
	if err != nil {
		return nil, err
	}
	var cases *train.VerdictData
	if withVerdict {
		if cases, err = c.simulateSites(ctx); err != nil {
			return nil, err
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
	return files, group.Wait()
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
		FormatVersion: model.FormatVersion, Name: m.name(),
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

func (c *trainCmd) simulateScenes(ctx context.Context) (*train.Dataset, error) {
	return trainingStage("simulating scenes", func(progress train.Progress) (*train.Dataset, error) {
		return train.Gather(ctx, c.Seed, c.scenes(), progress)
	})
}

func (c *trainCmd) simulateSites(ctx context.Context) (*train.VerdictData, error) {
	return trainingStage("simulating sites", func(progress train.Progress) (*train.VerdictData, error) {
		return train.GatherVerdicts(ctx, c.Seed, c.sites(), progress)
	})
}
