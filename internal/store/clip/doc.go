// Package clip records transmissions as narrowband SigMF and AM audio, as evidence of an alert or
// of the traffic on chosen channels. It takes the radios' samples and a board's events.
//
// The radios' goroutines only copy their samples to a queue. One goroutine keeps the
// last few seconds and cuts channels from them, and another writes the files.
package clip
