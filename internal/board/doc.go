// Package board holds the present state of a station or a hub, and is the one route for its events.
//
// Events come in from the station, the alert engine and the advice service. The board keeps each
// channel's totals, the calls on air, and the latest calls, artefacts and alerts. It passes every event
// to its subscribers. Its audience, the WebSocket stream, is told only of the changes that clients see.
package board
