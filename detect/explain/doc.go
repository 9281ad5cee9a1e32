// Package explain is detection's sixth stage: it asks whether physics accounts
// for a signal, given the stronger ones beside it and the receiver that they share.
//
// In go a signal and its Environment. Out comes a reason, or none. The answer is that
// of the first row of one table that applies. Each row is a pure function, and
// holds for every detector: an image of a call sounds exactly like a call, so
// no network could tell it by listening.
package explain
