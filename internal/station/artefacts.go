package station

import (
	"sensed/api"
	"sensed/detect/event"
)

// artefactLog gathers a pipeline's artefacts between reports.
type artefactLog struct {
	// report, if set, takes those that began or ended, and all that go on. Both are borrowed.
	report           func(changed, ongoing []api.Artefact) error
	changed, ongoing []api.Artefact
	scratch          []event.Artefact
	// baseID is added to the present sensor's IDs, so that they follow those of the one before.
	baseID, lastID uint64
}

// Noticed implements event.Observer.
func (p *pipeline) Noticed(a event.Artefact) {
	p.artefacts.changed = append(p.artefacts.changed, p.wireArtefact(a, true))
}

// Rejected implements event.Observer.
func (p *pipeline) Rejected(a event.Artefact) {
	p.artefacts.changed = append(p.artefacts.changed, p.wireArtefact(a, false))
}

func (p *pipeline) flushArtefacts() error {
	l := &p.artefacts
	changed := l.changed
	if l.changed = l.changed[:0]; l.report == nil {
		return nil
	}
	l.scratch, l.ongoing = p.sensor.Artefacts(l.scratch[:0]), l.ongoing[:0]
	for _, a := range l.scratch {
		l.ongoing = append(l.ongoing, p.wireArtefact(a, true))
	}
	return l.report(changed, l.ongoing)
}

func (p *pipeline) wireArtefact(a event.Artefact, ongoing bool) api.Artefact {
	id := p.artefacts.baseID + a.ID
	p.artefacts.lastID = max(p.artefacts.lastID, id)
	return api.Artefact{
		ID:          id,
		Reason:      string(a.Reason),
		Channel:     a.Channel.Name,
		FrequencyHz: api.Round(a.FrequencyHz, 1),
		WidthHz:     api.Round(a.WidthHz, 1),
		StartS:      api.Round(p.stationS(p.originAt(a.StartS), a.StartS), 1e4),
		Start:       p.utc(p.originAt(a.StartS), a.StartS),
		DurationS:   api.Round(a.DurationS, 1e4),
		CN0DBHz:     api.LevelOrZero(a.CN0DBHz),
		Count:       a.Count,
		Surveyed:    a.Surveyed,
		Ongoing:     ongoing,
		Simulated:   p.info.Simulated,
	}
}
