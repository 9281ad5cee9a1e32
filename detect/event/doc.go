// Package event defines what detection reports to everything downstream:
// transmissions, artefacts, the state of each channel, radios and alerts.
//
// One interface, Observer, carries them all. A sensor tells its station of each
// Call, Artefact and Hint. The station gathers those into an Update for the
// board, which passes that on to history, alerts, clips, advice and the hub link.
//
// Times count from the first sample. The package imports nothing else of
// detection, so fusion, storage and the API can use it without the detector.
package event
