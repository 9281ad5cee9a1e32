// Package search is detection's third stage: it finds where the spectrogram
// holds something new. Its test is cheap and loose, so that the costly later
// stages run only where there may be a signal.
//
// In each slice, a CUSUM test on every bin and every channel nominates places.
// The strongest few are measured from their likeliest onset, as a line or as a
// region of energy. Out come Findings, with the CFAR evidence for each.
//
// "New" means above the background, which is what each bin holds between
// signals. The later stages tell the search what they already follow, so that a
// signal is found once: they call Cover for a call's bins, LearnLine for a
// steady line's, and MarkWideband for those under wide interference.
package search
