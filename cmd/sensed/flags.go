package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/internal/cli/config"
	"sensed/internal/station"
	"sensed/model"
	"sensed/radio/band"
)

// detectFlags is embedded by the commands that look for transmissions.
type detectFlags struct {
	Detector    string   `placeholder:"NAME" predictor:"detector" default:"${default_detector}" help:"A network (${default}, the default, or ann-fa), a classical detector (cfar or energy), or a spectrum estimator (${spectrum_methods})."`
	Model       string   `type:"path" placeholder:"FILE" help:"Weights from sensed train, in place of the network detector's own."`
	FalseAlarms *float64 `placeholder:"N" help:"False transmissions allowed an hour in each 2.4 MHz (default: 0.1)."`
	gridFlags
	listFlags
	ignoreFlags
}

// gridFlags place the channels outside the airband.
type gridFlags struct {
	Spacing band.Hz     `placeholder:"F" help:"Channel grid outside 118-137 MHz (default: 25k)."`
	Origin  *gridOrigin `placeholder:"F" help:"Any one channel of that grid, such as 446.00625M (default: a multiple of the spacing, or the centre of a narrow recording)."`
}

// gridOrigin is in hertz.
type gridOrigin float64

func (o *gridOrigin) UnmarshalText(text []byte) error {
	// An offset from the multiples of the spacing serves too, and one such as 6.25 would be read as MHz.
	const widestOffsetKHz = 25
	if bare, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64); err == nil && bare == 0 {
		return nil
	} else if err == nil && bare > 0 && bare < widestOffsetKHz {
		return fmt.Errorf("%.40q could be in kHz or MHz: add the unit, like 6.25k", text)
	}
	hz, err := band.ParseFrequency(string(text))
	*o = gridOrigin(math.Round(hz))
	return err
}

// ignoreFlags say where nothing is a call.
type ignoreFlags struct {
	Ignore []string `sep:"none" placeholder:"LIST" help:"Frequencies, channels or ranges whose signals are artefacts, never calls, such as 127.35,130M-130.2M."`
}

func (f *ignoreFlags) ranges() (all []band.Range, err error) {
	for _, text := range f.Ignore {
		ranges, err := band.ParseRanges(text)
		if err != nil {
			return nil, config.Bad("ignore", err)
		}
		all = append(all, ranges...)
	}
	return all, nil
}

// options checks the flags and converts them.
func (f *detectFlags) options() (station.Options, error) {
	opts := station.Options{Detector: strings.ToLower(strings.TrimSpace(f.Detector)), SpacingHz: float64(f.Spacing)}
	if f.Origin != nil {
		opts.OriginHz, opts.FixedOrigin = float64(*f.Origin), true
	}
	if err := (detect.Options{Detector: opts.Detector}).Validate(); err != nil {
		return opts, config.Bad("detector", err)
	}
	if f.Model != "" {
		var err error
		if opts.Model, err = model.Load(f.Model); err != nil {
			return opts, config.Bad("model", err)
		}
		if err := (detect.Options{Detector: opts.Detector, Model: opts.Model}).Validate(); err != nil {
			return opts, config.Bad("model", fmt.Errorf("%s: %w", f.Model, err))
		}
	}
	if f.FalseAlarms != nil {
		opts.FalseAlarmsPerHour = *f.FalseAlarms
		if !(opts.FalseAlarmsPerHour > 0) {
			return opts, config.Bad("false-alarms", errors.New("no detector can promise none: give a rate above zero, such as 0.1"))
		}
		if err := event.CheckFalseAlarms(opts.FalseAlarmsPerHour); err != nil {
			return opts, config.Bad("false-alarms", err)
		}
	}
	if f.Spacing != 0 && (f.Spacing < band.MinSpacingHz || f.Spacing > band.MaxSpacingHz) {
		return opts, config.Bad("spacing", fmt.Errorf("%v is out of range: give a spacing from %v to %v",
			f.Spacing, band.Hz(band.MinSpacingHz), band.Hz(band.MaxSpacingHz)))
	}
	var err error
	if opts.Ignore, err = f.ranges(); err != nil {
		return opts, err
	}
	opts.Channels, err = f.listFlags.load()
	return opts, err
}

// checkWritable makes a file in dir, and removes it again.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	return cmp.Or(probe.Close(), os.Remove(probe.Name()))
}
