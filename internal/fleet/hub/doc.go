// Package hub is the fusion centre. It reads the stations' messages from a
// JetStream stream, and keeps a board up to date with the fused calls and channel states.
//
// The stream is the record and the hub only a reader, whose clock follows the stream's timestamps.
// Its position, the Mark, is stored in the same transaction as its history, so after a crash it
// reads on from what was kept.
package hub
