package inject

import (
	"context"
	"fmt"
	"slices"

	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/radio"
)

const (
	// UsualCallS is the length of the calls in the simulated experiments, and of those that a recording has room for.
	UsualCallS = 2
	// ShortestCallS is about the briefest spoken word, and LongestCallS a long clearance.
	ShortestCallS, LongestCallS = 0.25, 10
	// As in the simulated experiments, calls come in rounds after longestLeadS. They start within longestJitterS, and
	// the next round waits restS, in which the tracker lets go of a faint call.
	longestLeadS, longestJitterS, restS = 4, 1.2, 0.8
	// A spectrum is kept for each stepSlices, about 0.1 s, in cells of cellBins, about 2.3 kHz.
	stepSlices, cellBins = 5, 4
	// mostCells bounds a survey to 40 MB. A longer recording has its rounds spread out.
	mostCells = 1e7
	// railLevel is the magnitude from which a value lies at a converter's limit.
	railLevel = 0.99
)

// Survey is the recording's own spectrum, wherever calls may go.
type Survey struct {
	CallS float64

	rateHz, jitterS, stepS, cellHz float64
	// A round begins at every stride samples from lead on, and its calls lie within window samples.
	lead, stride, window int64
	rounds               []*round
	// quietest is the noise density that a narrow or filtered recording has in its pauses, or 0.
	quietest float64
	// peak is the largest magnitude of I or Q in the rounds.
	peak float32
}

// round is an unbroken run of samples at one centre.
type round struct {
	first    int64
	centerHz float64
	// steps holds the density in each cell, from the lowest frequency up.
	steps [][]float32
}

// neededS is the shortest recording that leaves time before a call to hear the noise, and to vary its start.
func neededS(callS float64) float64 { return 1.5*callS + 0.2 }

// NewSurvey prepares for calls of callS. With 0, they are halved from UsualCallS until they fit the recording.
func NewSurvey(info radio.Info, callS float64) (*Survey, error) {
	lengthS := float64(info.Samples) / info.RateHz
	if callS == 0 {
		for callS = UsualCallS; callS > ShortestCallS && lengthS < neededS(callS); {
			callS /= 2
		}
	}
	if lengthS < neededS(callS) {
		return nil, fmt.Errorf("%s: %.3g s of samples has no room for a call of %g s: record at least %.3g s", info.Name, lengthS, callS, neededS(callS))
	}
	bins, frames := dsp.Geometry(info.RateHz)
	spareS := 0.4 * (lengthS - callS)
	s := &Survey{
		CallS: callS, rateHz: info.RateHz, quietest: info.NoiseDensity, jitterS: min(longestJitterS, spareS),
		stepS: float64(stepSlices*frames*bins/2) / info.RateHz, cellHz: cellBins * info.RateHz / float64(bins),
	}
	s.lead, s.window = int64(min(longestLeadS, spareS)*s.rateHz), int64((s.jitterS+callS)*s.rateHz)
	mostRounds := mostCells / (float64(bins/cellBins) * (s.jitterS + callS) / s.stepS)
	s.stride = max(s.window+int64(restS*s.rateHz), int64(float64(info.Samples)/mostRounds))
	return s, nil
}

// Read surveys the recording. A round in which samples were lost, or the centre changed, is not used.
func (s *Survey) Read(ctx context.Context, src radio.Source) error {
	slicer := dsp.NewSlicer(s.rateHz, src.Info().Format, 1)
	var r *round
	var samples []complex64
	var step []float32
	// first is where the next round begins, and next the position that its samples have reached.
	first, next, summed := s.lead, int64(0), 0
	return eval.EachBlock(ctx, src, eval.BlockBytes, func(block iq.Block) error {
		for ; first < block.End(); first, r = first+s.stride, nil {
			if first >= block.First {
				r, next, summed = &round{first: first, centerHz: src.Info().CenterHz}, first, 0
				slicer.Restart(first)
			} else if r == nil || block.Gap || block.First != next {
				continue
			}
			end, size := min(first+s.window, block.End()), int64(block.Format.Size())
			data := block.Data[(next-block.First)*size : (end-block.First)*size]
			samples = slices.Grow(samples[:0], int(end-next))[:end-next]
			block.Format.Decode(samples, data)
			for _, x := range samples {
				s.peak = max(s.peak, real(x), -real(x), imag(x), -imag(x))
			}
			for len(data) > 0 {
				slice, rest, err := slicer.Feed(data)
				if err != nil {
					return fmt.Errorf("%s: %w", src.Info().Name, err)
				}
				if data = rest; slice == nil {
					break
				}
				if summed%stepSlices == 0 {
					step = make([]float32, slicer.Bins/cellBins)
				}
				for k, power := range slice.Sum {
					step[k/cellBins] += power * float32(slice.Scale/(stepSlices*cellBins))
				}
				if summed++; summed%stepSlices == 0 {
					r.steps = append(r.steps, step)
				}
			}
			if next = end; next < first+s.window {
				break
			}
			s.rounds = append(s.rounds, r)
		}
		return nil
	})
}

// noise returns the noise density at a frequency, over a call that begins startS into a round. Only the part of the
// span from lowHz to highHz is looked at. It fails where the recording has a signal of its own, or no noise.
func (s *Survey) noise(r *round, startS, frequencyHz, lowHz, highHz float64) (density float64, ok bool) {
	const (
		// The noise is the median within nearHz, which a line or two do not move. A signal that fills that much
		// shows against the median within farHz.
		nearHz, farHz = 8.5e3, 25e3
		// A signal of busyCN0Hz, 45 dB-Hz, is what makes a channel unknown. Fainter spurs are a part of the site.
		busyCN0Hz = 31600
		// Noise that rises by burstRatio during the call has a wide burst in it.
		burstRatio = 4
		// A filter's stopband lies over stopRatio, 15 dB, below the span's median. No call would arrive there whole.
		stopRatio = 30
	)
	var scratch, near []float32
	median := func(cells []float32) float64 {
		scratch = append(scratch[:0], cells...)
		return float64(dsp.Quantile(scratch, 0.5))
	}
	within := func(step []float32, reachHz float64) []float32 {
		cell := func(hz float64) float64 { return (hz-r.centerHz)/s.cellHz + float64(len(step))/2 }
		middle, reach := int(cell(frequencyHz)), int(reachHz/s.cellHz)
		return step[max(middle-reach, int(cell(lowHz)), 0):min(middle+reach+1, int(cell(highHz))+1, len(step))]
	}
	steps := r.steps[int(startS/s.stepS):min(int((startS+s.CallS)/s.stepS)+1, len(r.steps))]
	for _, step := range steps {
		cells, floor := within(step, nearHz), median(within(step, farHz))
		if highHz-lowHz < farHz && s.quietest > 0 {
			// So narrow a passband may be full of one signal.
			floor = min(floor, s.quietest)
		}
		excess := 0.0
		for _, cell := range cells {
			excess += (float64(cell) - floor) * s.cellHz
		}
		if !(excess < busyCN0Hz*floor) {
			return 0, false
		}
		near = append(near, float32(median(cells)))
		density += float64(near[len(near)-1]) / float64(len(steps))
	}
	return density, float64(slices.Max(near)) < burstRatio*median(near) && density*stopRatio > median(within(steps[0], s.rateHz))
}
