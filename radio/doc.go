// Package radio defines where samples come from.
//
// A Source is opened with the user's Settings and gives blocks of IQ, each with its position in the stream. Radios,
// recordings and the simulator are all Sources, so they share one pipeline. A Ring carries the blocks to detection in
// bounded memory, and marks as a gap whatever it has to drop.
package radio
