//go:build cgo

package fft

/*
#cgo CFLAGS: -O3
#cgo noescape run_batch
#cgo nocallback run_batch
#cgo noescape gather_sums
#cgo nocallback gather_sums
#include "kernels.h"
*/
import "C"

import (
	"cmp"
	"math"
	"runtime"

	"sensed/dsp/iq"
)

// kernelBatch is a Batch in C. See kernels.c for how it splits a frame into rows.
type kernelBatch struct {
	// plan transforms one row.
	plan   *Plan
	format iq.Format
	table  []C.weights
	rows   []complex64
}

// NewBatch returns a Batch for frames as long as window, a multiple of 16.
func NewBatch(window []float64, format iq.Format) Batch {
	n := len(window)
	// The 64 points of a sound card's rate are too few to fill the lanes.
	if n%(C.ROWS*C.LANES) != 0 {
		return newPlainBatch(window, format)
	}
	columns := n / C.ROWS
	b := &kernelBatch{newPlan(columns, true), format, make([]C.weights, columns/C.LANES), aligned[complex64](n + C.ROWS*C.ROW_GAP/2)}
	// The window also scales codes to full scale.
	scale := float32(cmp.Or(format.Step(), 1))
	for i, w := range centred(window) {
		b.table[i%columns/C.LANES].window[i/columns][i%C.LANES] = C.float(w * scale)
	}
	for column := range columns {
		sin, cos := math.Sincos(-2 * math.Pi * float64(column) / float64(n))
		weights := &b.table[column/C.LANES]
		weights.turn_re[column%C.LANES], weights.turn_im[column%C.LANES] = C.float(cos), C.float(sin)
	}
	return b
}

func (b *kernelBatch) Clone() Batch {
	return &kernelBatch{b.plan.clone(), b.format, b.table, aligned[complex64](len(b.rows))}
}

func (b *kernelBatch) points() int { return len(b.plan.Out) * C.ROWS }

func (b *kernelBatch) RunPart(job *Job, from, to int, sum []float32) {
	n := b.points()
	// C checks no bounds.
	_ = job.Samples[(len(job.Frames)+1)*n/2*b.format.Size()-1]
	_, _, _ = sum[n-1], job.Frames[from:to:len(job.Frames)], job.Bins[:len(job.Frames)*FrameStride(n)]
	C.run_batch(b.plan.plan, C.int(n), pointer[C.float](b.rows), pointer[C.float](b.plan.Out), &b.table[0], C.int(b.format), pointer[C.uint8_t](job.Samples),
		pointer[C.frame](job.Frames), C.int(from), C.int(to), pointer[C.float](sum), pointer[C.uint32_t](job.Bins), C.int(FrameStride(n)))
	runtime.KeepAlive(b)
}

func (b *kernelBatch) Gather(job *Job, sums []float32) {
	n := b.points()
	C.gather_sums(pointer[C.float](job.Sum[:n]), pointer[C.float](sums[:n]), C.int(len(sums)/n), C.int(n))
}
