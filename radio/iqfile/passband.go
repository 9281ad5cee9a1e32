package iqfile

import (
	"cmp"
	"context"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
)

// stretch is a short part of a recording.
type stretch struct {
	samples []complex64
	power   float64
}

// measurePassband finds the filter and the noise of a recording that is narrow or filtered, from its quietest
// stretches. Samples that cannot be read are passed over, since Read reports them.
func (f *File) measurePassband() {
	// Stretches that are up to alikeRatio louder than the quietest hold nothing more than it does.
	const alikeRatio = 1.25
	bins, _ := dsp.Geometry(f.info.RateHz)
	narrow := dsp.Padding(bins) > 1
	// A wide recording of 8 bits comes straight from a radio.
	if !narrow && f.info.Format.Size() == iq.CU8.Size() {
		return
	}
	quietest := f.quietestStretches(narrow)
	if len(quietest) == 0 {
		return
	}
	// The very quietest may hold a dropout, or the ramp of a squelch.
	quietest = quietest[min(1, len(quietest)-1):]
	var alike [][]complex64
	for _, s := range quietest {
		if s.power <= alikeRatio*quietest[0].power {
			alike = append(alike, s.samples)
		}
	}
	if p := dsp.FindPassband(alike, f.info.RateHz, f.info.Format.Step()); narrow || p.Filtered {
		f.info.PassbandHz, f.info.NoiseDensity = min(p.WidthHz, cmp.Or(f.info.PassbandHz, p.WidthHz)), p.NoiseDensity
	}
}

// quietestStretches returns the quietest of some stretches that are spread over the recording, in order of power.
func (f *File) quietestStretches(narrow bool) (quietest []stretch) {
	// A stretch of a narrow recording is about 50 ms, which fits between the calls of a busy channel. Reading takes a few
	// milliseconds in all, and covers the whole of a narrow one of up to 40 s.
	const stretchFrames, kept, narrowSamples, wideSamples = 36, 9, 1 << 21, 1 << 19
	length, budget := int64(stretchFrames*dsp.PassbandBins(f.info.RateHz)), int64(wideSamples)
	if narrow {
		budget = narrowSamples
	}
	last := &f.segments[len(f.segments)-1]
	total, reader := last.index+last.samples, *f
	buf, samples := make([]byte, int(length)*f.info.Format.Size()), make([]complex64, length)
	for at := int64(0); at+length <= total; at += max(length, total/(budget/length)) {
		for at >= f.segments[reader.next].index+f.segments[reader.next].samples {
			reader.next++
		}
		one := reader
		one.done = at - f.segments[one.next].index
		block, err := one.Read(context.Background(), buf)
		if reader.scratch = one.scratch; err != nil || block.Len() < len(samples) {
			continue
		}
		block.Format.Decode(samples, block.Data)
		power, live := meanPower(samples)
		if i, _ := slices.BinarySearchFunc(quietest, power, func(s stretch, power float64) int { return cmp.Compare(s.power, power) }); live && i < kept {
			quietest = slices.Insert(quietest[:min(len(quietest), kept-1)], i, stretch{slices.Clone(samples), power})
		}
	}
	return quietest
}

// meanPower also reports whether the samples are finite, and free of the constant runs that a squelch leaves.
func meanPower(x []complex64) (power float64, live bool) {
	// Noise of half a quantiser's step does not repeat a sample so often.
	const blankSamples = 48
	run := 0
	for i, v := range x {
		if run++; i == 0 || v != x[i-1] {
			run = 0
		} else if run == blankSamples {
			return 0, false
		}
		power += float64(dsp.Power32(v))
	}
	return power / float64(len(x)), power < 1e20
}
