package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sensed/internal/cli/config"
	"sensed/internal/daemon"
	"sensed/internal/station"
	"sensed/internal/station/state"
	"sensed/internal/station/workers"
	"sensed/internal/store/report"
	"sensed/internal/store/spectrogram"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

type spectrogramCmd struct {
	File string `arg:"" optional:"" help:"A recording, in place of the spectrogram that is stored in --data-dir."`
	periodFlags
	Range    hzRange     `placeholder:"LOW-HIGH" help:"These frequencies alone, such as 127M-127.5M."`
	Reduce   string      `enum:"mean,peak" default:"mean" help:"Each cell's mean density (the default), or its peak over 20 ms."`
	Out      string      `type:"path" placeholder:"FILE" help:"Draw to a .png file, or write to a .csv file."`
	Format   string      `enum:",png,csv" default:"" placeholder:"FORMAT" help:"csv prints rtl_power's columns (default: by the name of --out)."`
	Interval rowInterval `placeholder:"LENGTH" help:"The least time from one row to the next, such as 10s or 15m (default: the finest that is stored)."`
	recordingFlags

	// notes are printed only if the command succeeds, so that a failure is one line.
	notes []string
}

func (c *spectrogramCmd) Run(ctx context.Context) error {
	q, err := c.query()
	if err != nil {
		return err
	}
	if err := c.checkOutput(); err != nil {
		return err
	}
	var out io.Writer = os.Stdout
	finish := func() error { return nil }
	if c.Out != "" {
		file, err := createOutput("out", c.Out)
		if err != nil {
			return err
		}
		defer file.Cleanup()
		out, finish = file, file.finish
	}
	// A reader such as head must not end the process before it has cleaned up.
	signal.Ignore(syscall.SIGPIPE)
	reader, title, cleanUp, err := c.open(ctx)
	defer cleanUp()
	if err != nil {
		return err
	}
	if c.File != "" && q.Since.IsZero() {
		// A recording is shown from its start, however long it is.
		stored, err := reader.Stored()
		if err != nil {
			return err
		}
		if q.Until.IsZero() || stored.Since.Before(q.Until) {
			q.Since = stored.Since
		}
	}
	var found spectrogram.Found
	if c.Format == "csv" {
		found, err = reader.WriteCSV(ctx, out, q)
	} else {
		found, err = reader.WritePNG(ctx, out, q, title)
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted, so the spectrogram is not whole")
	} else if errors.Is(err, syscall.EPIPE) {
		return nil
	} else if err != nil {
		return err
	}
	if err := c.explain(q, found); err != nil {
		return err
	}
	return finish()
}

func (c *spectrogramCmd) query() (q spectrogram.Query, err error) {
	f, err := c.filter(time.Now())
	q = spectrogram.Query{Since: f.Since, Until: f.Until, Range: band.Range(c.Range), Interval: time.Duration(c.Interval)}
	if c.Reduce == "peak" {
		q.Reduce = spectrogram.Peak
	}
	switch {
	case err != nil:
	case c.File != "" && c.DataDir != "":
		err = config.Bad("data-dir", errors.New("a recording is drawn from its own samples: leave out either this, or the file"))
	case c.File == "" && c.recordingFlags != (recordingFlags{}):
		err = errors.New("--center, --rate and --sample-format describe a recording: name one, or leave them out")
	case f.FrequencyHz != 0 && c.Range.HighHz != 0:
		err = config.Bad("range", errors.New("--channel sets the range: leave out one of the two"))
	case f.FrequencyHz != 0:
		q.Range = spectrogram.Around(f.FrequencyHz)
	}
	return q, err
}

// checkOutput settles the format.
func (c *spectrogramCmd) checkOutput() error {
	named := strings.ToLower(strings.TrimPrefix(filepath.Ext(c.Out), "."))
	switch c.Format = cmp.Or(c.Format, named); {
	case c.Out == "" && c.Format != "csv":
		return errors.New("say where the spectrogram goes: give --out X.png, or --format csv")
	case c.Out == "":
	case named != "png" && named != "csv":
		return config.Bad("out", fmt.Errorf("%s names no format: end it in .png or .csv", c.Out))
	case named != c.Format:
		return config.Bad("out", fmt.Errorf("%s is not a name for %s: end it in .%[2]s", c.Out, c.Format))
	}
	return nil
}

// rowInterval is whole seconds.
type rowInterval time.Duration

func (i *rowInterval) UnmarshalText(text []byte) error {
	interval, err := report.ParseAge(string(text))
	if err != nil {
		// rtl_power takes a bare number as seconds.
		interval, err = report.ParseAge(string(text) + "s")
	}
	if *i = rowInterval(interval); err != nil || interval <= 0 || interval%time.Second != 0 {
		return fmt.Errorf("%.40q is not an interval: give whole seconds, such as 10s, 15m or 1h", text)
	}
	return nil
}

