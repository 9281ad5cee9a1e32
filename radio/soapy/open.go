//go:build cgo

package soapy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"sensed/dsp/iq"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/internal/limits"
	"sensed/radio/internal/profile"
)

var (
	// opening lets one radio open at a time, so that whatever the drivers log is about that radio.
	opening sync.Mutex
	// inUse holds the Args of open radios. Opened twice, SoapySDR would share one stream.
	inUse sync.Map
	// everOpened is guarded by opening.
	everOpened = map[string]bool{}
)

// Open starts the one radio that matches args, such as "driver=rtlsdr". Empty
// args match any. The source is live, a [radio.Amplifier] and a [radio.Tuner].
func Open(args string, s radio.Settings) (radio.Source, error) {
	opening.Lock()
	defer opening.Unlock()
	defer holdDriverWarnings()()
	device, err := Find(args)
	if err != nil {
		return nil, err
	}
	r := &source{device: device, ppm: s.PPM, profile: profile.Find(device.Driver, device.Type, device.Product), info: radio.Info{Name: radio.Redact("soapy:" + device.Args), Live: true}}
	if _, taken := inUse.LoadOrStore(device.Args, true); taken {
		return nil, fmt.Errorf("%s: is open already: name each radio once", r.info.Name)
	}
	takeDriverLog()
	// Of two arguments with one key the later holds, so the user's come last.
	if err := r.handle.open(r.profile.OpenArgs + "," + device.Args + "," + args); err != nil {
		inUse.Delete(device.Args)
		if r.profile.ListsOnce && everOpened[device.Args] {
			return nil, fmt.Errorf("%s: is gone, and its driver cannot find it again if it is replugged: %w", r.info.Name, radio.ErrRestart)
		}
		return nil, fmt.Errorf("%s: %w (%w): %s", r.info.Name, ErrNoAccess, err, openRemedy(takeDriverLog()))
	}
	everOpened[device.Args] = true
	s.CenterHz = radio.OffChannel(s.CenterHz)
	if err := r.start(s, takeDriverLog()); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", r.info.Name, err)
	}
	r.details.Model, r.details.LinkHz = r.profile.Name, r.profile.LinkHz
	r.details.Warnings = takeDriverWarnings()
	if s.RateHz != 0 {
		r.details.Warnings = append(r.details.Warnings, r.profile.Warnings(s.RateHz)...)
	}
	return r, nil
}

// openRemedy reads the cause from what librtlsdr printed, since SoapySDR drops it.
func openRemedy(log string) string {
	switch {
	case strings.Contains(log, "usb_open error -3"):
		return noPermission
	case strings.Contains(log, "Kernel driver is active"):
		return "the TV driver holds it, so blacklist dvb_usb_rtl28xxu and replug the radio"
	case strings.Contains(log, "usb_claim_interface error"):
		return "another program uses it, so stop that program"
	}
	return "check that no other program uses it, and that you may access it"
}

// start sets the radio up. openLog is what its driver said while it was opened.
func (r *source) start(s radio.Settings, openLog string) error {
	r.profile = profile.Find(r.device.Driver, r.device.Type, r.device.Product, r.handle.hardware())
	if strings.Contains(openLog, "Operating over USB 2") {
		// Ettus gives 8M for a B200 on such a port.
		r.profile.LinkHz = 8e6
	}
	// A librtlsdr that knows the V4 says so. An older one takes its 28.8 MHz crystal for 16 MHz, and tunes far off.
	if r.device.Product == "Blog V4" && strings.Contains(openLog, "R828D") && !strings.Contains(openLog, "Blog V4 Detected") {
		return errors.New("is an RTL-SDR Blog V4, which this librtlsdr tunes wrongly: install librtlsdr 2.0.2 or later, as in Debian 13")
	}
	if err := r.connect(s); err != nil {
		return err
	}
	tune := r.tune
	if r.device.Driver == "rtlsdr" {
		tune = r.tuneRTL
	}
	streamArgs, err := tune(s)
	if err != nil {
		return err
	}
	if err := r.handle.stopAGC(); err != nil {
		return fmt.Errorf("cannot turn the AGC off (%w): replug the radio", err)
	}
	if err := r.setGain(limits.FirstGain(s.GainDB, r.gainsDB)); err != nil {
		return err
	}
	format, fullScale := r.handle.nativeFormat()
	switch format {
	case "CS8":
		r.info.Format = iq.CS8
	case "CS16":
		r.info.Format = iq.CS16
		if fullScale >= 2 && fullScale < 32767 {
			r.fullScale = int32(fullScale)
		}
	default:
		// Every driver can convert to floats.
		format, r.info.Format = "CF32", iq.CF32
	}
	r.counter.rateHz = r.info.RateHz
	if err := r.handle.start(format, streamArgs); err != nil {
		return fmt.Errorf("cannot start streaming (%w): replug the radio, or lower --rate", err)
	}
	return nil
}

