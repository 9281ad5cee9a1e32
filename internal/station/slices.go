package station

import (
	"context"
	"errors"
	"io"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/store/spectrogram"
	"sensed/radio"
	"sensed/radio/band"
)

// ReplaySlices analyses src to its end for Options.Slices alone. Unlike Replay, it accepts samples in which no channel can be observed.
func ReplaySlices(ctx context.Context, src radio.Source, opts Options) error {
	p := newPipeline(opts, event.Discard)
	if err := drain(ctx, src, p); !errors.Is(err, io.EOF) {
		return err
	}
	return p.refuseDead()
}

// noteGain takes the gain of a block that is about to be analysed.
func (p *pipeline) noteGain(gain radio.Gain, block iq.Block) {
	if gain.Changing {
		p.steadyFrom = block.End()
	} else if gain.DB != p.info.Gain.DB {
		p.steadyFrom = block.First
	}
	p.info.Gain = gain
}

// storeSlice offers a slice to Options.Slices, dated, corrected and referred to the reference gain as calls are.
// It leaves out one that is dead, or has samples whose gain is not known.
func (p *pipeline) storeSlice(slice *dsp.Slice, samples int) {
	if p.opts.Slices == nil || slice.First < p.steadyFrom || p.sensor.Status().Dead {
		return
	}
	info, gain := &p.info, p.info.Gain
	lengthS := float64(samples) / info.RateHz
	middleS := float64(slice.First)/info.RateHz + lengthS/2
	// One crystal sets both the centre and the rate.
	correction := p.calibrator.CorrectHz(1)
	s := spectrogram.Slice{
		Radio: info.Name, Middle: p.utc(p.originAt(middleS), middleS), MiddleS: middleS, LengthS: lengthS,
		Power: slice.Sum, Scale: slice.Scale * dsp.FromDB(-gain.Scale.ExcessDB(gain.DB, info.CenterHz)),
		CenterHz: info.CenterHz * correction, RateHz: info.RateHz * correction,
		PassbandHz: info.Within(band.WatchedShare), Owned: band.Range(p.owned),
	}
	if r := p.pulse.receiver; r != nil {
		// Two radios may have opened with the same name.
		if s.Radio = r.radio.Name; r.hopper != nil {
			s.Hops = len(r.hopper.hops)
		}
	}
	s.DBmOffsetDB, s.Calibrated = gain.Scale.DBm(0, info.CenterHz)
	p.opts.Slices(s)
}
