package clip

import (
	"math"
	"slices"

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
	for _, seg := range ex.segments {
		// The sound is appended in its place, and the IQ is taken a little at a time, so that a long clip needs no more memory.
		const pieceSamples = 1 << 13
		part := sound[min(int(math.Round(float64(seg.from)*ratio+filter.LeadS*am.RateHz)), len(sound)):][:0]
		for piece := range slices.Chunk(ex.iq[seg.from:seg.to], pieceSamples) {
			voice = filter.Process(voice[:0], piece)
			part = demodulator.Process(part, voice)
		}
		demodulator.Flush(demodulator.Process(part, filter.Flush(voice[:0])))
	}
	return sound, nil
}
