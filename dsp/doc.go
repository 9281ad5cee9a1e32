// Package dsp turns samples into spectra. A Slicer cuts a stream into Welch
// estimates of about 20 ms, leaves out the frames that impulses spoil, and keeps
// the latest frames' complex bins in a Recent. Narrowband IQ comes from package
// baseband. Each value serves one goroutine at a time, and none reads a clock.
//
// Spectra run from the lowest frequency to the highest: of n bins, bin k lies
// at (k − n/2)·rate/n. Densities are power per hertz, where a complex tone of
// amplitude 1 has power 1. Welch's estimate from m frames x under window w is
//
//	P[k] = Σ |FFT(w·x)[k]|² / (m · rate · Σw²)
package dsp
