package main

import (
	"fmt"
)

// spectrogramFlags bound a station's stored spectrogram.
type spectrogramFlags struct {
	SpectrogramMB spectrogramSize `name:"spectrogram-mb" default:"500" placeholder:"N" help:"Megabytes of stored spectrogram, whose finest detail makes room first; 0 keeps none (default: ${default})."`
}

// spectrogramSize is in megabytes.
type spectrogramSize float64

func (s *spectrogramSize) UnmarshalText(text []byte) error {
	// Every view lists the files, of which this many megabytes make about 20,000.
	const mostMB = 10_000
	if parseWithin((*float64)(s), text, "mb", "megabytes", 0, 0) == nil {
		return nil
	}
	if err := parseWithin((*float64)(s), text, "mb", "megabytes", 1, mostMB); err != nil {
		return fmt.Errorf("%w, or 0 to keep none", err)
	}
	return nil
}
