// Package search is detection's third stage: it finds where the spectrogram
// holds something new. It is cheap and loose, and decides nothing.
//
// Each slice, a CUSUM test on every bin and every channel nominates places, and
// the strongest few are measured from their likeliest onset, as a line or as a
// region of energy. Out come Findings, with the CFAR evidence for each.
//
// "New" means above the background, which is what each bin holds between
// signals. The later stages tell the search what they already follow, so that a
// signal is found once: they Cover the bins of a call, Expect those of a steady
// line, and Shade those under wide interference.
//
// Another way of nominating, such as a coherent search along time, needs only
// to give Nominees too.
package search
