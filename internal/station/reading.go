package station

import "sensed/detect/event"

// takeReadings returns what the sensor has measured since the last time, which is valid until the next.
func (p *pipeline) takeReadings() *event.Readings {
	r := &p.readings
	r.Carriers, r.NoiseDBFSHz = p.sensor.TakeReadings(r.Carriers[:0]), p.sensor.NoiseDBFSHz
	for i := range r.Carriers {
		p.calibrate(&r.Carriers[i])
	}
	return r
}

// calibrate adds what only the station knows of a reading.
func (p *pipeline) calibrate(r *event.Reading) {
	r.Visit = p.workspace != nil
	if receiver := p.pulse.receiver; receiver != nil {
		r.Radio = receiver.radio.Name
	}
	// The radio has applied --ppm. With that undone, a transmitter's past still holds when the setting changes.
	setHz := r.ChannelHz * p.opts.Store.SetPPM * 1e-6
	r.RawOffsetHz, r.CorrectionHz = r.RawOffsetHz-setHz, r.CorrectionHz+setHz
	if scale := p.info.Gain.Scale; scale != nil {
		r.ReferenceGainDB = scale.ReferenceGainDB
		r.PowerDBm.Value, r.PowerDBm.Known = scale.DBm(r.PowerDBFS, r.ChannelHz)
	}
}
