package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sensed/internal/lab/netsim"
	"sensed/internal/lab/train"
	"sensed/model"
)

// trainClustering tunes the ANFIS that picks cluster heads.
func (c *trainCmd) trainClustering(ctx context.Context) error {
	if len(c.Recordings) > 0 || !slices.Equal(c.Optimiser, []string{"asa"}) {
		return errors.New("--clustering trains by PSWO on simulated networks: leave out recordings and --optimiser")
	}
	file, err := trainingStage("fitting by pswo", func(progress train.Progress) (*model.ANFISFile, error) {
		return netsim.Train(ctx, c.options(c.Seed, progress))
	})
	if err != nil {
		return err
	}
	if err := file.Save(c.Out); err != nil {
		return err
	}
	fmt.Printf("%s: trained by %s on %d heads; RMSE %.4f, and %.4f held out\n", c.Out, file.Optimiser, file.Examples, file.RMSE, file.HeldOutRMSE)
	return nil
}