// connect chooses the antenna and powers it.
func (r *source) connect(s radio.Settings) error {
	names := r.handle.antennas()
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, cmp.Or(s.Antenna, r.profile.Port)) })
	if i < 0 && s.Antenna != "" {
		return fmt.Errorf("has no antenna %q: leave --antenna out, or choose from %q", s.Antenna, names)
	} else if i >= 0 {
		if err := r.handle.setAntenna(names[i]); err != nil {
			return fmt.Errorf("cannot use antenna %q (%w): choose another of %q with --antenna", names[i], err, names)
		}
	}
	// A USRP's CAL is a path inside the radio.
	if names = slices.DeleteFunc(names, func(name string) bool { return name == "CAL" }); len(names) > 1 {
		r.details.Port, r.details.Ports = r.handle.antenna(), names
	}
	// Drivers name the switch differently. Off is sent too, as the radio remembers.
	for _, key := range r.handle.settings() {
		if slices.Contains([]string{"biastee", "biastee_rx", "biasT_ctrl", "bias_tx"}, key) {
			if err := r.handle.set(key, strconv.FormatBool(s.BiasTee)); err != nil && s.BiasTee {
				return fmt.Errorf("cannot switch the bias tee on (%w): leave --bias-tee out", err)
			}
			return nil
		}
	}
	if s.BiasTee {
		return errors.New("has no bias tee: leave --bias-tee out, and power the amplifier separately")
	}
	return nil
}

// tune sets up any radio but an RTL-SDR. Drivers such as UHD ignore a ppm, so
// the crystal's error goes into the frequency asked for and the rate reported.
func (r *source) tune(s radio.Settings) (streamArgs string, err error) {
	const maxPPM = 1000
	if !(math.Abs(s.PPM) <= maxPPM) {
		return "", fmt.Errorf("cannot correct %v ppm: set --ppm from -%d to %[2]d", s.PPM, maxPPM)
	}
	crystal := 1 + s.PPM*1e-6
	rateHz, err := r.setRate(s)
	if err != nil {
		return "", err
	}
	r.info.RateHz, r.info.PassbandHz = min(rateHz*crystal, radio.MaxRateHz), r.profile.PassbandHz(rateHz)*crystal
	// A driver that knows its analog filter to be narrower is believed.
	if analogHz := r.handle.bandwidthHz(); analogHz >= radio.MinRateHz && analogHz < r.info.PassbandHz {
		r.info.PassbandHz = analogHz
	}
	r.lowHz, r.highHz = r.centerLimits()
	r.locks = slices.Contains(r.handle.sensors(), "lo_locked")
	if err := limits.Tuning(s, r.lowHz, r.highHz); err != nil {
		return "", err
	}
	if err := r.setCenter(s.FirstCenterHz()); err != nil {
		return "", err
	}
	if r.gainsDB = wholeGains(r.handle.gainsDB()); r.profile.Stages != nil {
		r.gainsDB = wholeGains(valueRange{0, r.profile.MostDB, r.profile.StepDB})
	}
	return "", nil
}

func (r *source) setRate(s radio.Settings) (float64, error) {
	rateHz, offers := s.RateHz, r.handle.ratesHz()
	chosen := rateHz == 0
	if chosen {
		rateHz = chooseRate(r.profile, offers, s)
	}
	below, above := around(offers, rateHz)
	askHz := rateHz
	switch {
	case r.profile.AnyRate:
	case sameRate(above, rateHz) && above-rateHz <= rateHz-below:
		askHz = above
	case sameRate(below, rateHz):
		askHz = below
	case len(offers) > 0 && (below == 0 || math.IsInf(above, 1)):
		// A rate between two listed ones is still tried, as some drivers list only examples.
		return 0, refuseRate(rateHz, below, above)
	}
	actualHz, err := r.handle.setRate(askHz)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%w (the driver says: %v)", refuseRate(rateHz, below, above), err)
	case sameRate(actualHz, rateHz) || chosen && actualHz >= radio.MinRateHz && actualHz <= radio.MaxRateHz:
		return actualHz, nil
	case sameRate(below, rateHz):
		return 0, refuseRate(rateHz, actualHz)
	}
	return 0, refuseRate(rateHz, below, above)
}

func (r *source) centerLimits() (lowHz, highHz float64) {
	lowHz = math.Inf(1)
	for _, s := range r.handle.centersHz() {
		lowHz, highHz = min(lowHz, max(s.low, 0)), max(highHz, s.high)
	}
	if highHz == 0 {
		// The driver does not say.
		return 0, math.Inf(1)
	}
	return lowHz, highHz
}

func noLock(centerHz float64) error {
	return fmt.Errorf("the tuner does not lock at centre %v: choose another --center, or check the radio's power and clock", band.Hz(centerHz))
}

// wholeGains lists a range's gains, at least 1 dB apart.
func wholeGains(s valueRange) []float64 {
	stepDB := 1.0
	if s.step > 0 {
		stepDB = s.step * math.Ceil(1/s.step)
	}
	gainsDB := []float64{s.low}
	for i := 1.0; s.low+i*stepDB <= s.high && i < 256; i++ {
		gainsDB = append(gainsDB, s.low+i*stepDB)
	}
	return gainsDB
}
