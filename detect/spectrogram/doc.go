// Package spectrogram is detection's second stage: it turns each clean slice
// into power over the noise floor, and keeps the last 2.6 s of that.
//
// Noise averages 1 in every bin, so nothing later depends on gain. A bin's
// excess over 1, times the bin's width, is a C/N0 in hertz. The floor is taken
// across frequency, so no signal becomes floor however long it lasts.
// Bin 0 is the lowest frequency, and bin Bins/2 the centre.
package spectrogram
