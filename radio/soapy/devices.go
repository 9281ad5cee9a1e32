//go:build cgo

package soapy

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Devices lists the attached radios that match args, such as "driver=rtlsdr".
// Empty args match all.
func Devices(args string) ([]Device, error) {
	for pair := range strings.SplitSeq(args, ",") {
		if strings.TrimSpace(pair) != "" && !strings.Contains(pair, "=") {
			return nil, fmt.Errorf("soapy:%s: %q is not KEY=VALUE: write it like soapy:driver=rtlsdr,serial=00000001", args, pair)
		}
	}
	defer holdDriverWarnings()()
	found, err := enumerate(args)
	if err != nil {
		return nil, fmt.Errorf("cannot list radios (%w): check the drivers with SoapySDRUtil --find", err)
	}
	var devices []Device
	for _, pairs := range found {
		// Debian installs a module that offers every sound card as a radio.
		if pairs["driver"] != "audio" || strings.Contains(args, "audio") {
			devices = append(devices, Device{
				Args: identity(pairs, found), Driver: pairs["driver"], Label: pairs["label"], Serial: pairs["serial"], Type: pairs["type"], Product: pairs["product"],
			})
		}
	}
	return devices, nil
}

// identity picks the arguments that find a device again after it was replugged.
func identity(pairs map[string]string, all []map[string]string) string {
	// A Pluto's address on the bus changes at each replug, so it is used only to tell one from another.
	alone := !slices.ContainsFunc(all, func(other map[string]string) bool {
		return other["driver"] == pairs["driver"] && other["uri"] != pairs["uri"]
	})
	keys := []string{"serial", "addr", "remote", "remote:driver"}
	if pairs["serial"] == "" {
		keys = slices.DeleteFunc(slices.Sorted(maps.Keys(pairs)), func(key string) bool {
			return slices.Contains([]string{"driver", "label", "manufacturer", "product", "tuner"}, key) || key == "uri" && alone && strings.HasPrefix(pairs[key], "usb:")
		})
	}
	args := "driver=" + pairs["driver"]
	for _, key := range keys {
		if value := pairs[key]; value != "" && !strings.Contains(value, ",") {
			args += "," + key + "=" + value
		}
	}
	return args
}

// WhyNone says why Devices has just found no radio for args.
func WhyNone(args string) error {
	if cause := hiddenRadio(takeDriverLog(), os.DirFS("/"), args); cause != nil {
		return cause
	} else if args == "" {
		return ErrNoRadio
	}
	return fmt.Errorf("soapy:%s: no radio matches: plug it in, or pick one from `sensed devices`", args)
}

// Find returns the one radio that args match.
func Find(args string) (Device, error) {
	devices, err := Devices(args)
	switch {
	case err != nil:
		return Device{}, err
	case len(devices) == 1:
		return devices[0], nil
	case len(devices) == 0:
		return Device{}, WhyNone(args)
	}
	var specs []string
	for _, device := range devices {
		specs = append(specs, "--radio soapy:"+device.Args)
	}
	if slices.Sort(specs); len(slices.Compact(specs)) < len(devices) {
		return Device{}, errors.New("several radios share one serial number: give each its own, on an RTL-SDR with rtl_eeprom -s")
	}
	return Device{}, fmt.Errorf("%d radios found: choose %s", len(devices), strings.Join(specs, " or "))
}
