package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"sensed/internal/lab/train"
	"sensed/model"
)

// trainOnRecordings corrects the shipped networks by annotated recordings, and says what that changed.
func (c *trainCmd) trainOnRecordings(ctx context.Context) error {
	study, notes, err := train.NewStudy(distinctRecordings(c.Recordings), c.Seed)
	if err != nil {
		return err
	}
	printNotes(notes)
	if notes, err = trainingStage("reading recordings", func(progress train.Progress) ([]string, error) { return study.Survey(ctx, progress) }); err != nil {
		return err
	}
	files, fitted, err := c.firstNetworks(ctx, study)
	if err != nil {
		return err
	}
	printNotes(notes)
	if c.sites() > 0 && study.CanTune() {
		if err := c.tuneVerdict(ctx, study, files); err != nil {
			return err
		}
	}
	// A third as many sites as were trained on hold about 700 calls by default, which is enough to show a loss of 1%.
	sites := 0
	if fitted || files[0].Verdict != nil {
		sites = max(c.sites()/3, 1)
	}
	for i, m := range c.models() {
		file := files[i]
		if file.Site, err = trainingStage("comparing with the shipped model", func(progress train.Progress) (*model.Site, error) {
			return study.Compare(ctx, file, sites, progress)
		}); err != nil {
			return err
		}
		if err := file.Save(m.path); err != nil {
			return err
		}
		if fitted {
			printFit(m, file)
		}
		printComparison(m.path, file.Site)
	}
	return nil
}

func printNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(os.Stderr, "sensed:", note)
	}
}

// firstNetworks returns a file for each wanted model, and whether their first networks are new. The shipped one is kept
// where a new one could only be fitted to simulated scenes as it was, unless the flags ask for a fit.
func (c *trainCmd) firstNetworks(ctx context.Context, study *train.Study) (files []*model.File, fitted bool, err error) {
	data, err := trainingStage("looking for faint calls", func(progress train.Progress) (*train.Dataset, error) {
		return study.Examples(ctx, progress)
	})
	if err != nil {
		return nil, false, err
	}
	asked := c.Scenes != nil || len(c.Also) > 0 || !slices.Equal(c.Optimiser, []string{study.Shipped.Provenance.Optimiser})
	if thin := data.Thin(); thin && !asked {
		fmt.Fprintln(os.Stderr, "the recordings hold few calls near the limit of detection, so the sensitivity stays as shipped")
		file := *study.Shipped
		file.Name, file.Verdict, file.VerdictProvenance = c.models()[0].name(), nil, nil
		return []*model.File{&file}, false, nil
	} else if thin {
		fmt.Fprintln(os.Stderr, "the recordings hold few calls near the limit of detection, so simulated scenes are added")
		more, err := c.simulateScenes(ctx)
		if err != nil {
			return nil, false, err
		}
		data.Add(more)
	}
	files, err = c.fitModels(ctx, data, false)
	return files, true, err
}

// tuneVerdict gives every file the same verdict and veto, since no swarm takes part in tuning them.
func (c *trainCmd) tuneVerdict(ctx context.Context, study *train.Study, files []*model.File) error {
	// This makes the default 2,000 steps.
	const evaluationsPerStep = 15
	cases, err := c.simulateSites(ctx)
	if err != nil {
		return err
	}
	tuned, err := trainingStage("tuning the verdict", func(progress train.Progress) (*model.File, error) {
		return study.Tune(ctx, cases, max(c.Evaluations/evaluationsPerStep, 1), progress)
	})
	if err != nil {
		return err
	}
	for _, file := range files {
		file.Verdict, file.VerdictProvenance, file.Veto = tuned.Verdict, tuned.VerdictProvenance, tuned.Veto
	}
	return nil
}

func printComparison(path string, site *model.Site) {
	fmt.Printf("%s: the shipped model's mistakes, and then this one's\n", path)
	for _, part := range site.Parts() {
		if b, a := part.Before, part.After; part.Seconds > 0 {
			fmt.Printf("  %s (%.0f s, %d calls): phantoms %d -> %d, missed calls %d -> %d (%d newly), wrong kinds %d -> %d\n",
				part.Name, part.Seconds, part.Calls, b.Phantoms, a.Phantoms, b.Missed, a.Missed, part.Lost, b.WrongKinds, a.WrongKinds)
		}
	}
	for _, finding := range train.Findings(site) {
		fmt.Printf("%s: %s\n", path, finding)
	}
}
