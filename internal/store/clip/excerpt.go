package clip

import (
	"math"

	"sensed/detect/event"
	"sensed/dsp/baseband"
)

// excerptWidthHz holds a call's sidebands, with room for the demodulator's own filter.
const excerptWidthHz = 10e3

// excerpt is the part of a take that its sound is made from. It has a quarter of the samples, and begins at the same time.
type excerpt struct {
	call   event.Transmission
	reason string
	// converter has made iq, which is centred shiftHz above the channel.
	converter *baseband.DownConverter
	shiftHz   float64
	// iq is zero where the radio was elsewhere or samples were lost. segments lists the rest.
	iq       []complex64
	segments []segment
}

type segment struct{ from, to int }

// excerpt filters a finished take around its call's carrier.
func (t *take) excerpt() (*excerpt, error) {
	rateHz := t.converter.RateHz
	edgeHz := (rateHz - excerptWidthHz) / 2
	offsetHz := max(-edgeHz, min(t.call.OffsetHz-t.shiftHz, edgeHz))
	converter, err := baseband.NewDownConverter(rateHz, offsetHz, excerptWidthHz)
	if err != nil {
		return nil, err
	}
	ratio := converter.RateHz / rateHz
	length := int(float64(t.tape.end) * ratio)
	ex := &excerpt{call: t.call, reason: t.reason, converter: converter, shiftHz: t.shiftHz + offsetHz, iq: make([]complex64, 0, length+1)}
	endSegment := func() {
		if n := len(ex.segments); n > 0 {
			ex.iq = converter.Flush(ex.iq)
			ex.segments[n-1].to = len(ex.iq)
		}
	}
	padTo := func(at int) { ex.iq = append(ex.iq, make([]complex64, max(0, at-len(ex.iq)))...) }
	next := -1
	for first, x := range t.tape.play {
		if first != next {
			endSegment()
			padTo(int(math.Round(float64(first)*ratio + converter.LeadS*converter.RateHz)))
			ex.segments = append(ex.segments, segment{from: len(ex.iq)})
		}
		ex.iq, next = converter.Process(ex.iq, x), first+len(x)
	}
	endSegment()
	padTo(length)
	return ex, nil
}
