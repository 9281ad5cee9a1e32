package station

import (
	"slices"

	"sensed/detect/event"
	"sensed/internal/station/scan"
	"sensed/radio/band"
)

// Relist puts other listed channels in force, between two blocks. Totals, calls
// on air and the sensors' memory stay.
func (s *Station) Relist(listed []band.Channel) error {
	s.pause.Lock()
	defer s.pause.Unlock()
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
	s.merger.relist(listed)
	return nil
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
