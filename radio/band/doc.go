// Package band turns frequencies, channel names and channel lists, as people write them, into a Plan of channels. It
// exists because an ICAO name is not a frequency: on the 8.33 kHz raster, 132.835 means 132.8333 MHz. Outside the airband,
// channels lie on a Grid, which gives way to those that are listed.
package band
