package profile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/radio/band"
)

// Profile describes one kind of radio.
type Profile struct {
	Name string
	// driver is SoapySDR's. If words is set, one of them must be in the device's type, product or hardware key.
	driver, words string

	// RatesHz are the rates to choose from, ascending. Without any, the driver's offers are used.
	RatesHz []float64
	// AnyRate says that it takes rates that its driver does not list.
	AnyRate bool
	// LinkHz is the highest rate that its usual link carries without loss.
	LinkHz float64
	// passband gives the width that its filters pass and keep free of aliases. Nil stands for the whole span.
	passband func(rateHz float64) float64

	// Stages, if set, takes the place of SoapySDR's overall gain. It gives each stage's value for a gain from 0 to MostDB in steps of StepDB.
	Stages         func(gainDB float64) map[string]float64
	MostDB, StepDB float64
	// ListsOnce says that its driver keeps the address that it first found, for as long as the process lives.
	ListsOnce bool
	// OpenArgs are added to the device's arguments.
	OpenArgs string
	// Port is the antenna port to use, if the radio has it and the user names none.
	Port string
}

// flatShare is what the half-band and FIR filters of these radios keep flat and free of aliases.
const flatShare = 0.8

// RTLSDR also serves rtl_tcp. It loses samples above 2.4M. Its rate is half a channel less, so that aliases land between
// channels, where detection knows them. That is why its whole span can be used.
var RTLSDR = Profile{Name: "RTL-SDR", driver: "rtlsdr", RatesHz: []float64{2_395_834}, LinkHz: 2.4e6, Stages: tunerStage}

// A rate that ends in 4,167 is half a channel off the raster, for the same reason.
var profiles = []Profile{
	RTLSDR,
	{
		// It lists rates only up to its present clock, which follows the rate. Its 16 buffers hold under 2 ms of the whole band.
		Name: "USRP B200", driver: "uhd", words: "b200 b205 b210",
		RatesHz: []float64{2_504_167, 5_004_167, 7_504_167, 12_004_167, 24_004_167, 32_004_167, 48_004_167}, AnyRate: true, LinkHz: 56e6,
		passband: share(flatShare), OpenArgs: "num_recv_frames=512", Port: "RX2",
	},
	{
		// These rates divide the clock by a multiple of four, which uses both half-band filters. Gigabit Ethernet carries 25M.
		Name: "USRP N210", driver: "uhd", words: "usrp2 n200 n210",
		RatesHz: []float64{2.5e6, 5e6, 6.25e6, 12.5e6, 25e6}, LinkHz: 25e6, passband: decimating(100e6), Port: "RX2",
	},
	{
		Name: "USRP X310", driver: "uhd", words: "x300 x310",
		RatesHz: []float64{2.5e6, 5e6, 10e6, 12.5e6, 25e6}, LinkHz: 25e6, passband: decimating(200e6), Port: "RX2",
	},
	{Name: "USRP", driver: "uhd", LinkHz: 25e6, passband: share(flatShare), Port: "RX2"},
	{Name: "Airspy", driver: "airspy", LinkHz: 10e6, passband: share(flatShare)},
	{
		// 20M leaves USB 2 no margin, and still would not cover the airband.
		Name: "HackRF", driver: "hackrf", RatesHz: []float64{4e6, 8e6, 16e6}, LinkHz: 20e6, passband: hackRFFilterHz,
		Stages: hackRFStages, MostDB: 116, StepDB: 2,
	},
	{
		// SoapySDR would add up IFGR and RFGR as gain, although both reduce it. RFGR counts steps of unequal size, so it is left alone.
		Name: "SDRplay", driver: "sdrplay", RatesHz: []float64{2e6, 10_004_167}, LinkHz: 10.66e6, passband: sdrPlayFilterHz,
		Stages: func(gainDB float64) map[string]float64 { return map[string]float64{"IFGR": 59 - gainDB} }, MostDB: 39, StepDB: 1,
	},
	{
		// It offers 61.44M, and does not report what USB 2 fails to carry.
		Name: "Pluto", driver: "plutosdr", RatesHz: []float64{3_004_167}, LinkHz: 4e6, passband: share(flatShare), ListsOnce: true,
	},
}

