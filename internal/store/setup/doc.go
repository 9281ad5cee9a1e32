// Package setup describes a station as the history stores it: its version, name, position, settings, gain and calibration.
//
// The history writes a row whenever that description changes, so a Keeper holds steady what varies by itself.
package setup
