// Package baseband turns wideband frames or samples into one signal's
// narrowband IQ, at zero frequency, for measuring or demodulating it.
//
// A run of bins from each frame of the wide FFT is transformed back, and the
// short frames are overlapped and added. Hann windows at half overlap sum to 1,
// so whatever lies within the run comes out undistorted, at a sample rate equal
// to the run's width. The cost depends on that width, not on the radio's rate.
//
// An Extractor reads the frames that detection has already made, lowest bin
// first, and has a gain of Recent.Bins. A DownConverter takes plain samples,
// makes its own frames, and has a gain of 1. So has a Follower, which keeps an
// Extractor on one carrier as the frames arrive.
package baseband
