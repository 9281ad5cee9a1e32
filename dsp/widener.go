package dsp

import "sensed/dsp/fft"

// Padding returns the factor by which a spectrum of so many bins is widened. Detection compares each bin with dozens
// around it, which a span under about 100 kHz does not have.
func Padding(bins int) int {
	if bins <= 128 {
		return 4
	}
	return 1
}

// Narrow reports whether the spectrum at a rate is one that is widened.
func Narrow(rateHz float64) bool {
	bins, _ := Geometry(rateHz)
	return Padding(bins) > 1
}

// Widener copies a Slicer's slices, and sets them in the middle of a span that is Padding times as wide and otherwise
// empty. That is what a radio at so many times the rate would give through a perfect filter, but positions still count
// the real samples.
type Widener struct {
	// Recent is the wider ring.
	Recent *Recent

	source  *Recent
	slice   Slice
	padding int
}

// NewWidener returns a Widener, which must be given every slice of s.
func NewWidener(s *Slicer) *Widener {
	w := &Widener{Recent: s.Recent, source: s.Recent, padding: Padding(s.Bins)}
	if w.slice.Sum = make([]float32, w.padding*s.Bins); w.padding > 1 {
		w.Recent = newRecent(w.padding*s.Bins, s.BinHz, int(s.Recent.capacity))
	}
	return w
}

// Widen returns the copy of the latest slice, which is borrowed until the next.
func (w *Widener) Widen(slice *Slice) *Slice {
	sum, first, gain := w.slice.Sum, (w.Recent.Bins-w.source.Bins)/2, float32(w.padding)
	w.slice = *slice
	w.slice.Sum, w.slice.Scale = sum, slice.Scale/float64(gain*gain)
	clear(sum)
	for k, v := range slice.Sum {
		sum[first+k] = v * gain * gain
	}
	for w.Recent.Next < w.source.Next {
		from := w.source.store[w.source.offset(w.Recent.Next):][:w.source.Bins]
		to := w.Recent.advance(1)[first:]
		for k, x := range from {
			to[k] = fft.Pack(Scaled(x.Value(), gain))
		}
	}
	w.Recent.Oldest = max(w.Recent.Oldest, w.source.Oldest)
	return &w.slice
}
