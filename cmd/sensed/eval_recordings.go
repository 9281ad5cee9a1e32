package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"sensed/internal/lab/eval/experiment"
	"sensed/internal/lab/eval/inject"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

// evalRecordingFlags are those of sensed eval that mean nothing without a recording.
type evalRecordingFlags struct {
	Inject     bool       `help:"Add calls of known strength to the recordings, which then need no annotations, and score those."`
	CallLength lengthFlag `placeholder:"SECONDS" help:"Length of the injected calls (default: 2, or less if a recording is too short)."`
	Center     band.Hz    `placeholder:"F" help:"The recordings' centre frequency (default: their own). With --inject, 127M makes any capture stand in for airband noise."`
	Rate       band.Hz    `placeholder:"R" help:"The recordings' sample rate (default: their own)."`
	formatFlag
	gridFlags
	listFlags
	ignoreFlags
}

// planRecordings is plan for the named experiments on recordings.
func (c *evalCmd) planRecordings(named []experiment.Experiment, paths []string) (_ []experiment.Experiment, dir string, err error) {
	f := &c.Recordings
	r := experiment.Recordings{
		Paths: distinctRecordings(paths), Curves: f.Inject || len(named) > 0, Inject: f.Inject, CallS: float64(f.CallLength),
		Note: func(note string) { fmt.Fprintln(os.Stderr, "sensed:", note) },
		Open: func(path string) (*iqfile.File, error) {
			return iqfile.Open(path, radio.Settings{CenterHz: float64(f.Center), RateHz: float64(f.Rate), SampleFormat: string(f.SampleFormat)})
		},
	}
	for _, e := range named {
		if e.Name != "roc" && e.Name != "detection" {
			return nil, "", fmt.Errorf("%s runs only on simulated scenes: leave %s out, or name roc or detection", e.Name, paths[0])
		}
		r.ROC = r.ROC || e.Name == "roc"
	}
	switch {
	case c.Hours != nil:
		return nil, "", errors.New("recordings bring their own hours: leave --hours out, and give more of them for narrower intervals")
	case r.CallS != 0 && !r.Inject:
		return nil, "", errors.New("--call-length is for injected calls: add --inject, or leave it out")
	case r.CallS != 0 && (r.CallS < inject.ShortestCallS || r.CallS > inject.LongestCallS):
		return nil, "", fmt.Errorf("calls of %g s are out of range: set --call-length between %v and %v", r.CallS, inject.ShortestCallS, inject.LongestCallS)
	}
	channels := detectFlags{gridFlags: f.gridFlags, listFlags: f.listFlags, ignoreFlags: f.ignoreFlags}
	if r.Options, err = channels.options(); err != nil {
		return nil, "", err
	}
	channels.notes.print()
	if dir = c.Out; r.Curves {
		dir = cmp.Or(dir, defaultEvalDir)
	}
	e, err := r.Experiment()
	return []experiment.Experiment{e}, dir, err
}
