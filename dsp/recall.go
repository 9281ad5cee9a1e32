package dsp

import (
	"math"

	"sensed/dsp/fft"
)

// RecalledSlices is how many of the latest slices can be looked at again.
const RecalledSlices = 4

// recall keeps the samples of the latest slices, for questions that are too
// rare to answer for every bin of every slice.
type recall struct {
	// buffers take turns at being filled, so keeping them copies nothing.
	buffers [RecalledSlices + 1][]byte
	// frames remembers which were cut out of each.
	frames  [RecalledSlices + 1][]fft.Frame
	filling int
	job     fft.Job
	decoded []complex64
}

func (r *recall) place(ago int) int { return (r.filling + len(r.buffers) - 1 - ago) % len(r.buffers) }

func (r *recall) past(ago int) []byte {
	b := r.buffers[r.place(ago)]
	return b[:cap(b)]
}

// FramePowers appends, for each kept frame of the slice ago before the latest, the
// power within reach bins of center. Reach is at most 7.
func (s *Slicer) FramePowers(dst []float32, ago, center, reach int) []float32 {
	job := &s.recall.job
	if job.Sum == nil {
		frames := len(s.job.Frames)
		*job = fft.Job{Frames: make([]fft.Frame, frames), Sum: make([]float32, s.Bins), TapStarts: []int32{0}, Taps: make([]fft.Tap, frames)}
	}
	job.Samples, job.TapStarts[0], job.Image = s.recall.past(ago), int32(center-fft.TapBins/2), s.job.Image
	copy(job.Frames, s.recall.frames[s.recall.place(ago)])
	s.batch.RunPart(job, 0, len(job.Frames), job.Sum)
	for f, tap := range job.Taps {
		if job.Frames[f].Skip {
			continue
		}
		var power float32
		for _, x := range tap[fft.TapBins/2-reach : fft.TapBins/2+reach+1] {
			power += real(x)*real(x) + imag(x)*imag(x)
		}
		dst = append(dst, power)
	}
	return dst
}

// PileUp returns the share of the latest slice's values that equal its largest
// or its smallest. That shows clipping in samples that were scaled afterwards.
func (s *Slicer) PileUp() float64 {
	const runs, runSamples = 16, 128
	r := &s.recall
	if r.decoded == nil {
		r.decoded = make([]complex64, runs*min(runSamples, s.Samples/runs))
	}
	each := len(r.decoded) / runs
	for i := range runs {
		s.format.Decode(r.decoded[i*each:][:each], r.past(0)[i*(s.Samples/runs)*s.format.Size():])
	}
	highest, lowest := float32(math.Inf(-1)), float32(math.Inf(1))
	atTop, atBottom := 0, 0
	for _, x := range r.decoded {
		for _, v := range [...]float32{real(x), imag(x)} {
			if v > highest {
				highest, atTop = v, 0
			}
			if v < lowest {
				lowest, atBottom = v, 0
			}
			if v == highest {
				atTop++
			}
			if v == lowest {
				atBottom++
			}
		}
	}
	return float64(atTop+atBottom) / float64(2*len(r.decoded))
}
