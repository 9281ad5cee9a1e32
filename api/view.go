package api

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/floats"

	"sensed/dsp"
	"sensed/dsp/baseband"
	"sensed/dsp/psd"
	"sensed/radio/band"
)

const (
	defaultChannelBins             = 256
	minViewWidthHz, maxViewWidthHz = 5e3, 200e3
)

// Spectrum is the density over one range of frequencies, from one tuning.
type Spectrum struct {
	Radio     string     `json:"radio"`
	Method    string     `json:"method"`
	Channel   string     `json:"channel,omitempty" doc:"Absent for the span"`
	StartS    float64    `json:"start_s" doc:"Seconds from the first sample"`
	DurationS float64    `json:"duration_s" doc:"The length that was averaged"`
	LowHz     float64    `json:"low_hz" doc:"The lower edge of the first point"`
	HighHz    float64    `json:"high_hz" doc:"The upper edge of the last point"`
	StepHz    float64    `json:"step_hz" doc:"Point k is centred on low_hz + (k + 0.5) * step_hz"`
	PSDDBFSHz []*float64 `json:"psd_dbfs_hz" nullable:"false" doc:"Null where there is no power at all"`
}

type spectrumQuery struct {
	Channel  string  `query:"channel" doc:"A channel's name or frequency. Without it, the span"`
	Method   string  `query:"method" default:"welch" doc:"The span has only welch"`
	NFFT     int     `query:"nfft" enum:"16,32,64,128,256,512,1024,2048,4096" doc:"A channel's bins, and the samples in a block: 256 by default"`
	Order    int     `query:"order" minimum:"0" maximum:"64" doc:"Of an AR method. By default it is chosen for each block"`
	WidthHz  string  `query:"width_hz" doc:"Around a channel: one step of the plan by default"`
	LowHz    string  `query:"low_hz" doc:"Leave out what is lower"`
	HighHz   string  `query:"high_hz" doc:"Leave out what is higher"`
	Points   int     `query:"points" default:"4096" minimum:"1" maximum:"16384" doc:"Merge bins until there are at most this many"`
	Reduce   string  `query:"reduce" default:"mean" enum:"mean,peak" doc:"How bins are merged"`
	AverageS float64 `query:"average_s" default:"0.2" minimum:"0.04" maximum:"5" doc:"The length to average"`
}

// view makes the spectra that one client asked for.
type view struct {
	spectrumQuery
	spectra       *Spectra
	capture       capture
	asked         bool
	lowHz, highHz float64

	// The rest serves a channel. The converter and the averager last while the tuning does.
	channel              band.Channel
	widthHz              float64
	centerHz, wideRateHz float64
	converter            *baseband.DownConverter
	averager             *psd.Averager
	wide, narrow         []complex64
}

func (b *Board) newView(q spectrumQuery) (v *view, err error) {
	v = &view{spectrumQuery: q, spectra: &b.spectra, highHz: math.Inf(1), lowHz: math.Inf(-1)}
	if v.Method, err = psd.ParseMethod(q.Method); err != nil {
		return nil, err
	}
	for _, p := range []struct {
		name, text string
		hz         *float64
	}{{"low_hz", q.LowHz, &v.lowHz}, {"high_hz", q.HighHz, &v.highHz}, {"width_hz", q.WidthHz, &v.widthHz}} {
		if p.text != "" {
			hz, err := band.ParseHz(p.text)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", p.name, err)
			}
			*p.hz = float64(hz)
		}
	}
	switch {
	case math.IsNaN(q.AverageS):
		return nil, fmt.Errorf("average_s is not a number: give seconds, such as 0.2")
	case v.lowHz >= v.highHz:
		return nil, fmt.Errorf("low_hz is not below high_hz: swap them")
	case q.Order != 0 && !psd.IsAR(v.Method):
		return nil, fmt.Errorf("%s has no order: leave it out, or give an AR method such as burg", v.Method)
	}
	v.capture = capture{lowHz: v.lowHz, highHz: v.highHz, wantS: q.AverageS, full: make(chan struct{}, 1)}
	if q.Channel != "" {
		return v, v.aim(b)
	}
	if v.Method != psd.Welch || q.NFFT != 0 || q.WidthHz != "" {
		return nil, fmt.Errorf("the span has only welch, with fixed bins: give a channel to set method, nfft or width_hz")
	}
	return v, nil
}

