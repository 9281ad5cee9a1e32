package station

import (
	"time"

	"sensed/detect/event"
)

// originAt returns the anchor that held at a time of a live stream.
func (p *pipeline) originAt(timeS float64) time.Duration {
	if p.anchor == nil {
		return 0
	}
	return p.anchor.originAt(timeS)
}

// stationS converts a time of the stream to the one that all radios share.
func (p *pipeline) stationS(origin time.Duration, timeS float64) float64 {
	if p.epoch == nil {
		return timeS
	}
	return timeS + p.epoch.since(origin).Seconds()
}

// elapsedS is the station's time after the latest block.
func (p *pipeline) elapsedS() float64 { return p.stationS(p.originAt(p.nowS), p.nowS) }

// utc dates a time of the stream, or returns zero if the source has no date.
func (p *pipeline) utc(origin time.Duration, timeS float64) time.Time {
	start := p.info.Start
	if p.anchor != nil {
		start = p.anchor.utc(origin)
	}
	if start.IsZero() {
		return start
	}
	return start.Add(event.Duration(timeS)).Round(time.Millisecond).UTC()
}

// dated gives a transmission its number, times and calibrated levels, and rounds it.
func (p *pipeline) dated(c *call, t event.Transmission) event.Transmission {
	if p.hopping && t.StartS < p.sinceS+firstSliceS {
		// The time before this pipeline began to listen was another owner's to report.
		earlyS := max(0, p.sinceS-t.StartS)
		t.StartS, t.DurationS, t.Partial = t.StartS+earlyS, max(0, t.DurationS-earlyS), true
	}
	t.ID, t.StartS, t.Start = c.id, event.Round(p.stationS(c.origin, t.StartS), 1e4), p.utc(c.origin, t.StartS)
	t.Provisional, t.Simulated = c.provisional, p.info.Simulated
	scale := p.info.Gain.Scale
	if t.GainDB = event.Decibels(p.info.Gain.DB, scale != nil); t.PowerTrusted {
		t.PowerDBm, t.FieldDBuVM = event.Decibels(scale.DBm(t.PowerDBFS, t.FrequencyHz)), event.Decibels(scale.DBuVM(t.PowerDBFS, t.FrequencyHz))
	}
	return t.Rounded()
}

// datedArtefact does for an artefact what dated does for a transmission.
func (p *pipeline) datedArtefact(a event.Artefact) event.Artefact {
	origin := p.originAt(a.StartS)
	a.ID += p.baseArtefactID
	p.lastArtefactID = max(p.lastArtefactID, a.ID)
	a.StartS, a.Start, a.Simulated = event.Round(p.stationS(origin, a.StartS), 1e4), p.utc(origin, a.StartS), p.info.Simulated
	a.FrequencyHz, a.WidthHz, a.DurationS, a.CN0DBHz = event.Round(a.FrequencyHz, 1), event.Round(a.WidthHz, 1), event.Round(a.DurationS, 1e4), event.LevelOrZero(a.CN0DBHz)
	return a
}
