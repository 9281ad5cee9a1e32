// Package train runs simulated scenes or annotated recordings through detection, labels what it sees, and fits two
// networks to that: one tells faint signals from noise (Fit), and one says what a signal is (FitVerdict).
//
// The first corrects the CFAR evidence: log-odds = Offset + net(features). It is fitted with the classes balanced at
// every level of Offset, so it learns the likelihood ratio of the features given that evidence. Over noise such a ratio
// averages 1 at any level, so a calibration made where false alarms can be counted holds at rates where they cannot.
//
// A user's recordings are too few to train the second from nothing, so a Study tunes the shipped one: it learns the
// signals on which the annotations contradict it, and is held to its own answers on everything else.
package train
