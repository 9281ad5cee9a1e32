package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sensed/internal/doctor"
	"sensed/internal/rows"
	"sensed/internal/scan"
	"sensed/internal/state"
	"sensed/internal/station"
	"sensed/radio/band"
)

// survey stores the lines that are heard at each tuning that run would use, and lists them.
func (c *doctorCmd) survey(ctx context.Context) error {
	if c.Duration < doctor.MinSurveyS {
		return badSetting("duration", fmt.Errorf("%g s is too short for a survey: give %d s or more", float64(c.Duration), doctor.MinSurveyS))
	}
	if len(c.Ignore) > 0 {
		return badSetting("ignore", errors.New("a survey marks every line: leave it out, or leave out --survey"))
	}
	store, err := c.store()
	if err != nil {
		return badDataDir(err)
	}
	defer keepWisdom(store.Dir)()
	tunings, err := c.tunings(ctx)
	if err != nil {
		return err
	}
	var hearings []station.Hearing
	for i, tuning := range tunings {
		// An earlier survey has no say in this one.
		st, err := tuning.open(ctx, station.Options{})
		if err != nil {
			return err
		}
		if info := st.Source(); info.Live {
			fmt.Fprintf(os.Stderr, "listening for %g s at %v, tuning %d of %d\n", float64(c.Duration), band.Hz(info.CenterHz), i+1, len(tunings))
		}
		hearing, err := st.Listen(ctx, float64(c.Duration))
		if err != nil {
			return fmt.Errorf("nothing was stored: %w", err)
		}
		if err := doctor.CheckSurvey(hearing); err != nil {
			return err
		}
		hearings = append(hearings, hearing)
	}
	return c.mark(store, hearings)
}

// tunings returns the radio parked at each centre that run would give it.
func (c *doctorCmd) tunings(ctx context.Context) (tunings []radioFlags, err error) {
	spec, err := c.onlySpec()
	if err != nil {
		return nil, err
	}
	cfg, err := (&scanFlags{Range: c.Range}).config(&c.radioFlags, []radioSpec{spec})
	if err != nil || !cfg.Radios[0].Roams {
		return []radioFlags{c.radioFlags}, err
	}
	// The hops depend on the rate, which the radio chooses.
	src, err := cfg.Radios[0].Open(ctx)
	if err != nil {
		return nil, err
	}
	rateHz := src.Info().RateHz
	src.Close()
	hops := scan.Plan(cfg.Range, []float64{rateHz}, nil)[0]
	if len(hops) > station.MaxHops {
		return nil, badSetting("range", fmt.Errorf("it would need %d hops, and %d is the most: narrow it, or raise --rate", len(hops), station.MaxHops))
	}
	var centersHz []float64
	for _, hop := range hops {
		centersHz = append(centersHz, hop.CenterHz)
	}
	// The checks are made there, and would go on asking for a survey.
	if spec.live() && cfg.Range.Contains(doctorCenterHz) && !slices.Contains(centersHz, doctorCenterHz) {
		centersHz = append(centersHz, doctorCenterHz)
	}
	for _, centerHz := range centersHz {
		parked := c.radioFlags
		parked.Radio, parked.Center, parked.Rate = []string{spec.kind + ":" + spec.rest}, band.Hz(centerHz), band.Hz(rateHz)
		tunings = append(tunings, parked)
	}
	return tunings, nil
}

// mark stores the lines of each hearing, and then lists them.
func (c *doctorCmd) mark(store state.Store, hearings []station.Hearing) (err error) {
	var path string
	for _, h := range hearings {
		var linesHz []float64
		for _, line := range doctor.Lines(h) {
			linesHz = append(linesHz, line.FrequencyHz)
		}
		if path, err = store.SaveSurvey(h.Source, linesHz); err != nil {
			return err
		}
	}
	out := c.Rows.NewWriter(os.Stdout, rows.Column{Name: "frequency_hz"}, rows.Column{Name: "cn0_dbhz", Decimals: 1}, rows.Column{Name: "center_hz"}, rows.Column{Name: "simulated"})
	marked := 0
	for _, h := range hearings {
		for _, line := range doctor.Lines(h) {
			marked++
			if err := out.Write(line.FrequencyHz, line.CN0DBHz, h.Source.CenterHz, h.Source.Simulated); err != nil {
				return err
			}
		}
	}
	defer fmt.Fprintf(os.Stderr, "%s: tunings surveyed: %d, lines marked: %d. Put the antenna back.\n", filepath.Dir(path), len(hearings), marked)
	return out.Close()
}
