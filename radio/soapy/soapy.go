package soapy

import "errors"

// ErrNoRadio says that no radio is attached.
var ErrNoRadio = errors.New("no radio found: plug one in and install its driver " +
	"(soapysdr-module-rtlsdr or soapysdr-module-uhd), or try `sensed demo`")

// ErrNoAccess says that a radio was found, but is barred to this user or held by another program.
var ErrNoAccess = errors.New("cannot be opened")

// Device is an attached radio.
type Device struct {
	// Args opens this very device.
	Args   string
	Driver string
	Label  string
	Serial string
	// Type and Product are the driver's names for its kind, if it gives any.
	Type, Product string
}
