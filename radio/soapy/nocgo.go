//go:build !cgo

package soapy

import (
	"errors"

	"sensed/radio"
)

var errNoCgo = errors.New("this sensed was built without cgo and cannot reach attached radios: " +
	"install libsoapysdr-dev and rebuild with CGO_ENABLED=1, or run rtl_tcp and use --radio rtltcp:HOST:PORT")

// Open fails, since SoapySDR needs cgo.
func Open(string, radio.Settings) (radio.Source, error) { return nil, errNoCgo }

// Find fails, since SoapySDR needs cgo.
func Find(string) (Device, error) { return Device{}, errNoCgo }

// WhyNone gives the same reason.
func WhyNone(string) error { return errNoCgo }

// Devices fails, since SoapySDR needs cgo.
func Devices(string) ([]Device, error) { return nil, errNoCgo }
