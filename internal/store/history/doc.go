// Package history keeps transmissions, observed time, alerts and settings in SQLite.
//
// A Store gathers a board's updates in memory and writes them every few seconds in one transaction,
// so that a slow disk never holds up a radio. A Reader reads them, also from another process.
// Each row belongs to a source, which is one run of the daemon or one analysis of a recording.
//
// Each row has a checksum. Where SQLite or a checksum shows damage, the sound rows are salvaged into a new file.
package history
