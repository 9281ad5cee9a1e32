package event

import "sensed/radio/band"

// Signal is a call's strongest carrier, or something that may yet prove to be a call. It says where to listen.
type Signal struct {
	// ID is unique in its sensor.
	ID      uint64
	Channel *band.Channel
	// Hz is its distance above the radio's centre. Carrier is false where it is only a region of energy.
	Hz      float64
	Carrier bool
	// AgeS is the time from its start to the end of the latest slice, and SilentS that from when it was last heard.
	AgeS, SilentS float64
	// Called says that its start has been reported, and then Kind is known so far. Missing says that it is not heard now.
	Called, Missing bool
	Kind            Kind
}
