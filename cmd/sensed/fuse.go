package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/cli/rows"
	"sensed/internal/listing"
	"sensed/internal/station"
	"sensed/internal/wire"
	"sensed/radio/iqfile"
)

const mostFusedFiles = 256

type fuseCmd struct {
	Files []string `arg:"" name:"file" help:"One recording from each station, in any format that analyze reads."`
	recordingFlags
	Rule        string               `placeholder:"NAME" help:"One of ${fuse_rules} (default: soft)."`
	K           int                  `name:"k" placeholder:"N" help:"Stations that must agree under k-of-n (default: most of those listening)."`
	Position    []fusion.Position    `sep:"none" placeholder:"LAT,LON,M" help:"Where a station was. Give one for each file, in order, or none."`
	Transmitter []fusion.Transmitter `sep:"none" placeholder:"CHANNEL,LAT,LON,M[,KM]" help:"A known transmitter. Stations outside its coverage have no vote on its channel. May be repeated."`
	Detect      detectFlags          `embed:""`
	Rows        rows.Flags           `embed:""`
}

func (c *fuseCmd) Run(ctx context.Context) error {
	opts, err := c.Detect.options()
	if err != nil {
		return err
	}
	if err := c.check(); err != nil {
		return err
	}
	var recordings []station.Recording
	var samples, done int64
	var advance func(int64)
	for i, name := range recordingNames(c.Files) {
		file, err := iqfile.Open(c.Files[i], c.settings())
		if err != nil {
			return err
		}
		defer file.Close()
		samples += file.Info().Samples
		var last int64
		r := station.Recording{Name: name, Source: progressSource{file, func(position int64) {
			done, last = done+position-last, position
			advance(done)
		}}}
		if c.Position != nil {
			r.Position = &c.Position[i]
		}
		recordings = append(recordings, r)
	}
	c.Detect.notes.print()
	advance, clearBar := sampleBar("fusing", samples)
	config := fusion.Config{Rule: c.Rule, K: c.K, Transmitters: c.Transmitter}
	fused := listing.FusedCalls(c.Rows.Format)
	return printSorted(fused, &analyzeCmd{File: "the fusion", Rows: c.Rows}, func(emit func(wire.Transmission) error) error {
		// Rows are held until the end, so that a station which proves to be lying can be removed from earlier rows too.
		held, liars := rows.NewSorter(fused.Compare), map[string]bool{}
		defer held.Close()
		stations, err := station.Fuse(ctx, recordings, opts, config, func(t event.Transmission) error { return held.Add(wire.NewTransmission(t)) })
		clearBar()
		for _, s := range stations {
			noteStation(s)
			liars[s.Name] = s.Health.Lying()
		}
		return cmp.Or(held.Each(func(t wire.Transmission) error {
			if t.Hearers = slices.DeleteFunc(t.Hearers, func(h wire.Hearer) bool { return liars[h.Station] }); len(t.Hearers) == 0 {
				return nil
			}
			return emit(t)
		}), err)
	})
}

func (c *fuseCmd) check() error {
	switch {
	case len(c.Files) > mostFusedFiles:
		return fmt.Errorf("%d recordings are too many to fuse at once: give at most %d", len(c.Files), mostFusedFiles)
	case c.K > len(c.Files):
		return fmt.Errorf("--k: %d stations cannot agree among %d: give at most %[2]d", c.K, len(c.Files))
	case c.Position != nil && len(c.Position) != len(c.Files):
		return fmt.Errorf("--position: %d given for %d recordings: give one for each, in order", len(c.Position), len(c.Files))
	case c.Transmitter != nil && c.Position == nil:
		return fmt.Errorf("--transmitter: coverage depends on where the stations were: give a --position for each of the %d recordings", len(c.Files))
	}
	// A recording that is given twice would confirm its own noise, as if a second station had heard it.
	var seen []os.FileInfo
	for _, path := range c.Files {
		if samples, found := strings.CutSuffix(path, ".sigmf-meta"); found {
			path = samples + ".sigmf-data"
		}
		stat, err := os.Stat(path)
		if err != nil {
			continue // Opening it says what is wrong.
		}
		if slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(stat, other) }) {
			return fmt.Errorf("%s: this recording is given twice: give each station's once, such as only the .sigmf-meta files", path)
		}
		seen = append(seen, stat)
	}
	return nil
}

// recordingNames names stations by their files, with folder and extension only where needed to tell them apart.
func recordingNames(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		if slices.Contains(names[:i], names[i]) {
			return paths
		}
	}
	return names
}

func noteStation(s fusion.Station) {
	const notableS = 0.2
	if s.Reason != "" {
		fmt.Fprintf(os.Stderr, "%q is %s: it %s\n", s.Name, s.Health, s.Reason)
	}
	if s.RedundantWith != "" {
		fmt.Fprintf(os.Stderr, "%q is redundant: its levels follow those of %q\n", s.Name, s.RedundantWith)
	}
	if math.Abs(s.ClockOffsetS) > notableS {
		fmt.Fprintf(os.Stderr, "%q has a clock offset of %+.2f s, which was taken out\n", s.Name, s.ClockOffsetS)
	}
}
