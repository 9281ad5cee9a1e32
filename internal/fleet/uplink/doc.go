// Package uplink sends what a station finds to its hubs. It gathers a board's updates into reports, and
// publishes them to NATS through a spool on disk, so that they outlast a broken link or a restart.
package uplink
