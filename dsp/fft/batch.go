// Package fft holds the Fourier transform and the hot loop around it.
//
// With cgo, transforms run on single-precision FFTW between vectorised C
// kernels that are chosen for the CPU at start. Without cgo they run on gonum
// between the plain Go kernels, which are also the reference in tests.
//
// Transforms are forward and unnormalised. A Plan or a Batch serves one
// goroutine at a time.
package fft

// TapBins is the number of adjacent bins in a tap.
const TapBins = 16

// Tap is a run of one frame's complex bins.
type Tap [TapBins]complex64

// Frame is what a Batch measures of one frame.
type Frame struct {
	// Log2Power is the mean over bins of log2(power), less a constant. Narrow
	// signals barely move it, however strong.
	Log2Power float32
	// Clipped counts the values at the converter's limits in the frame's second
	// half. It is negative if floats pass full scale, which shows that they have no limit.
	Clipped int32
	// Skip is set by the caller to leave the frame out. Its taps then read zero.
	Skip bool
}

// Job is one run of a Batch over frames that overlap by half.
type Job struct {
	// Samples holds len(Frames)+1 half frames.
	Samples []byte
	Frames  []Frame
	// Sum receives each bin's power summed over the frames, lowest frequency first.
	Sum []float32
	// TapStarts lists the first bin of each tap. Taps receives them tap after
	// tap, len(Frames) each.
	TapStarts []int32
	Taps      []Tap
	// Image is cancelled: each sample x becomes x − Image·conj(x).
	Image complex64
}

// Batch windows and transforms runs of frames.
type Batch interface {
	// RunPart does the job's frames from from up to to. It puts their power in
	// sum, in an order that only Gather knows.
	RunPart(job *Job, from, to int, sum []float32)
	// Gather adds up the parts' sums, which lie end to end, into job.Sum. It spoils them.
	Gather(job *Job, sums []float32)
	// Clone returns a Batch that gives the same bits, for another goroutine.
	Clone() Batch
}

// centred alternates a window's signs, which puts zero frequency in the middle.
func centred(window []float64) []float32 {
	weights := make([]float32, len(window))
	for i, w := range window {
		weights[i] = float32(w) * float32(1-i%2*2)
	}
	return weights
}
