// Package station runs samples from radios, recordings or the simulator through detection, and gives
// out dated calls, artefacts and channel states as event.Updates. Station does so as a daemon, and
// Replay as fast as a recording can be read. Both use the same pipeline, so their results agree.
//
// A Station has two working goroutines for each radio, joined by a radio.Ring. The reader alone
// touches the source, and a supervisor replaces it when it stalls. The receiver runs a pipeline for
// each tuning. A merger joins what the pipelines find, and publishes it to a board.
//
// A parked radio stays at one tuning. A hopping radio visits several, its hops, in turn.
// Each channel is owned by one pipeline at a time, so nothing is counted twice.
package station
