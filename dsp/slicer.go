package dsp

import (
	"errors"
	"fmt"
	"math"

	"sensed/dsp/fft"
	"sensed/dsp/iq"
)

const (
	// targetBinHz keeps a drifting carrier in one bin and a channel in about fourteen.
	targetBinHz = 586
	// targetSliceS is the shortest integration.
	targetSliceS = 0.02
)

// ErrNotFinite reports samples that are NaN, infinite or absurdly large.
var ErrNotFinite = errors.New("samples are NaN, infinite or far past full scale")

// Slice is Welch's estimate over about 20 ms. It is borrowed until the next Feed.
type Slice struct {
	// First is the position of the slice's first sample.
	First int64
	// Sum times Scale is the density in each bin, with DC removed.
	Sum   []float32
	Scale float64
	// DC is the mean of the centre bin over the Kept frames.
	DC   complex128
	Kept int
	// Looks is the number of independent noise powers that each bin averages.
	Looks float64
	// Clipped is the share of values at the converter's limits.
	Clipped float64
	// Frames marks with Skip those that an impulse spoiled.
	Frames []fft.Frame
	// Impulses counts the impulses that began in this slice.
	Impulses int
	// span and taps are the complex bins that were asked for.
	span, taps []fft.Tap
}

// Span returns, after TapSpan, every tap of the span from the lowest up, each frame by frame.
func (s *Slice) Span() []fft.Tap { return s.span }

// Tap returns the bins of the i-th tap that was asked for, frame by frame.
func (s *Slice) Tap(i int) []fft.Tap { return s.taps[i*len(s.Frames):][:len(s.Frames)] }

// Slicer cuts a stream into slices, with a Hann window at half overlap.
type Slicer struct {
	Bins  int
	BinHz float64
	// Samples is the number of samples from one slice to the next.
	Samples int

	batch     fft.Batch
	job       fft.Job
	parts     *parts
	blanker   blanker
	slice     Slice
	format    iq.Format
	recall    recall
	pending   []byte
	first     int64
	frameGain float64
	spanTaps  int
}

// NewSlicer returns a Slicer whose bins are about 600 Hz wide.
func NewSlicer(rateHz float64, format iq.Format) *Slicer {
	bins := 1 << int(math.Round(math.Log2(rateHz/targetBinHz)))
	hopS := float64(bins/2) / rateHz
	frames := int(math.Round(targetSliceS / hopS))
	s := &Slicer{
		Bins: bins, BinHz: rateHz / float64(bins), Samples: frames * bins / 2,
		batch:     fft.NewBatch(Hann(bins), format),
		job:       fft.Job{Frames: make([]fft.Frame, frames), Sum: make([]float32, bins)},
		blanker:   newBlanker(bins, frames, hopS),
		format:    format,
		frameGain: rateHz * float64(bins) * 3 / 8,
	}
	for i := range s.recall.buffers {
		s.recall.buffers[i] = make([]byte, 0, (frames+1)*bins/2*format.Size())
	}
	s.pending, s.parts = s.recall.buffers[0], newParts(s.batch, &s.job)
	s.SetTaps(nil)
	return s
}

// Restart drops unfinished samples and continues at position first.
func (s *Slicer) Restart(first int64) { s.pending, s.first, s.blanker.run = s.pending[:0], first, 0 }

// SetTaps asks for the complex bins around each of centers in the slices that
// follow. A centre becomes bin fft.TapBins/2 of its tap.
func (s *Slicer) SetTaps(centers []int) {
	s.job.TapStarts = append(s.job.TapStarts[:0], int32(s.Bins/2-fft.TapBins/2))
	for i := range s.spanTaps {
		s.job.TapStarts = append(s.job.TapStarts, int32(i*fft.TapBins))
	}
	for _, center := range centers {
		s.job.TapStarts = append(s.job.TapStarts, int32(center-fft.TapBins/2))
	}
	if need := len(s.job.TapStarts) * len(s.job.Frames); need > len(s.job.Taps) {
		s.job.Taps = make([]fft.Tap, 2*need)
	}
}

