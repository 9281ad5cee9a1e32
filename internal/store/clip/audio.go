package clip

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/cmplx"
	"slices"

	"sensed/dsp/baseband"
)

const (
	// voiceWidthHz is both sidebands of speech.
	voiceWidthHz = 7e3
	// minAudioRateHz gives files of about 10 kHz.
	minAudioRateHz = 9.6e3
	// The carrier level is the envelope, low-pass filtered at carrierHz.
	carrierHz = 80
	// fullDepth is the share of full scale that 100% modulation gives.
	fullDepth = 0.8
)

// audio demodulates the excerpt's AM. It is silent where nothing was heard.
func (ex *excerpt) audio() (pcm []int16, rateHz float64, err error) {
	edgeHz := (ex.converter.RateHz - voiceWidthHz) / 2
	offsetHz := max(-edgeHz, min(ex.call.OffsetHz-ex.shiftHz, edgeHz))
	filter, err := baseband.NewDownConverterAt(ex.converter.RateHz, offsetHz, voiceWidthHz, minAudioRateHz)
	if err != nil {
		return nil, 0, err
	}
	ratio := filter.RateHz / ex.converter.RateHz
	sound := make([]float32, int(float64(len(ex.iq))*ratio)+1)
	var levels []float32
	var voice []complex64
	gain := 1 - math.Exp(-2*math.Pi*carrierHz/filter.RateHz)
	for _, seg := range ex.segments {
		voice = filter.Flush(filter.Process(voice[:0], ex.iq[seg.from:seg.to]))
		first := int(math.Round(float64(seg.from)*ratio + filter.LeadS*filter.RateHz))
		var carrier float64
		for i, x := range voice {
			envelope := cmplx.Abs(complex128(x))
			// A plain mean at first, so that a segment does not begin with a thump.
			carrier += max(gain, 1/float64(i+1)) * (envelope - carrier)
			sound[first+i] = float32(envelope - carrier)
			if i%16 == 0 {
				levels = append(levels, float32(carrier))
			}
		}
	}
	// One level for the whole clip keeps the noise before key-up as quiet as it was.
	scale := 0.0
	if slices.Sort(levels); len(levels) > 0 && levels[len(levels)*95/100] > 0 {
		scale = fullDepth / float64(levels[len(levels)*95/100])
	}
	pcm = make([]int16, len(sound))
	for i, v := range sound {
		pcm[i] = int16(math.MaxInt16 * max(-1, min(float64(v)*scale, 1)))
	}
	return pcm, filter.RateHz, nil
}

// wav returns a file of 16-bit mono PCM, with a comment that players show.
func wav(pcm []int16, rateHz float64, comment string) []byte {
	chunk := func(id string, fields ...any) []byte {
		var body bytes.Buffer
		for _, field := range fields {
			_ = binary.Write(&body, binary.LittleEndian, field) // Each has a fixed size, and a buffer takes all.
		}
		return slices.Concat(binary.LittleEndian.AppendUint32([]byte(id), uint32(body.Len())), body.Bytes(), make([]byte, body.Len()%2))
	}
	const formatPCM, channels, sampleBytes = uint16(1), uint16(1), 2
	rate := uint32(math.Round(rateHz))
	return chunk("RIFF", []byte("WAVE"),
		chunk("fmt ", formatPCM, channels, rate, rate*sampleBytes, uint16(sampleBytes), uint16(8*sampleBytes)),
		chunk("LIST", []byte("INFO"), chunk("ICMT", []byte(comment+"\x00"))),
		chunk("data", pcm))
}
