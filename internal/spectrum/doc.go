// Package spectrum makes the spectra that people look at. It has no part in detection.
//
// Live takes a station's samples and slices, and gives each client a View of the span or of one
// channel. A Measurement averages a whole recording.
package spectrum