// TapSpan asks for the complex bins of the whole span, and drops the other taps.
func (s *Slicer) TapSpan() {
	s.spanTaps = s.Bins / fft.TapBins
	s.SetTaps(nil)
}

// SetImage makes each later sample x into x − image·conj(x), which cancels IQ imbalance.
func (s *Slicer) SetImage(image complex128) { s.job.Image = complex64(image) }

// Feed takes samples until a slice is complete, and returns it, or nil, with
// the samples that it has not taken.
func (s *Slicer) Feed(samples []byte) (*Slice, []byte, error) {
	take := min(len(samples), cap(s.pending)-len(s.pending))
	s.pending = append(s.pending, samples[:take]...)
	if len(s.pending) < cap(s.pending) {
		return nil, nil, nil
	}
	err := s.transform()
	r := &s.recall
	r.frames[r.filling] = append(r.frames[r.filling][:0], s.job.Frames...)
	r.filling = (r.filling + 1) % len(r.buffers)
	s.pending = append(r.buffers[r.filling], s.pending[s.Samples*s.format.Size():]...)
	s.first += int64(s.Samples)
	return &s.slice, samples[take:], err
}

func (s *Slicer) transform() error {
	job := &s.job
	job.Samples = s.pending
	clear(job.Frames)
	s.parts.run()
	// One bad sample spoils every bin.
	if !(job.Sum[0] < 1e30 && job.Sum[s.Bins/2] < 1e30) {
		return fmt.Errorf("%w near %.2f s: check the sample format, or cut that part out", ErrNotFinite, float64(s.first)/s.BinHz/float64(s.Bins))
	}
	kept, impulses := s.blanker.mark(job.Frames)
	if kept < len(job.Frames) {
		s.parts.run()
	}
	s.slice = Slice{
		DC: s.removeDC(kept), Kept: kept,
		First: s.first, Sum: job.Sum, Scale: 1 / (s.frameGain * float64(kept)),
		Looks: looks(job.Frames), Clipped: s.clipped(kept),
		Frames: job.Frames, Impulses: impulses,
		span: job.Taps[len(job.Frames):][:s.spanTaps*len(job.Frames)], taps: job.Taps[(1+s.spanTaps)*len(job.Frames):],
	}
	return nil
}

// removeDC takes the slice's mean out of the three bins that a Hann window
// spreads it over. The notch is about 25 Hz wide on each side.
func (s *Slicer) removeDC(kept int) (mean complex128) {
	for d := -1; d <= 1; d++ {
		var sum complex128
		var power float64
		for f := range s.job.Frames {
			x := complex128(s.job.Taps[f][fft.TapBins/2+d])
			sum += x
			power += Power(x)
		}
		s.job.Sum[s.Bins/2+d] = float32(max(power-Power(sum)/float64(kept), 0))
		if d == 0 {
			mean = sum / complex(float64(kept), 0)
		}
	}
	return mean
}

func (s *Slicer) clipped(kept int) float64 {
	count := 0
	for _, f := range s.job.Frames {
		if f.Clipped < 0 {
			return 0
		}
		if !f.Skip {
			count += int(f.Clipped)
		}
	}
	return float64(count) / float64(kept*s.Bins)
}

// looks counts frames by their weight in the sum: when the gain steps within a
// slice, the louder frames are all that is averaged.
func looks(frames []fft.Frame) float64 {
	var sum, squares float64
	for _, f := range frames {
		if !f.Skip {
			w := math.Exp2(float64(f.Log2Power - frames[0].Log2Power))
			sum, squares = sum+w, squares+w*w
		}
	}
	return sum * sum / squares / HannFrameVariance
}

// Power returns |x|².
func Power(x complex128) float64 { return real(x)*real(x) + imag(x)*imag(x) }
