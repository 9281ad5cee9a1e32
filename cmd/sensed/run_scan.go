package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sensed/internal/cli/config"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// maxSettleS is far beyond any retune, and catches milliseconds given without their unit.
const maxSettleS = 5

// scanFlags say how radios without a centre cover the band.
type scanFlags struct {
	Range     hzRange     `placeholder:"LOW-HIGH" help:"What to cover, such as 118M-128M (default: 118M-137M)."`
	Settle    *periodFlag `placeholder:"TIME" help:"Time to discard after each retune (default: 350ms, until the radio's delay has been measured)."`
	Dwell     *periodFlag `placeholder:"TIME" help:"Time to listen at each visit (default: 200ms)."`
	Scheduler string      `placeholder:"NAME" help:"The order of visits: ${schedulers} (default: ${default_scheduler})."`
	Revisit   *periodFlag `placeholder:"TIME" help:"Longest time between visits to a channel (default: 8s, or one pass and any hold if those take longer)."`
	Priority  []string    `placeholder:"NAME" help:"Channels to visit twice in a pass, or none (default: 121.500)."`
}

// hzRange is a range as users type it. A unit after the second number also serves the first.
type hzRange scan.Range

func (r *hzRange) UnmarshalText(text []byte) error {
	bad := fmt.Errorf("%.40q is not a range: write it like 118M-128M, the lower end first", text)
	lowText, highText, found := band.SplitRange(string(text))
	low, lowErr := band.ParseHz(lowText)
	high, highErr := band.ParseHz(highText)
	const leastHz = 10e3
	if !found || lowErr != nil || highErr != nil || low < leastHz || low >= high {
		return bad
	}
	*r = hzRange{LowHz: float64(low), HighHz: float64(high)}
	return nil
}

// config says which radios roam, over what, and how.
func (f *scanFlags) config(radios *radioFlags, specs []radioSpec) (cfg station.Config, err error) {
	cfg.Range = scan.Range(f.Range)
	roams := make([]bool, len(specs))
	for i, spec := range specs {
		if spec.kind == "sim" && spec.center == 0 && cfg.Range.HighHz == 0 {
			// A scene has a centre or a range of its own.
			scene, err := sim.Load(spec.rest)
			if err != nil {
				return cfg, err
			}
			cfg.Range = scan.Range{LowHz: scene.LowHz, HighHz: scene.HighHz}
		}
		roams[i] = spec.center == 0 && (spec.live() || spec.kind == "sim" && cfg.Range.HighHz > 0)
	}
	cfg.Range = cmp.Or(cfg.Range, scan.Airband)
	for i, spec := range specs {
		var scanned scan.Range
		if roams[i] {
			scanned = cfg.Range
		}
		cfg.Radios = append(cfg.Radios, station.Radio{Name: radio.Redact(spec.kind + ":" + spec.rest), Open: radios.opener(spec, scanned), Live: spec.live(), Roams: roams[i]})
	}
	if !slices.Contains(roams, true) {
		return cfg, f.checkUnused()
	}
	if cfg.SettleS = (*float64)(f.Settle); f.Settle != nil && *f.Settle > maxSettleS {
		return cfg, config.Bad("settle", fmt.Errorf("%gs is out of range: give at most %ds, with the unit, such as 350ms", *f.Settle, maxSettleS))
	}
	cfg.Schedule, err = f.schedule(cfg.Range)
	return cfg, err
}

func (f *scanFlags) checkUnused() error {
	for _, setting := range []struct {
		flag  string
		given bool
	}{
		{"range", f.Range.HighHz > 0}, {"settle", f.Settle != nil}, {"dwell", f.Dwell != nil},
		{"scheduler", f.Scheduler != ""}, {"revisit", f.Revisit != nil}, {"priority", len(f.Priority) > 0},
	} {
		if setting.given {
			return config.Bad(setting.flag, errors.New("it has no effect, as every source stays at a centre: leave it out, or give a radio no centre or a scene a range"))
		}
	}
	return nil
}

func (f *scanFlags) schedule(covered scan.Range) (s scan.Schedule, err error) {
	s.Scheduler = strings.NewReplacer("_", "-", " ", "-").Replace(strings.ToLower(strings.TrimSpace(f.Scheduler)))
	if err := s.Validate(); err != nil {
		return s, config.Bad("scheduler", err)
	}
	for _, t := range []struct {
		flag  string
		given *periodFlag
		into  *float64
	}{{"dwell", f.Dwell, &s.DwellS}, {"revisit", f.Revisit, &s.RevisitS}} {
		if t.given == nil {
			continue
		}
		if *t.into = float64(*t.given); *t.into == 0 {
			return s, config.Bad(t.flag, errors.New("it cannot be zero: give a longer time, or leave it out"))
		}
		if err := s.Validate(); err != nil {
			return s, config.Bad(t.flag, err)
		}
	}
	if f.Priority != nil {
		s.PriorityHz = []float64{}
	}
	for _, name := range f.Priority {
		if name = strings.TrimSpace(name); name == "" || strings.EqualFold(name, "none") {
			continue
		}
		channel, err := band.ParseListItem(name)
		if err == nil && !covered.Contains(channel.FrequencyHz) {
			err = fmt.Errorf("%s is outside the range from %v to %v: leave it out, or widen the range", name, band.Hz(covered.LowHz), band.Hz(covered.HighHz))
		}
		if err != nil {
			return s, config.Bad("priority", err)
		}
		s.PriorityHz = append(s.PriorityHz, channel.FrequencyHz)
	}
	return s, nil
}
