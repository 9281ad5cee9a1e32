// Package psd estimates the power spectral density of blocks of complex samples,
// by any of seven methods behind one interface, so that they can be compared.
//
// Every method uses the scale of package dsp: power per hertz, where a complex
// tone of amplitude 1 has power 1. Bin k of n lies at (k − n/2)·rate/n, and the
// bins times their width sum to the block's power, even where a peak is
// narrower than a bin.
package psd
