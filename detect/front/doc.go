// Package front is detection's first stage: it takes the receiver's own marks
// out of each slice, and says whether the samples can be trusted.
//
// In go a dsp.Slice and its complex bins, from which dsp.Slicer has already cut
// the sparks. Out come the same two, changed in place, without the DC offset
// and without the mirror images of strong signals. Every later stage sees only
// these clean frames.
package front
