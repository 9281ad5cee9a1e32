package station

import (
	"cmp"
	"slices"

	"sensed/detect/event"
	"sensed/internal/station/scan"
	"sensed/radio/band"
)

// Relist puts other listed channels in force, between two blocks. Totals, calls on air and the sensors'
// memory stay, except on a radio whose channels the list moves, which begins again with new sensors.
func (s *Station) Relist(listed []band.Channel) error {
	s.pause.Lock()
	defer s.pause.Unlock()
	moved, err := s.movedBy(listed)
	if err != nil {
		return err
	}
	s.cfg.Channels = listed
	for _, r := range s.receivers {
		r.calibrator.Expect(listed)
		if h := r.hopper; h != nil {
			if h.schedule = s.cfg.schedule(); h.scheduler != nil {
				h.scheduler.Prioritise(h.schedule.PriorityHz)
			}
		}
	}
	s.audio.Relist(listed, s.cfg.schedule().PriorityHz)
	s.board.SetListed(listed)
	for _, r := range moved {
		r.stop((*input).handOver)
	}
	s.merger.relist(listed)
	if len(moved) == 0 {
		return nil
	}
	for _, r := range moved {
		if r.parked != nil {
			r.parked.pipeline.hopping, r.parked.pipeline.sensor = r.parked.pipeline.nowS > 0, nil
			err = cmp.Or(err, r.parked.pipeline.tune(r.info))
		}
	}
	plans, planErr := s.plans()
	if err = cmp.Or(err, planErr); err == nil {
		s.merger.replace(plans)
	}
	return err
}

// movedBy returns the radios on which a list would add, remove or resize a channel, or an error if one would be left with none.
func (s *Station) movedBy(listed []band.Channel) (moved []*receiver, err error) {
	for _, r := range s.receivers {
		planFor := s.roamedPlan
		if !r.cfg.Roams && r.parked == nil {
			continue
		} else if !r.cfg.Roams {
			planFor = func(listed []band.Channel) (*band.Plan, error) { return r.parked.pipeline.planFor(r.info, listed) }
		}
		before, beforeErr := planFor(s.cfg.Channels)
		after, err := planFor(listed)
		if err = cmp.Or(beforeErr, err); err != nil {
			return nil, err
		}
		if !before.SameChannels(after) {
			moved = append(moved, r)
		}
	}
	return moved, nil
}

// replace makes the merged plan hold the channels of plans, and no others. The calls that were held on any other end.
func (m *merger) replace(plans []*band.Plan) {
	m.abandon(func(hz float64) bool { return slices.ContainsFunc(plans, func(p *band.Plan) bool { return p.Has(hz) }) })
	m.mu.Lock()
	defer m.mu.Unlock()
	old, tallies := m.plan, m.ledger
	m.plan = nil
	for _, plan := range plans {
		m.extend(plan)
	}
	for i, c := range old.Channels {
		if m.plan.Has(c.FrequencyHz) {
			m.ledger[m.plan.Nearest(c.FrequencyHz)] = tallies[i]
		}
	}
	m.send(event.Update{})
}

func (m *merger) relist(listed []band.Channel) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.inputs {
		p := in.pipeline
		if p.opts.Channels = listed; p.plan == nil {
			continue
		}
		plan := p.plan.Relist(listed)
		if in.ownPlan == p.plan {
			in.ownPlan = plan
		}
		if p.plan = plan; p.sensor != nil {
			p.sensor.Relist(plan)
		}
	}
	if m.plan != nil {
		m.plan = m.plan.Relist(listed)
		m.send(event.Update{})
	}
}

// schedule adds the lists' priority channels to the user's schedule.
func (c *Config) schedule() scan.Schedule {
	schedule := c.Schedule
	if schedule.PriorityHz = slices.Clone(schedule.PriorityHz); schedule.PriorityHz == nil {
		schedule.PriorityHz = []float64{band.GuardHz}
	}
	for _, channel := range c.Channels {
		if channel.Priority {
			schedule.PriorityHz = append(schedule.PriorityHz, channel.FrequencyHz)
		}
	}
	return schedule
}
