package station

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"sensed/radio"
	"sensed/radio/band"
)

// narrowRecordingHz lies above the 96 kS/s of a sound card, and below the rates of radios.
const narrowRecordingHz = 110e3

// Grid returns the grid that the user asked for.
func (o Options) Grid() band.Grid { return band.Grid{SpacingHz: o.SpacingHz, OriginHz: o.OriginHz} }

// GridFor returns the grid of one tuning. A narrow recording is made by tuning to
// a channel, so outside the airband its centre is the origin, unless one was given.
func (o Options) GridFor(info radio.Info) band.Grid {
	grid := o.Grid()
	if grid.OriginHz == 0 && !o.FixedOrigin && !info.Live && !band.InAirband(info.CenterHz) && info.Within(1) < narrowRecordingHz {
		grid.OriginHz = math.Round(info.CenterHz)
	}
	return grid
}

// PlanFor returns the plan of a tuning under a channel list.
func (o Options) PlanFor(info radio.Info, listed []band.Channel) (*band.Plan, error) {
	return o.GridFor(info).Plan(info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2, listed)
}

// planFor returns the plan of the pipeline's sensor.
func (p *pipeline) planFor(info radio.Info, listed []band.Channel) (*band.Plan, error) {
	lowHz, highHz := info.CenterHz-info.RateHz/2, info.CenterHz+info.RateHz/2
	plan, err := p.opts.PlanFor(info, listed)
	if err != nil {
		return nil, err
	}
	if c := plan.Channels[plan.Nearest(info.CenterHz)]; c.Listed && math.Abs(c.FrequencyHz-info.CenterHz) > info.Within(band.WatchedShare)/2 {
		return nil, fmt.Errorf("the listed channel %s fills the span, but its centre lies outside: list a smaller width, or raise the rate", c.Name)
	}
	if p.hopping {
		// Each of a hopping radio's tunings keeps only its own channels, to save memory.
		plan.Channels = slices.Clone(plan.Channels[plan.Nearest(lowHz) : plan.Nearest(highHz)+1])
	}
	return plan, nil
}

// roamedPlan returns the plan of the range that the station tunes its radios over.
func (s *Station) roamedPlan(listed []band.Channel) (*band.Plan, error) {
	plan, err := s.cfg.Grid().Plan(s.cfg.Range.LowHz, s.cfg.Range.HighHz-1, listed)
	if err != nil {
		return nil, err
	}
	// The grid's rounding may add a channel beyond either end.
	plan.Channels = slices.DeleteFunc(plan.Channels, func(c band.Channel) bool {
		return !band.InAirband(c.FrequencyHz) && !s.cfg.Range.Contains(c.FrequencyHz)
	})
	if len(plan.Channels) == 0 {
		return nil, errors.New("no channel lies in the range: widen --range, or set a smaller --spacing")
	}
	return plan, nil
}

// plans returns those of the range and of each parked radio, which between them hold every channel of the station.
func (s *Station) plans() (plans []*band.Plan, err error) {
	if s.roams() {
		plan, err := s.roamedPlan(s.cfg.Channels)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	for _, r := range s.receivers {
		if r.parked == nil {
			continue
		}
		// Its pipeline may have kept only a part of the airband.
		plan, err := s.cfg.PlanFor(r.info, s.cfg.Channels)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	return plans, nil
}

// offGrid keeps a hop's centre, and so the DC spike, as far from the grid's channels as it is from the airband's.
func offGrid(grid band.Grid, centerHz float64) float64 {
	offsetHz, leastHz := grid.StepOffsetHz(centerHz), min(band.NarrowHz, grid.StepHz(centerHz))/2
	if band.InAirband(centerHz) || math.Abs(offsetHz) >= leastHz {
		return centerHz
	}
	return math.Round(centerHz - offsetHz + math.Copysign(leastHz, offsetHz))
}
