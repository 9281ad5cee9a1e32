package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"sensed/dsp/iq"
	"sensed/internal/station"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

type recordCmd struct {
	Out string `arg:"" help:"The recording: NAME for a .sigmf-meta and .sigmf-data pair, or NAME.sigmf for an archive."`
	radioFlags
	Duration lengthFlag `default:"60" placeholder:"SECONDS" help:"Length, like 90 or 5m (default: ${default}). Ctrl-C stops early and keeps the recording."`
	Force    bool       `help:"Replace a recording of the same name."`
}

func (c *recordCmd) Run(ctx context.Context) error {
	for _, path := range iqfile.Targets(c.Out) {
		if err := refuseToReplace(path, c.Force); err != nil {
			return err
		}
	}
	st, err := c.open(ctx, station.Options{})
	if err != nil {
		return err
	}
	r := &recorder{cmd: c, clearBar: func() {}}
	defer r.abort()
	recorded, fault := st.Record(ctx, float64(c.Duration), r.write)
	r.clearBar()
	stopped := errors.Is(fault, context.Canceled)
	if r.writer == nil && (stopped || fault == nil) {
		return fmt.Errorf("%s was not written, as no samples had come: record for longer", c.Out)
	} else if r.writer == nil {
		return fault
	}
	if err := r.writer.Close(); err != nil {
		return err
	}
	lengthS := float64(r.samples) / r.info.RateHz
	if fault != nil && !stopped {
		return fmt.Errorf("%s holds only the first %.1f s: %w", c.Out, lengthS, fault)
	}
	summary := fmt.Sprintf("%s: %.1f s at %v, %v samples a second", c.Out, lengthS, band.Hz(r.info.CenterHz), band.Hz(r.info.RateHz))
	if recorded.GainDB != nil {
		summary += fmt.Sprintf(", gain %.1f dB", *recorded.GainDB)
	}
	if r.info.Simulated {
		summary += ", simulated"
	}
	summary += fmt.Sprintf("; gaps: %d, samples lost: %d", recorded.Gaps, recorded.DroppedSamples)
	if recorded.Gaps > 0 && r.info.Live {
		summary += " (use a faster disk, or lower --rate)"
	}
	fmt.Fprintln(os.Stderr, summary)
	return nil
}

// recorder creates its file at the first block, whose time is the recording's start.
type recorder struct {
	cmd      *recordCmd
	writer   *iqfile.Writer
	info     radio.Info
	samples  int64
	advance  func(int64)
	clearBar func()
}

func (r *recorder) write(info radio.Info, block iq.Block) error {
	if r.writer == nil {
		if err := r.create(info); err != nil {
			return err
		}
	}
	if info.CenterHz != r.info.CenterHz {
		return fmt.Errorf("%s moves to %v: record one tuning at a time", info.Name, band.Hz(info.CenterHz))
	}
	r.samples += int64(block.Len())
	r.advance(block.End())
	return r.writer.Write(block)
}

func (r *recorder) create(info radio.Info) (err error) {
	samples := float64(r.cmd.Duration) * info.RateHz
	samples = min(samples, cmp.Or(float64(info.Samples), samples))
	// A disk that fills up would lose the whole recording.
	var disk syscall.Statfs_t
	if syscall.Statfs(filepath.Dir(r.cmd.Out), &disk) == nil && disk.Blocks > 0 {
		if need, free := samples*float64(info.Format.Size()), float64(disk.Bavail)*float64(disk.Bsize); need > free {
			return fmt.Errorf("%s: needs %.0f MB, and %.0f MB are free: shorten --duration, or choose another disk", r.cmd.Out, need/1e6, free/1e6)
		}
	}
	description := "Received by " + info.Name
	if info.Simulated {
		description = "Simulated, not received: " + info.Name
	}
	if r.writer, err = iqfile.Create(r.cmd.Out, info, description); err != nil {
		return err
	}
	r.info = info
	r.advance, r.clearBar = sampleBar("recording", int64(samples))
	return nil
}

func (r *recorder) abort() {
	if r.writer != nil {
		r.writer.Abort()
	}
}