// aim points the view at its channel.
func (v *view) aim(b *Board) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	c := b.find(v.Channel)
	if c == nil {
		return notInPlan(v.Channel)
	}
	v.channel, v.NFFT = c.Channel, cmp.Or(v.NFFT, defaultChannelBins)
	v.widthHz = cmp.Or(v.widthHz, min(b.plan.WidthHz(c.FrequencyHz), maxViewWidthHz))
	lowHz, highHz := c.FrequencyHz-v.widthHz/2, c.FrequencyHz+v.widthHz/2
	v.capture.wantSamples, v.capture.lowHz, v.capture.highHz = true, lowHz, highHz
	v.lowHz, v.highHz = max(v.lowHz, lowHz), min(v.highHz, highHz)
	switch {
	case v.widthHz < minViewWidthHz || v.widthHz > maxViewWidthHz:
		return fmt.Errorf("width_hz is out of range: give from %v to %v", band.Hz(minViewWidthHz), band.Hz(maxViewWidthHz))
	case v.lowHz >= v.highHz:
		return fmt.Errorf("low_hz and high_hz leave nothing of channel %s: leave them out", c.Name)
	case v.Order >= v.NFFT/2:
		return fmt.Errorf("order %d is too high for blocks of %d samples: lower it, or raise nfft", v.Order, v.NFFT)
	}
	return nil
}

// next waits for samples that are yet to come, and returns their spectrum.
func (v *view) next(ctx context.Context) (Spectrum, error) {
	c := &v.capture
	if !v.asked {
		v.spectra.ask(c)
	}
	v.asked = false
	if err := await(ctx, v.spectra, c.full); err != nil {
		return Spectrum{}, err
	}
	s := Spectrum{
		Radio: strings.ToValidUTF8(c.info.Name, "?"), Method: v.Method, Channel: v.channel.Name,
		StartS: milli(float64(c.first) / c.info.RateHz), DurationS: milli(c.lengthS()),
	}
	var trace psd.Trace
	if c.wantSamples {
		if err := v.spectra.ration(ctx, func() (err error) { trace, err = v.estimate(); return err }); err != nil {
			return s, err
		}
	} else {
		trace = psd.NewTrace(floats.ScaleTo(make([]float64, len(c.sum)), 1/float64(c.slices), c.sum), c.info.CenterHz, c.info.RateHz)
		// Asking again at once leaves a waterfall without holes.
		v.spectra.ask(c)
		v.asked = true
	}
	trace = trace.Within(v.lowHz, v.highHz).Reduce(v.Points, v.Reduce == "peak")
	s.LowHz, s.HighHz, s.StepHz = milli(trace.Hz(0)-trace.StepHz/2), milli(trace.Hz(len(trace.Density))-trace.StepHz/2), trace.StepHz
	s.PSDDBFSHz = make([]*float64, len(trace.Density))
	for k, density := range trace.Density {
		s.PSDDBFSHz[k] = Level(dsp.DB(density))
	}
	return s, nil
}

// estimate turns the captured samples into the channel's spectrum.
func (v *view) estimate() (psd.Trace, error) {
	const chunkSamples = 4096
	info := v.capture.info
	if info.CenterHz != v.centerHz || info.RateHz != v.wideRateHz {
		converter, err := baseband.NewDownConverter(info.RateHz, v.channel.FrequencyHz-info.CenterHz, v.widthHz)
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
	return psd.NewTrace(density, v.channel.FrequencyHz, v.converter.RateHz), nil
}
