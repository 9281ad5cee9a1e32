package transmitter

import "sensed/detect/event"

// describe judges every ground transmitter, and returns a report that is valid until the next.
func (k *Tracker) describe() *event.Health {
	h := &k.report
	h.Transmitters, h.Measurements, h.Pasts = h.Transmitters[:0], h.Measurements[:0], h.Pasts[:0]
	for _, rx := range k.receivers {
		for _, r := range rx.records {
			if rx.judge(r, k.nowS); r.Samples >= leastCalls {
				h.Pasts = append(h.Pasts, rounded(r.Past))
			}
		}
	}
	for _, c := range k.channels {
		if !c.tracked() {
			continue
		}
		t := event.Transmitter{Channel: c.Channel, Broadcast: c.Continuous, Condition: event.Unidentified}
		if p := c.current; p != nil && p.record != nil {
			p.describe(&t, k.nowS)
		}
		if k.nowS-c.noiseS < offAirS {
			t.Present.NoiseDBFSHz = c.noise
		}
		if h.Transmitters = append(h.Transmitters, t); c.measured != (event.MeasurementSum{}) {
			h.Measurements, c.measured = append(h.Measurements, c.measured.Total(c.FrequencyHz)), event.MeasurementSum{}
		}
	}
	return h
}

func (p *path) describe(t *event.Transmitter, nowS float64) {
	r := p.record
	t.Radio, t.Broadcast, t.Condition = p.rx.name, t.Broadcast || r.Broadcast, event.Unheard
	if t.Usual = r.usualFigures(); !r.heard {
		return
	}
	t.SilentS = event.Optional{Value: max(0, nowS-max(r.latest.endS, p.toS)), Known: true}
	if r.Broadcast && t.SilentS.Value > offAirS {
		return
	}
	t.Present, t.Condition, t.Witnessed = r.latest.figures, event.Sound, r.witnessed
	t.DropDB, t.DriftHz = dropDB(r.Usual, r.Latest), r.hz(r.ownPPM())
	if r.Broadcast && p.mute {
		t.Faults, t.MuteS = append(t.Faults, event.Mute), p.quietS
	}
	if r.weakness != "" {
		t.Faults = append(t.Faults, r.weakness)
	}
	if r.drifting {
		t.Faults = append(t.Faults, event.Drifting)
	}
	if len(t.Faults) > 0 {
		t.Condition = t.Faults[0]
	}
}

// rounded drops the digits that would only take room in the history.
func rounded(p event.Past) event.Past {
	for _, s := range []*event.Signature{&p.Usual, &p.Latest} {
		*s = event.Signature{RawOffsetHz: event.Round(s.RawOffsetHz, 10), LevelDB: event.Round(s.LevelDB, 100), CN0DBHz: event.Round(s.CN0DBHz, 100)}
	}
	p.Depth, p.UnusualS = event.Round(p.Depth, 100), event.Round(p.UnusualS, 1)
	return p
}

// usualFigures needs a sample of this run for all that depends on the radio's settings.
func (r *record) usualFigures() (f event.Figures) {
	f.CN0DBHz, f.Depth = event.Optional{Value: r.Usual.CN0DBHz, Known: true}, event.Optional{Value: r.Depth, Known: r.Depth > 0}
	if s := &r.latest; r.heard {
		f.PowerDBFS = event.Optional{Value: r.Usual.LevelDB + s.toUser.LevelDB, Known: true}
		f.PowerDBm = event.Optional{Value: s.figures.PowerDBm.Value + r.lossDB(), Known: s.figures.PowerDBm.Known}
		f.OffsetHz = event.Optional{Value: r.Latest.RawOffsetHz + s.toUser.RawOffsetHz - r.hz(r.ownPPM()), Known: true}
	}
	return f
}