// other is cautious: no more than USB 2 carries, and the narrowest share of the radios above.
var other = Profile{Name: "radio", LinkHz: 10e6, passband: share(0.75)}

// Find returns the profile for a driver, and the device's other names.
func Find(driver string, names ...string) Profile {
	all := strings.ToLower(strings.Join(names, " "))
	for _, p := range profiles {
		named := func(word string) bool { return strings.Contains(all, word) }
		if strings.EqualFold(p.driver, driver) && (p.words == "" || slices.ContainsFunc(strings.Fields(p.words), named)) {
			return p
		}
	}
	return other
}

// PassbandHz returns the width that is of use at a rate, or 0 for the whole span.
func (p Profile) PassbandHz(rateHz float64) float64 {
	if p.passband == nil {
		return 0
	}
	return p.passband(rateHz)
}

// Warnings says what may go wrong at a rate that the user has set.
func (p Profile) Warnings(rateHz float64) (warnings []string) {
	if rateHz > p.LinkHz {
		warnings = append(warnings, fmt.Sprintf("this %s's link may carry only %v samples a second, not %v: if samples are lost, leave --rate out",
			p.Name, band.Hz(p.LinkHz), band.Hz(math.Round(rateHz))))
	}
	if widthHz := p.PassbandHz(rateHz); widthHz > 0 && widthHz < 0.7*rateHz && !slices.Contains(p.RatesHz, rateHz) {
		warnings = append(warnings, fmt.Sprintf("at %v this %s's filter leaves only %v to watch: leave --rate out for a better one",
			band.Hz(math.Round(rateHz)), p.Name, band.Hz(math.Round(widthHz))))
	}
	return warnings
}

func tunerStage(gainDB float64) map[string]float64 { return map[string]float64{"TUNER": gainDB} }

// hackRFStages keeps to the steps of each stage. The driver's overall gain does not, and is up to 8 dB out.
// The RF amplifier is easily overloaded, so it is used only when the other two have run out.
func hackRFStages(gainDB float64) map[string]float64 {
	const mostLNADB, mostVGADB, ampDB = 40, 62, 14
	amp := 0.0
	if gainDB > mostLNADB+mostVGADB {
		amp = ampDB
	}
	lna := min(mostLNADB, 8*math.Round((gainDB-amp)/16))
	return map[string]float64{"AMP": amp, "LNA": lna, "VGA": gainDB - amp - lna}
}

func share(s float64) func(float64) float64 {
	return func(rateHz float64) float64 { return s * rateHz }
}

// decimating describes a USRP that divides a clock. An odd divisor turns off the half-band filters. The CIC filter
// that is left has four stages, and keeps aliases 48 dB down only within a fifth of the rate from the centre.
func decimating(clockHz float64) func(float64) float64 {
	return func(rateHz float64) float64 {
		if int(math.Round(clockHz/rateHz))%2 == 1 {
			return 0.4 * rateHz
		}
		return flatShare * rateHz
	}
}

// hackRFFilterHz is the widest of the MAX2837's filters within three quarters of the rate, which libhackrf picks.
func hackRFFilterHz(rateHz float64) float64 {
	widthHz := 1.75e6
	for _, mhz := range []float64{2.5, 3.5, 5, 5.5, 6, 7, 8, 9, 10, 12, 14, 15} {
		if mhz*1e6 <= 0.75*rateHz {
			widthHz = mhz * 1e6
		}
	}
	return min(widthHz, 0.75*rateHz)
}

// sdrPlayFilterHz is the IF filter that SoapySDRPlay picks.
func sdrPlayFilterHz(rateHz float64) float64 {
	widthHz := 200e3
	for _, filterHz := range []float64{300e3, 600e3, 1.536e6, 5e6, 6e6, 7e6, 8e6} {
		if rateHz >= filterHz {
			widthHz = filterHz
		}
	}
	return min(widthHz, flatShare*rateHz)
}
