package strength

import (
	"cmp"
	"context"
	"slices"

	"sensed/detect/event"
	"sensed/dsp/baseband"
	"sensed/dsp/iq"
	"sensed/dsp/psd"
	"sensed/internal/lab/eval"
	"sensed/radio"
)

const (
	// longestS of a box is measured. It bounds the memory, and how far a carrier drifts.
	longestS = 5
	// The noise is read on flanks of a quarter of a box's width, and at least leastFlankHz.
	leastFlankHz = 6e3
	// Lines that outlast a box are looked for over asideS, and clearS away from it since a person's edges are rough.
	asideS, clearS = 0.5, 0.3
	// ReachS is how far the measurement looks before and after a box.
	ReachS = asideS + clearS
)

// Box holds one signal.
type Box struct {
	StartS, DurationS, LowHz, HighHz float64
	// Alone says that no call shares its frequencies within ReachS, so a line on both sides of it is not its own.
	Alone bool
}

// Measure reads src to its end, and returns each box's mean C/N0 in dB-Hz. That is unknown where nothing in the box
// stands out of the noise.
func Measure(ctx context.Context, src radio.Source, boxes []Box) ([]event.Optional, error) {
	spectra := make([]struct{ before, during, after *spectrum }, len(boxes))
	levels := make([]event.Optional, len(boxes))
	rateHz := src.Info().RateHz
	var waiting, open []*probe
	for i, b := range boxes {
		s, left := &spectra[i], 0
		add := func(into **spectrum, startS, durationS float64) {
			left++
			waiting = append(waiting, &probe{box: b, first: int64(startS * rateHz), end: int64((startS + durationS) * rateHz), done: func(got *spectrum) {
				*into = got
				if left--; left == 0 {
					levels[i] = s.during.without(s.before, s.after).level()
					s.before, s.during, s.after = nil, nil, nil
				}
			}})
		}
		if add(&s.during, b.StartS, min(b.DurationS, longestS)); b.Alone {
			add(&s.before, b.StartS-ReachS, asideS)
			add(&s.after, b.StartS+b.DurationS+clearS, asideS)
		}
	}
	slices.SortStableFunc(waiting, func(a, b *probe) int { return cmp.Compare(a.first, b.first) })
	var samples []complex64
	err := eval.EachBlock(ctx, src, eval.BlockBytes, func(block iq.Block) error {
		for ; len(waiting) > 0 && waiting[0].first < block.End(); waiting = waiting[1:] {
			open = append(open, waiting[0])
		}
		if len(open) > 0 {
			samples = slices.Grow(samples[:0], block.Len())[:block.Len()]
			block.Format.Decode(samples, block.Data)
		}
		open = slices.DeleteFunc(open, func(p *probe) bool {
			more := p.hear(src.Info(), block.First, samples)
			if !more {
				p.finish()
			}
			return !more
		})
		return nil
	})
	for _, p := range slices.Concat(open, waiting) {
		p.finish()
	}
	return levels, err
}

// probe gathers the narrowband IQ of a box and its flanks, from position first up to end.
type probe struct {
	box        Box
	first, end int64
	done       func(*spectrum)

	converter *baseband.DownConverter
	// centerHz is the recording's, and lowHz and highHz bound what the converter passes.
	centerHz, lowHz, highHz float64
	narrow                  []complex64
}

// hear takes samples that begin at position first, and reports whether it wants more.
func (p *probe) hear(info radio.Info, first int64, samples []complex64) bool {
	if p.converter == nil {
		flankHz := max(leastFlankHz, (p.box.HighHz-p.box.LowHz)/4)
		// The margin keeps rounding from putting an edge outside the span.
		reachHz := info.RateHz/2 - 1
		p.centerHz = info.CenterHz
		p.lowHz, p.highHz = max(p.box.LowHz-flankHz, info.CenterHz-reachHz), min(p.box.HighHz+flankHz, info.CenterHz+reachHz)
		var err error
		if p.converter, err = baseband.NewDownConverter(info.RateHz, (p.lowHz+p.highHz)/2-info.CenterHz, p.highHz-p.lowHz); err != nil {
			return false
		}
	}
	from, to := max(p.first-first, 0), min(p.end-first, int64(len(samples)))
	if info.CenterHz != p.centerHz || from >= to {
		return false
	}
	p.narrow = p.converter.Process(p.narrow, samples[from:to])
	return first+to < p.end && len(p.narrow) < psd.MaxSamples
}

func (p *probe) finish() {
	var s *spectrum
	if p.converter != nil {
		s = newSpectrum(p.converter.Flush(p.narrow), p.converter.RateHz, p.lowHz, p.highHz, p.box)
	}
	p.converter, p.narrow = nil, nil
	p.done(s)
}
