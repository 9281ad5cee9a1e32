package clip

import (
	"math"
	"math/cmplx"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/am"
	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
)

func TestPulsesKeepTheirTimesAcrossLostSamples(t *testing.T) {
	const blockS, pulseS = 0.1, 0.5e-3
	info := radio.Info{CenterHz: 127e6, RateHz: 250e3, Format: iq.CF32}
	// The third block is lost. Each pulse is so near a stretch's end that only a flush brings it out.
	pulsesS := []float64{0.18, 0.38}
	var got *excerpt
	c := cutter{finished: func(t *excerpt) { got = t }}
	for _, block := range []int64{0, 1, 3} {
		x := make([]complex64, int(blockS*info.RateHz))
		first := block * int64(len(x))
		for i := range x {
			atS, envelope := float64(first+int64(i))/info.RateHz, 0.1
			for _, peakS := range pulsesS {
				envelope += 0.02 * math.Exp(-math.Pow((atS-peakS)/pulseS, 2))
			}
			x[i] = complex64(cmplx.Rect(envelope, 2*math.Pi*(towerHz-info.CenterHz)*atS))
		}
		data := make([]byte, len(x)*iq.CF32.Size())
		iq.CF32.Encode(data, x)
		if c.add(samples{Block: iq.Block{First: first, Format: iq.CF32, Data: data}, info: info}); block == 0 {
			c.follow(event.Call{Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}}}, reasonChannel)
		}
	}
	c.finish(c.excerpts[0])
	const audioHz = am.RateHz
	pcm, err := got.audio()
	if err != nil || len(got.segments) != len(pulsesS) {
		t.Fatalf("got stretches %v and %v", got.segments, err)
	}
	for i, h := range got.segments {
		rateHz, peak := got.converter.RateHz, h.from
		for k := h.from; k < h.to; k++ {
			if dsp.Power32(got.iq[k]) > dsp.Power32(got.iq[peak]) {
				peak = k
			}
		}
		// A stretch's place and the peak's are each rounded to a sample.
		if atS := got.firstS + float64(peak)/rateHz; math.Abs(atS-pulsesS[i]) > 1/rateHz {
			t.Errorf("the pulse at %g s is at %.6f s in the IQ", pulsesS[i], atS)
		}
		// Taking the carrier out of the envelope also brings the peak forward, by half a sample.
		from := int(float64(h.from) / rateHz * audioHz)
		sound := pcm[from:int(float64(h.to)/rateHz*audioHz)]
		if atS := got.firstS + float64(from+slices.Index(sound, slices.Max(sound)))/audioHz; math.Abs(atS-pulsesS[i]) > 2.0/audioHz {
			t.Errorf("the pulse at %g s is at %.6f s in the audio", pulsesS[i], atS)
		}
	}
}

// An alert comes before the call's start when one update holds both that start and a pulse.
func TestAnAlertNamesAClipOfAChosenChannelInEitherOrder(t *testing.T) {
	call := event.Call{Transmission: event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}}}
	for _, reasons := range [][]string{{reasonChannel, event.AlertBlockedCall}, {event.AlertBlockedCall, reasonChannel}} {
		var c cutter
		c.add(samples{Block: iq.Block{Format: iq.CU8, Data: make([]byte, 1000)}, info: radio.Info{CenterHz: 127e6, RateHz: 250e3, Format: iq.CU8}})
		for _, reason := range reasons {
			c.follow(call, reason)
		}
		if got := c.excerpts[0].reason; got != event.AlertBlockedCall {
			t.Errorf("%q gave the reason %q", reasons, got)
		}
	}
}
