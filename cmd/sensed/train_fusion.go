package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"sensed/fusion"
	"sensed/internal/lab/train"
	"sensed/model"
	"sensed/model/optimise"
)

// trainFusion trains a network that weighs several stations' hints.
func (c *trainCmd) trainFusion(ctx context.Context) error {
	if len(c.Recordings) > 0 || c.Clustering {
		return errors.New("--fusion trains on drawn statistics: leave out recordings and --clustering")
	}
	var best *model.File
	for _, name := range c.Optimiser {
		optimiser, err := optimise.New(name)
		if err != nil {
			return err
		}
		file, err := trainingStage("fitting by "+name, func(progress train.Progress) (*model.File, error) {
			return fusion.TrainNetwork(ctx, optimiser, c.options(c.Seed, progress))
		})
		if errors.Is(err, context.Canceled) {
			return err
		} else if err != nil {
			return fmt.Errorf("--optimiser: %w, which --fusion does not give: choose a swarm, such as asa", err)
		}
		if best == nil || file.Provenance.HeldOutLoss < best.Provenance.HeldOutLoss {
			best = file
		}
	}
	best.Name = strings.TrimSuffix(filepath.Base(c.Out), filepath.Ext(c.Out))
	if err := best.Save(c.Out); err != nil {
		return err
	}
	fmt.Printf("%s: trained by %s; held-out loss %.4f, against 0.6931 for soft alone; calibration %.2f nats\n",
		c.Out, best.Provenance.Optimiser, best.Provenance.HeldOutLoss, best.Calibration)
	return nil
}
