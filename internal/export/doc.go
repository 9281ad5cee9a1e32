// Package export writes channels in the formats of other programs. Package band reads each of them back.
//
// A channel is written at its true frequency, which on the 8.33 kHz raster is not its name. Each file says if its channels were simulated.
package export
