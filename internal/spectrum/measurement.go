package spectrum

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"sensed/dsp"
	"sensed/dsp/baseband"
	"sensed/dsp/psd"
	"sensed/internal/cli/config"
	"sensed/radio"
	"sensed/radio/band"
)

// Measurement averages the spectrum of a recording by several methods in one pass.
type Measurement struct {
	Methods []string
	// Bins is the length of the result. Samples is the length of each block that is averaged, or ARSamples for an AR method.
	Bins, Samples, ARSamples, Order int
	FromS, ToS                      float64
	// ChannelHz is 0 for the span.
	ChannelHz, WidthHz float64

	averagers []*psd.Averager
	converter *baseband.DownConverter
	// tunedHz is the centre of the latest samples used, and rateHz that of what is averaged.
	tunedHz, rateHz float64
}

// Measure returns a trace for each method.
func (m *Measurement) Measure(ctx context.Context, source radio.Source) ([]psd.Trace, error) {
	if err := m.read(ctx, source); err != nil {
		return nil, err
	}
	var traces []psd.Trace
	for _, averager := range m.averagers {
		density, err := averager.Take()
		if errors.Is(err, psd.ErrTooShort) {
			return nil, fmt.Errorf("%s: %w: use a longer stretch, or a lower --order", source.Info().Name, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Info().Name, err)
		}
		trace := psd.NewTrace(density, m.tunedHz, m.rateHz)
		if m.converter != nil {
			trace = psd.NewTrace(density, m.ChannelHz, m.rateHz).Within(m.ChannelHz-m.WidthHz/2, m.ChannelHz+m.WidthHz/2)
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

func (m *Measurement) read(ctx context.Context, source radio.Source) error {
	const chunkSamples = 1 << 14
	info := source.Info()
	buf, wide := make([]byte, chunkSamples*info.Format.Size()), make([]complex64, chunkSamples)
	position := func(s float64) int64 { return int64(min(math.Round(s*info.RateHz), 1<<62)) }
	from, to := position(m.FromS), position(m.ToS)
	var narrow []complex64
	var inRange bool
	var next, end int64
	for end < to {
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		info, end = source.Info(), block.End()
		first, last := max(block.First, from), min(end, to)
		if first >= last {
			continue
		}
		if inRange = true; m.ChannelHz != 0 && math.Abs(m.ChannelHz-info.CenterHz)+m.WidthHz/2 > info.RateHz/2 {
			continue
		}
		if m.averagers == nil || block.Gap || first != next {
			if err := m.flush(info, next); err != nil {
				return err
			}
			if err := m.restart(info, float64(first)/info.RateHz); err != nil {
				return fmt.Errorf("%s: %w", info.Name, err)
			}
		}
		x := wide[:last-first]
		block.Format.Decode(x, block.Data[(first-block.First)*int64(block.Format.Size()):])
		if next = last; m.converter != nil {
			narrow = m.converter.Process(narrow[:0], x)
			x = narrow
		}
		if err := m.add(x, info, first); err != nil {
			return err
		}
	}
	switch {
	case m.averagers != nil:
		return m.flush(info, next)
	case inRange:
		return config.Bad("channel", fmt.Errorf("%v, %v wide, does not lie within the %v to %v of %s: give a channel in that span",
			band.Hz(m.ChannelHz), band.Hz(m.WidthHz), band.Hz(info.CenterHz-info.RateHz/2), band.Hz(info.CenterHz+info.RateHz/2), info.Name))
	case end <= from:
		return config.Bad("from", fmt.Errorf("%s ends at %.3f s: give an earlier time", info.Name, float64(end)/info.RateHz))
	}
	return config.Bad("to", fmt.Errorf("%s has no samples from %g to %g s: give a wider range", info.Name, m.FromS, m.ToS))
}

// add gives every method the samples that came from near a position in the recording.
func (m *Measurement) add(x []complex64, info radio.Info, position int64) error {
	for _, averager := range m.averagers {
		if err := averager.Add(x); errors.Is(err, dsp.ErrNotFinite) {
			return fmt.Errorf("%s: %w near %.2f s: check the sample format, or leave that part out with --from or --to", info.Name, err, float64(position)/info.RateHz)
		} else if err != nil {
			return fmt.Errorf("%s: %w", info.Name, err)
		}
	}
	return nil
}

// flush adds what the converter still holds of the samples that ended at position end.
func (m *Measurement) flush(info radio.Info, end int64) error {
	if m.converter == nil {
		return nil
	}
	return m.add(m.converter.Flush(nil), info, end)
}

// restart prepares for samples that do not continue any before.
func (m *Measurement) restart(info radio.Info, atS float64) (err error) {
	switch {
	case m.averagers != nil && info.CenterHz == m.tunedHz:
	case m.ChannelHz != 0:
		if m.converter, err = baseband.NewDownConverter(info.RateHz, m.ChannelHz-info.CenterHz, m.WidthHz); err != nil {
			return err
		}
		m.tunedHz, m.rateHz = info.CenterHz, m.converter.RateHz
	case m.averagers != nil:
		return fmt.Errorf("the centre moves from %v to %v at %g s: pick one tuning with --from and --to, or give --channel", band.Hz(m.tunedHz), band.Hz(info.CenterHz), atS)
	default:
		m.tunedHz, m.rateHz = info.CenterHz, info.RateHz
	}
	for _, averager := range m.averagers {
		averager.Break()
	}
	for _, method := range m.Methods[len(m.averagers):] {
		o := psd.Options{Samples: m.Samples, NFFT: m.Bins, RateHz: m.rateHz}
		if psd.IsAR(method) {
			o.Samples, o.Order = m.ARSamples, m.Order
		}
		averager, err := psd.NewAverager(method, o)
		if err != nil {
			return err
		}
		m.averagers = append(m.averagers, averager)
	}
	return nil
}
