// Package daemon is the one lifecycle of sensed run, hub and demo: start, reload and stop.
//
// It takes a Config, which the command makes from its flags, and runs until its context is done.
// Station, Hub and Network each open what is particular to them, and join it to a board.
// All else is shared: history, alerts, advice, the server, the log, SIGHUP and systemd.
package daemon
