package station

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/fusion"
	"sensed/radio"
)

// pulseS is the stream's time between pulses.
const pulseS = 0.5

// Tap is offered every block that is analysed, and must not keep it. info has the radio's name on the board, and
// its centre corrected for the known frequency error. Position 0 lies at zeroS of the station's time.
type Tap func(info radio.Info, block iq.Block, zeroS float64)

// SetTap sets the tap, before Run.
func (s *Station) SetTap(tap Tap) { s.tap = tap }

// pulse is what a pipeline has gathered for its next event.Pulse.
type pulse struct {
	// receiver is nil outside the daemon, where no pulses are sent.
	receiver            *receiver
	heardS, overloadedS float64
	onAir               []event.Transmission
}

// countBlock notes a block that was analysed, and reports whether an update is due: for a pulse, or because a period of fusion.ReportS has ended.
func (p *pipeline) countBlock(info radio.Info, block iq.Block) bool {
	r := p.pulse.receiver
	if r == nil {
		return false
	}
	if tap := r.station.tap; tap != nil {
		info.Name, info.CenterHz = r.radio.Name, p.calibrator.CorrectHz(info.CenterHz)
		tap(info, block, p.stationS(p.originAt(p.nowS), 0))
	}
	lengthS := float64(block.Len()) / info.RateHz
	if p.pulse.heardS += lengthS; statusOf(p.sensor).Overloaded {
		p.pulse.overloadedS += lengthS
	}
	return p.pulse.heardS >= pulseS || p.opts.Hints && math.Floor(p.elapsedS()/fusion.ReportS) != math.Floor(p.update.ElapsedS/fusion.ReportS)
}

// published returns one of the sensor's calls on air as the station knows it.
func (in *input) published(found event.Transmission) event.Transmission {
	t := in.pipeline.dated(in.pipeline.onAir[found.ID], found)
	return in.identities[t.ID].combine(t)
}

// takePulse returns a pulse if one is due or a visit is over, or else nil.
func (in *input) takePulse(nowS float64) *event.Pulse {
	p, b := in.pipeline, &in.pipeline.pulse
	visited := in.absenceS > 0 && !in.visiting
	if b.heardS == 0 || b.heardS < pulseS && !visited || len(in.indices) == 0 {
		return nil
	}
	b.onAir = p.sensor.OnAir(b.onAir[:0])
	for i, found := range b.onAir {
		b.onAir[i] = in.published(found)
	}
	out := &event.Pulse{
		Radio: b.receiver.radio.Name, TuningHz: p.info.CenterHz, Watched: p.watched(),
		ExcessDB: p.info.Gain.Scale.ExcessDB(p.info.Gain.DB, p.info.CenterHz), GainChanging: p.info.Gain.Changing,
		LowHz: in.plan.Channels[in.indices[0]].FrequencyHz, HighHz: in.plan.Channels[in.indices[len(in.indices)-1]].FrequencyHz,
		NowS: nowS, Now: p.utc(p.originAt(p.nowS), p.nowS), AbsenceS: in.absenceS, Held: in.uncounted,
		OverloadedShare: b.overloadedS / b.heardS, OnAir: b.onAir, Artefacts: in.artefacts, NoiseDBFS: statusOf(p.sensor).NoiseDBFS,
	}
	b.heardS, b.overloadedS = 0, 0
	return out
}
