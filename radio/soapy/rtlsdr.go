//go:build cgo

package soapy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/internal/limits"
	"sensed/radio/internal/rtl"
)

// tuneRTL sets up an RTL-SDR. SoapyRTLSDR's getters echo what was asked, even if
// it failed, so none is believed.
func (r *source) tuneRTL(s radio.Settings) (streamArgs string, err error) {
	if r.info.RateHz, err = rtl.Rate(s.RateHz); err != nil {
		return "", err
	}
	ppm, _, err := rtl.Correction(s.PPM, s.FirstCenterHz())
	if err != nil {
		return "", err
	}
	tuner, hardware := rtl.Tuners[0], r.handle.hardware()
	if i := slices.IndexFunc(rtl.Tuners, func(t rtl.Tuner) bool { return strings.HasSuffix(hardware, t.Name) }); i > 0 {
		tuner = rtl.Tuners[i]
	}
	r.lowHz, r.highHz = tuner.LowHz, tuner.HighHz
	if err := limits.Tuning(s, r.lowHz, r.highHz); err != nil {
		return "", err
	}
	if _, err := r.handle.setRate(r.info.RateHz); err != nil {
		return "", fmt.Errorf("%w (the driver says: %v)", refuseRate(r.info.RateHz, 2.048e6), err)
	}
	if ppm != 0 {
		if err := r.handle.tuneComponent("CORR", ppm); err != nil {
			return "", fmt.Errorf("cannot correct %v ppm (%w): replug the radio, or leave --ppm out", s.PPM, err)
		}
	}
	if err := r.setCenterRTL(s.FirstCenterHz(), true); err != nil {
		return "", err
	}
	if err := r.handle.set("digital_agc", "false"); err != nil {
		return "", fmt.Errorf("cannot turn the digital AGC off (%w): replug the radio", err)
	}
	r.gainsDB = reachableGains(tuner)
	// The module's timestamps run at twice real time.
	r.counter.ignoreStamps = true

	// Buffers of 10 ms, not the default 55, in a queue of half a second.
	const bufferS, usbBytes = 0.01, 512
	bufferBytes := usbBytes * int(math.Ceil(2*bufferS*r.info.RateHz/usbBytes))
	return fmt.Sprintf("bufflen=%d,buffers=50,asyncBuffs=32", bufferBytes), nil
}

// setCenterRTL tunes an RTL-SDR. A failed PLL lock shows only in the drivers' shared log, so it is checked only if alone
// says that no other radio is opening or retuning.
func (r *source) setCenterRTL(centerHz float64, alone bool) error {
	_, tuneHz, err := rtl.Correction(r.ppm, centerHz)
	if err != nil {
		return err
	}
	if alone {
		// Setting the rate tunes to 0 Hz and logs a failed lock, which must be discarded.
		takeDriverLog()
	}
	// Only the RF component is tuned, since setting the overall frequency would reset the ppm correction.
	if err := r.handle.tuneComponent("RF", tuneHz); err != nil {
		return fmt.Errorf("cannot tune to centre %v (%w): choose another --center", band.Hz(centerHz), err)
	}
	if alone && strings.Contains(takeDriverLog(), "PLL not locked") {
		return noLock(centerHz)
	}
	r.info.CenterHz = centerHz
	return nil
}

// reachableGains lists the gains that survive the module's truncation to whole
// dB. An E4000 then needs an exact match; other tuners take the next gain up.
func reachableGains(tuner rtl.Tuner) (gainsDB []float64) {
	for i, gainDB := range tuner.GainsDB {
		next, exact := slices.BinarySearch(tuner.GainsDB, math.Trunc(gainDB))
		if next == i && (exact || tuner.Name != "E4000") {
			gainsDB = append(gainsDB, gainDB)
		}
	}
	return gainsDB
}
