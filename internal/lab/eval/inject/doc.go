// Package inject adds calls of known strength to a real recording.
//
// A Survey reads the recording once, and keeps its spectrum at the times where calls may go. Survey.Draw places calls
// there, each at a C/N0 against the noise at its own frequency and time, and Survey.Mix adds them to the samples.
// None of this uses a detector or its noise floor.
package inject
