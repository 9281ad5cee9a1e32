package clip

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp/am"
	"sensed/dsp/baseband"
)

// voiceWidthHz is both sidebands of speech.
const voiceWidthHz = 7e3

// audio demodulates the excerpt's AM, at am.RateHz. It is silent where nothing was heard.
func (ex *excerpt) audio() ([]float32, error) {
	edgeHz, carrierHz := (ex.converter.RateHz-voiceWidthHz)/2, ex.call.OffsetHz-ex.shiftHz
	offsetHz := max(-edgeHz, min(carrierHz, edgeHz))
	filter, err := baseband.NewDownConverterAt(ex.converter.RateHz, offsetHz, voiceWidthHz, am.LeastRateHz)
	if err != nil {
		return nil, err
	}
	demodulator := am.New(filter.RateHz)
	demodulator.CarrierHz = carrierHz - offsetHz
	demodulator.Envelope = ex.reason == event.AlertInterference || ex.call.Kind == event.KindVDL2 || ex.call.Kind == event.KindDigital
	ratio := am.RateHz / ex.converter.RateHz
	sound := make([]float32, int(float64(len(ex.iq))*ratio)+1)
	var voice []complex64
	var part []float32
	for _, seg := range ex.segments {
		voice = filter.Flush(filter.Process(voice[:0], ex.iq[seg.from:seg.to]))
		part = demodulator.Flush(demodulator.Process(part[:0], voice))
		copy(sound[min(int(math.Round(float64(seg.from)*ratio+filter.LeadS*am.RateHz)), len(sound)):], part)
	}
	return sound, nil
}
