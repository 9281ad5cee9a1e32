// Package measure is detection's fourth stage: it measures each of the search's
// findings on narrowband IQ, and follows it for as long as it lasts.
//
// In go a Finding, the spectrogram and the latest complex frames. Out comes a
// Signal, which keeps its identity from slice to slice and holds what has been
// measured of it: its carrier to a few hertz, its edges, its drift, its
// modulation and its neighbours. The later stages decide what it is.
//
// A carrier is measured in three ways:
//
//   - a reading every 10 ms through a filter 37 Hz wide, for its presence and its frequency;
//   - a close-in spectrum every 220 ms in bins of 5 Hz, for hum and for a second carrier close by;
//   - batches of 27 ms segments of the whole channel, for AM against PM, speech, data and sweeps.
//
// A dormant signal is followed by its power alone, which costs far less. An
// occasional zoom FFT shows whether a call has started beside it.
//
// Package detect defines the terms and the units in names.
package measure
