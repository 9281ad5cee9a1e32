// Package iqfile opens an IQ recording (SigMF, WAV, SDRangel or raw) as a radio.Source, and writes blocks as SigMF.
//
// Few formats state their tuning reliably, so it comes from the user's settings, then the header, then the file's name.
// Samples are streamed, in their own format where that is an iq.Format and as CF32 otherwise.
package iqfile
