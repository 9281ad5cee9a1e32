// Package hub is the fusion centre. It reads the stations' messages from a
// JetStream stream, and keeps a board up to date with the fused calls and channel states.
//
// Its progress is the number of each station's last report, and it works on a time scale of its own that never steps. Both are in
// the Mark, which is stored in the same transaction as its history, so after a crash it reads on from what was kept.
package hub
