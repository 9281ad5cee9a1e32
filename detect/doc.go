// Package detect turns one tuning's samples into transmissions, artefacts, and
// busy, idle or unknown for each channel.
//
// A Sensor runs each 20 ms slice through seven stages. Each is a package with
// its own state, and none knows the Sensor:
//
//	front        samples → clean frames, without DC, sparks or images
//	spectrogram  frames → power over the noise floor
//	search       spectrogram → findings, cheaply and loosely
//	measure      finding → a signal: its carrier, edges and modulation, from narrowband IQ
//	classify     signal → noise, a kind of call or a kind of interference
//	explain      signal and stronger ones → image, intermodulation, alias, sideband or nothing
//	track        verdicts → events, and each channel's time
//
// What comes out is in package event. Power is a ratio to the floor throughout,
// so nothing depends on gain. Time is a count of samples, so a replay at any
// speed gives the same result. Detection touches no file and no clock.
package detect
