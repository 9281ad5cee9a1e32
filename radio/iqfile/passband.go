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
	narrow := dsp.Narrow(f.info.RateHz)
	// A wide recording of 8 bits comes straight from a radio.
	if !narrow && f.info.Format.Size() == iq.CU8.Size() {
		return
	}
	quietest, centers := f.sampleStretches(narrow)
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
	p := dsp.FindPassband(alike, f.info.RateHz, f.info.Format.Step())
	if p.Filtered && !narrow {
		// A large DC offset looks like a signal in a very narrow filter. A real filter shows without it too.
		if without := dsp.FindPassband(withoutMeans(alike), f.info.RateHz, f.info.Format.Step()); !without.Filtered {
			p = without
		}
	}
	// No radio gives less than radioHz, so such a recording was cut from a wider one. A radio's own offset may flicker like AM.
	const radioHz = 200e3
	if f.info.CarrierOnCenter = p.WidthHz < radioHz && isCarrier(centers); narrow || p.Filtered {
		f.info.PassbandHz, f.info.NoiseDensity = min(p.WidthHz, cmp.Or(f.info.PassbandHz, p.WidthHz)), p.NoiseDensity
	}
}

// withoutMeans takes each stretch's mean out of it, in place.
func withoutMeans(stretches [][]complex64) [][]complex64 {
	for _, x := range stretches {
		mean := complex64(dsp.Mean(x))
		for i := range x {
			x[i] -= mean
		}
	}
	return stretches
}

// isCarrier reports whether what is on the centre at the start of a recording is modulated now and then. A call that comes
// up there later changes the amplitude.
func isCarrier(centers []dsp.Center) bool {
	const sameRatio, leastShare = 1.5, 0.1
	modulated := 0
	for _, c := range centers {
		if ratio := c.Amplitude / centers[0].Amplitude; c.Modulated && max(ratio, 1/ratio) < sameRatio {
			modulated++
		}
	}
	return float64(modulated) > leastShare*float64(len(centers))
}

// sampleStretches reads stretches that are spread over the recording. It returns the quietest, in order of power, and the
// centre of each, in order of time.
func (f *File) sampleStretches(narrow bool) (quietest []stretch, centers []dsp.Center) {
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
		if !live {
			continue
		}
		centers = append(centers, dsp.MeasureCenter(samples, f.info.RateHz))
		if i, _ := slices.BinarySearchFunc(quietest, power, func(s stretch, power float64) int { return cmp.Compare(s.power, power) }); i < kept {
			quietest = slices.Insert(quietest[:min(len(quietest), kept-1)], i, stretch{slices.Clone(samples), power})
		}
	}
	return quietest, centers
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
