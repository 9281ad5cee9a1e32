package detect

import (
	"sensed/detect/event"
	"sensed/dsp"
)

// TakeReadings appends to dst what has been measured of the carriers of the confirmed calls since it was last called.
func (s *Sensor) TakeReadings(dst []event.Reading) []event.Reading {
	return s.tracker.TakeReadings(dst)
}

// NoiseDBFSHz is as in event.Readings.
func (s *Sensor) NoiseDBFSHz(channelHz float64) event.Optional {
	t := s.tuning
	if !s.heard || s.meter.Untrusted || channelHz < t.lowHz || channelHz > t.highHz || !t.owns(channelHz) {
		return event.Optional{}
	}
	bin := s.gram.Nearest(channelHz - t.CenterHz)
	return event.Optional{Value: dsp.DB(s.gram.Floor.Density(bin) * s.search.WidebandAt(bin) * s.meter.Referral), Known: true}
}