// open returns the real spectrogram or, where there is none, the simulated one. A recording's is made in a directory that cleanUp removes.
func (c *spectrogramCmd) open(ctx context.Context) (_ *spectrogram.Reader, title string, cleanUp func(), err error) {
	title, cleanUp = "Spectrogram", func() {}
	if c.Channel != "" {
		title += " around " + strings.TrimSpace(c.Channel)
	}
	if c.File != "" {
		dir, err := os.MkdirTemp("", "sensed-")
		if err != nil {
			return nil, "", cleanUp, fmt.Errorf("%w: set TMPDIR to a directory that this user can write to", err)
		}
		reader, err := c.analyse(ctx, dir)
		return reader, title + " of " + strings.ToValidUTF8(filepath.Base(c.File), "?"), func() { os.RemoveAll(dir) }, err
	}
	dir := state.Dir(c.DataDir)
	for _, simulated := range []bool{c.Simulated, true} {
		reader := spectrogram.NewReader(dir, simulated)
		if stored, err := reader.Stored(); err != nil || !stored.Until.IsZero() {
			return reader, title, cleanUp, err
		}
	}
	return nil, "", cleanUp, fmt.Errorf("%s holds no spectrogram: fill it with sensed run, which writes once a minute, or with sensed analyze --data-dir", dir)
}

// analyse stores the recording's spectrogram in dir.
func (c *spectrogramCmd) analyse(ctx context.Context, dir string) (*spectrogram.Reader, error) {
	recording := daemon.Recording{Path: c.File, Settings: c.settings()}
	file, err := iqfile.Open(recording.Path, recording.Settings)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info := file.Info()
	start, dated := recording.Start(info)
	cfg := spectrogram.Config{DataDir: dir, Simulated: info.Simulated, Origin: start}
	if c.Format == "png" {
		cfg.Step = spectrogram.StepToDraw(float64(info.Samples) / info.RateHz)
	}
	helpers := workers.ForCores()
	defer helpers.Close()
	store := spectrogram.Open(cfg)
	advance, clearBar := sampleBar("analyzing", info.Samples)
	err = station.ReplaySlices(ctx, progressSource{file, advance}, station.Options{Pool: helpers, Slices: store.Offer})
	clearBar()
	switch err = cmp.Or(err, store.Close()); {
	case errors.Is(err, context.Canceled):
		return nil, fmt.Errorf("%s: interrupted, so there is no spectrogram", c.File)
	case err == nil && store.Counts().DroppedS > 0:
		return nil, fmt.Errorf("%s could not hold the spectrogram: set TMPDIR to a directory with more room", os.TempDir())
	case err == nil && store.Counts().SizeBytes == 0:
		return nil, fmt.Errorf("%s is too short for a spectrogram: record a second or more, and check the rate", c.File)
	case err == nil && !dated:
		c.notes = append(c.notes, fmt.Sprintf("%s has no start time, so it is dated from when the file was last modified", c.File))
	}
	return store.Reader, err
}

// explain says what the output cannot, or why there is none.
func (c *spectrogramCmd) explain(q spectrogram.Query, found spectrogram.Found) error {
	asked := spectrogram.Extent{Since: cmp.Or(q.Since, found.Since).UTC(), Until: cmp.Or(q.Until, found.Until).UTC()}
	if !found.Observed && found.Damaged > 0 {
		return fmt.Errorf("the spectrogram from %v is damaged, or this user may not read it: choose another period", asked)
	} else if !found.Observed {
		return fmt.Errorf("nothing was observed from %v at %s: the spectrogram runs from %v, at %s", asked, rangeText(found.Range), found.Stored, rangeText(found.Stored.Range))
	}
	if q.Since.IsZero() && found.Stored.Since.Before(found.Since) {
		c.notes = append(c.notes, fmt.Sprintf("this is one hour of a spectrogram that runs from %v: give --since for more", found.Stored))
	}
	if found.Damaged > 0 {
		c.notes = append(c.notes, fmt.Sprintf("%d of its parts could not be read, and are blank", found.Damaged))
	}
	if c.Format == "csv" && found.Simulated {
		c.notes = append(c.notes, "this spectrogram is simulated")
	}
	if c.Format == "csv" && found.DBmOffsetDB != nil {
		c.notes = append(c.notes, "the radio was calibrated, so the levels are in "+found.Unit())
	}
	for _, note := range c.notes {
		fmt.Fprintln(os.Stderr, "sensed:", note)
	}
	return nil
}

func rangeText(r band.Range) string {
	return fmt.Sprintf("%.3f to %.3f MHz", r.LowHz/1e6, r.HighHz/1e6)
}
