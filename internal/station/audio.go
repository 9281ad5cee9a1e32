package station

import (
	"sensed/detect/event"
	"sensed/dsp"
	"sensed/internal/audio"
)

// Audio returns where its calls can be listened to.
func (s *Station) Audio() *audio.Live { return s.audio }

// Listening implements detect.Audience.
func (p *pipeline) Listening() bool { return p.audio.Listening() }

// Hear implements detect.Audience.
func (p *pipeline) Hear(signals []event.Signal, recent *dsp.Recent, endS float64) {
	p.audio.Hear(signals, recent, p.stationS(p.originAt(endS), endS))
}
