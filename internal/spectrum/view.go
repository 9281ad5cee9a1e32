package spectrum

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/baseband"
	"sensed/dsp/psd"
	"sensed/radio/band"
)

const (
	defaultChannelBins             = 256
	minViewWidthHz, maxViewWidthHz = 5e3, 200e3
)

// Request describes a view. Its errors name the fields as the API does.
type Request struct {
	// Channel is zero for the span. StepHz is the width of its step in the plan.
	Channel band.Channel
	StepHz  float64
	Method  string
	// NFFT, Order and WidthHz are 0 for their defaults.
	NFFT, Order            int
	WidthHz, LowHz, HighHz float64
	AverageS               float64
	// Bins are merged until there are at most Points, by their mean or their Peak.
	Points int
	Peak   bool
}

// Result is the density over one range of frequencies, from one tuning.
type Result struct {
	Radio             string
	StartS, DurationS float64
	// Trace is referred to the reference gain. The offsets, which need a calibration, are added to its decibels.
	psd.Trace
	GainDB, DBmOffsetDB, DBuVMOffsetDB event.Optional
}

// View makes the spectra that one client asked for.
type View struct {
	Request
	live    *Live
	capture capture
	asked   bool

	// The other fields are for a view of a channel. The converter and the averager last while the tuning does.
	centerHz, wideRateHz float64
	converter            *baseband.DownConverter
	averager             *psd.Averager
	wide, narrow         []complex64
}

// Open checks a request, and returns its view. Close must follow.
func (s *Live) Open(r Request) (v *View, err error) {
	v = &View{Request: r, live: s, capture: capture{lowHz: r.LowHz, highHz: r.HighHz, wantS: r.AverageS, full: make(chan struct{}, 1)}}
	switch v.Method, err = psd.ParseMethod(r.Method); {
	case err != nil:
	case math.IsNaN(r.AverageS):
		err = errors.New("average_s is not a number: give seconds, such as 0.2")
	case r.LowHz >= r.HighHz:
		err = errors.New("low_hz is not below high_hz: swap them")
	case r.Order != 0 && !psd.IsAR(v.Method):
		err = fmt.Errorf("%s has no order: leave it out, or give an AR method such as burg", v.Method)
	case r.Channel.FrequencyHz != 0:
		err = v.setChannel()
	case v.Method != psd.Welch || r.NFFT != 0 || r.WidthHz != 0:
		err = errors.New("the span has only welch, with fixed bins: give a channel to set method, nfft or width_hz")
	}
	if err == nil && !s.join(&v.capture) {
		err = ErrFull
	}
	return v, err
}

func (v *View) Close() { v.live.leave(&v.capture) }

func (v *View) setChannel() error {
	v.NFFT, v.WidthHz = cmp.Or(v.NFFT, defaultChannelBins), cmp.Or(v.WidthHz, min(v.StepHz, maxViewWidthHz))
	lowHz, highHz := v.Channel.FrequencyHz-v.WidthHz/2, v.Channel.FrequencyHz+v.WidthHz/2
	v.capture.wantSamples, v.capture.lowHz, v.capture.highHz = true, lowHz, highHz
	v.LowHz, v.HighHz = max(v.LowHz, lowHz), min(v.HighHz, highHz)
	switch {
	case v.WidthHz < minViewWidthHz || v.WidthHz > maxViewWidthHz:
		return fmt.Errorf("width_hz is out of range: give from %v to %v", band.Hz(minViewWidthHz), band.Hz(maxViewWidthHz))
	case v.LowHz >= v.HighHz:
		return fmt.Errorf("low_hz and high_hz leave nothing of channel %s: leave them out", v.Channel.Name)
	case v.Order >= v.NFFT/2:
		return fmt.Errorf("order %d is too high for blocks of %d samples: lower it, or raise nfft", v.Order, v.NFFT)
	}
	return nil
}

// Next waits for samples that are yet to come, and returns their spectrum.
func (v *View) Next(ctx context.Context) (r Result, err error) {
	c := &v.capture
	if !v.asked {
		v.live.ask(c)
	}
	v.asked = false
	if err := await(ctx, v.live, c.full); err != nil {
		return r, err
	}
	r = Result{Radio: strings.ToValidUTF8(c.info.Name, "?"), StartS: float64(c.first) / c.info.RateHz, DurationS: c.lengthS()}
	gain, middleHz := c.info.Gain, cmp.Or(v.Channel.FrequencyHz, c.info.CenterHz)
	if c.wantSamples {
		if err := v.live.throttle(ctx, func() (err error) { r.Trace, err = v.estimate(); return err }); err != nil {
			return r, err
		}
	} else {
		r.Trace = psd.NewTrace(floats.ScaleTo(make([]float64, len(c.sum)), 1/float64(c.slices), c.sum), c.info.CenterHz, c.info.RateHz)
		// Asking again at once leaves a waterfall without holes.
		v.live.ask(c)
		v.asked = true
	}
	r.Trace = r.Within(v.LowHz, v.HighHz).Reduce(v.Points, v.Peak)
	floats.Scale(dsp.FromDB(-gain.Scale.ExcessDB(gain.DB, middleHz)), r.Density)
	r.GainDB = event.Decibels(gain.DB, gain.Scale != nil)
	r.DBmOffsetDB, r.DBuVMOffsetDB = event.Decibels(gain.Scale.DBm(0, middleHz)), event.Decibels(gain.Scale.DBuVM(0, middleHz))
	return r, nil
}

// estimate turns the captured samples into the channel's spectrum.
func (v *View) estimate() (psd.Trace, error) {
	const chunkSamples = 4096
	info := v.capture.info
	if info.CenterHz != v.centerHz || info.RateHz != v.wideRateHz {
		converter, err := baseband.NewDownConverter(info.RateHz, v.Channel.FrequencyHz-info.CenterHz, v.WidthHz)
		if err != nil {
			return psd.Trace{}, err
		}
		averager, err := psd.NewAverager(v.Method, psd.Options{Samples: v.NFFT, Order: v.Order, RateHz: converter.RateHz})
		if err != nil {
			return psd.Trace{}, err
		}
		v.converter, v.averager, v.centerHz, v.wideRateHz = converter, averager, info.CenterHz, info.RateHz
		v.wide = make([]complex64, chunkSamples)
	}
	v.narrow = v.narrow[:0]
	for rest, size := v.capture.samples, info.Format.Size(); len(rest) > 0; {
		wide := v.wide[:min(len(rest)/size, chunkSamples)]
		info.Format.Decode(wide, rest)
		v.narrow, rest = v.converter.Process(v.narrow, wide), rest[len(wide)*size:]
	}
	v.narrow = v.converter.Flush(v.narrow)
	addErr := v.averager.Add(v.narrow)
	density, err := v.averager.Take()
	if err := cmp.Or(addErr, err); err != nil {
		return psd.Trace{}, err
	}
	return psd.NewTrace(density, v.Channel.FrequencyHz, v.converter.RateHz), nil
}
