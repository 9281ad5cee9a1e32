package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sensed/internal/cli/config"
	"sensed/internal/station/state"
	"sensed/internal/store/clip"
	"sensed/internal/store/evidence"
	"sensed/internal/store/history"
	"sensed/internal/store/spectrogram"
)

type evidenceCmd struct {
	Period periodFlags `embed:""`
	Out    string      `type:"path" placeholder:"FILE" help:"The .zip file to write."`
	Force  bool        `help:"Replace a file of the same name."`
}

func (c *evidenceCmd) Run(ctx context.Context) error {
	now := time.Now()
	f, err := c.Period.filter(now)
	switch {
	case err != nil:
		return err
	case f.FrequencyHz == 0:
		return errors.New("say which channel the evidence is about: give --channel, such as --channel 118.700")
	case c.Out == "":
		return errors.New("say where the evidence goes: give --out X.zip")
	case !strings.EqualFold(filepath.Ext(c.Out), ".zip"):
		return config.Bad("out", fmt.Errorf("%s is not a name for a zip: end it in .zip", c.Out))
	}
	if err := refuseToReplace(c.Out, c.Force); err != nil {
		return err
	}
	q := evidence.Request{FrequencyHz: f.FrequencyHz, Since: f.Since, Until: f.Until, Version: version, Now: now}
	err = c.Period.readHistory(ctx, func(r *history.Reader) error { return c.write(ctx, r, q) })
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("interrupted, so %s was not written", c.Out)
	}
	return err
}

func (c *evidenceCmd) write(ctx context.Context, r *history.Reader, q evidence.Request) error {
	file, err := createOutput("out", c.Out)
	if err != nil {
		return err
	}
	defer file.Cleanup()
	dir := state.Dir(c.Period.DataDir)
	clips, err := clip.ReadStore(filepath.Join(dir, "clips"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the clips cannot be listed: %w: check that this user may read them", err)
	}
	bundle, err := evidence.Prepare(ctx, evidence.Sources{History: r, Spectrogram: spectrogram.NewReader(dir, r.Simulated()), Clips: clips}, q)
	if err != nil {
		return err
	}
	sum := sha256.New()
	if err := bundle.Write(ctx, io.MultiWriter(file, sum)); err != nil {
		return err
	}
	if err := file.finish(); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%s: %v; SHA-256 %x\n", c.Out, bundle, sum.Sum(nil))
	return nil
}
