package export

import "sensed/radio/band"

// mode is a modulation, as each program names it.
type mode struct {
	chirp, gqrx, sdrSharp, rtlAirband string
	sdrpp                             int
	// filterHz is for a channel without a width. That of AM passes speech, and shuts out a neighbour 8.33 kHz away.
	filterHz float64
}

var (
	am       = mode{"AM", "AM", "AM", "am", 2, 8e3}
	narrowFM = mode{"NFM", "Narrow FM", "NFM", "nfm", 0, 12.5e3}
	// RTLSDR-Airband has no wide FM.
	wideFM = mode{"WFM", "WFM (mono)", "WFM", "nfm", 1, 200e3}
)

// mode follows the use of the band, since a list does not say it. Digital voice is received as narrow FM too.
func (e entry) mode() mode {
	within := func(lowHz, highHz float64) bool { return e.FrequencyHz >= lowHz && e.FrequencyHz < highHz }
	const leastWideHz = 100e3
	switch {
	// These are short waves, navigation aids with the airband, and the military airband.
	case within(0, 30e6), within(108e6, band.HighHz), within(225e6, 380e6):
		return am
	case within(87.5e6, 108e6), e.WidthHz >= leastWideHz:
		return wideFM
	}
	return narrowFM
}
