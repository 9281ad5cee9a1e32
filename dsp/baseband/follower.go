package baseband

import (
	"math"
	"math/cmplx"

	"sensed/dsp"
)

// Follower takes one signal's IQ from a ring as its frames arrive, through a filter around the carrier. Frames that
// were blanked for an impulse are filled in, since a gap in a carrier is heard as a click.
type Follower struct {
	// Bin is the one that comes out at zero frequency.
	Bin int

	extractor *Extractor
	recent    *dsp.Recent
	gains     []float32
	// last is the run of the frame before next, or empty.
	last []complex64
	next int64
}

// Follow returns a Follower of a carrier so many bins above the lowest frequency, from the oldest frame on. Its filter
// has a gain of 1 up to passHz from the carrier, and of 0 from stopHz. Followers that share an Extractor serve one
// goroutine at a time.
func (e *Extractor) Follow(recent *dsp.Recent, carrierBins, passHz, stopHz float64) *Follower {
	size := len(e.plan.In)
	f := &Follower{Bin: int(math.Round(carrierBins)), extractor: e, recent: recent, gains: make([]float32, size), next: recent.Oldest}
	for i := range f.gains {
		beyond := (math.Abs(float64(f.Bin+i-size/2)-carrierBins)*recent.BinHz - passHz) / (stopHz - passHz)
		f.gains[i] = float32((1 + math.Cos(math.Pi*max(0, min(beyond, 1)))) / 2 / float64(recent.Bins))
	}
	return f
}

// RateHz is the rate of the IQ.
func (f *Follower) RateHz() float64 { return float64(len(f.gains)) * f.recent.BinHz }

// Continues reports whether recent is the Follower's ring, and has had no break since the last Next.
func (f *Follower) Continues(recent *dsp.Recent) bool {
	return recent == f.recent && f.next > recent.Oldest
}

// Next appends to dst the IQ up to the middle of the latest frame. The carrier is now at carrierBins.
func (f *Follower) Next(dst []complex64, carrierBins float64) []complex64 {
	e, size := f.extractor, len(f.gains)
	for f.next < f.recent.Next {
		kept := copy(e.runs, f.last) / size
		frames := min(int(f.recent.Next-f.next), stretchFrames-kept)
		runs := e.runs[:(kept+frames)*size]
		f.recent.ReadRuns(runs[kept*size:], f.Bin-size/2, size, f.next)
		for at := size; at < len(runs); at += size {
			if runs[at+size/2] != 0 {
				continue
			}
			// A blanked frame reads zero. The one before stands in, turned on as far as the carrier has turned.
			turn := complex64(cmplx.Rect(1, math.Pi*carrierBins))
			for i := at; i < at+size; i++ {
				runs[i] = dsp.Times(runs[i-size], turn)
			}
		}
		dst = e.join(dst, runs, f.Bin, f.next-int64(kept), f.gains)
		f.last, f.next = append(f.last[:0], runs[len(runs)-size:]...), f.next+int64(frames)
	}
	return dst
}
