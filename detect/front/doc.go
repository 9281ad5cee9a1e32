// Package front is detection's first stage: it removes the receiver's own
// artefacts from each slice, and says whether the samples are dead or clipped.
//
// In go a dsp.Slice and its complex bins, from which dsp.Slicer has already
// blanked the impulses. Out come the same two, changed in place, without the DC
// offset and without the IQ images of strong signals. Every later stage sees
// only these clean frames.
package front
