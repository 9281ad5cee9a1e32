// Package measure is detection's fourth stage: it takes a close look at each
// thing that the search has found, and follows it for as long as it lasts.
//
// In go a Finding, the spectrogram and the latest complex frames. Out comes a
// Signal, which keeps its identity from slice to slice and holds what has been
// measured of it: its carrier to a few hertz, its edges, its drift, its
// modulation, and how it stands to its neighbours. Nothing is decided here.
//
// A carrier is looked at in three ways, all on narrowband IQ:
//
//   - every 10 ms through a filter 37 Hz wide, for its presence and its frequency;
//   - every 220 ms in bins of 5 Hz, for hum and for a second carrier close by;
//   - in 27 ms segments of the whole channel, for AM against PM, speech, data and sweeps.
//
// A signal that has been put to sleep is followed by its power alone, with a
// finer transform now and then to see whether a call has come up beside it.
//
// Powers whose names end in Hz are C/N0, as plain ratios. Times whose names end
// in At count slices, and leave out time in which nothing was heard.
package measure
