package setup

import (
	"sensed/internal/fleet"
	"sensed/internal/wire"
	"sensed/radio/level"
)

// Where a position comes from.
const (
	FromSetting = "setting"
	FromGPSD    = "gpsd"
)

// Setup is stored as this JSON.
type Setup struct {
	// Version is empty in the rows of the first release. They also lack the next four fields, and a Radio's from AutoGain on.
	Version string `json:"version,omitempty"`
	Station string `json:"station,omitempty"`
	// Position is nil if none was given, or gpsd had no fix.
	Position     *fleet.Position `json:"position,omitempty"`
	PositionFrom string          `json:"position_from,omitempty"`
	// Source is "sim", "file", or the kind of a live radio.
	Source string `json:"source,omitempty"`
	wire.Settings
	// Radios is empty only on a hub.
	Radios []Radio `json:"radios,omitempty"`
}

// Radio leaves out the centre while it hops, and the gain while sensed chooses it.
type Radio struct {
	Name     string      `json:"name"`
	CenterHz float64     `json:"center_hz,omitempty"`
	RateHz   float64     `json:"rate_hz"`
	GainDB   *float64    `json:"gain_db,omitempty"`
	Hopping  []wire.Span `json:"hopping,omitempty"`

	AutoGain        bool         `json:"auto_gain,omitempty"`
	ReferenceGainDB *float64     `json:"reference_gain_db,omitempty"`
	Frequency       *Frequency   `json:"frequency_calibration,omitempty"`
	Levels          *level.Table `json:"level_calibration,omitempty"`
}

// Frequency is a radio's frequency calibration. PPM is the error that the carriers heard show to be left after SetPPM, which is --ppm.
type Frequency struct {
	SetPPM         float64 `json:"set_ppm"`
	PPM            float64 `json:"ppm"`
	UncertaintyPPM float64 `json:"uncertainty_ppm"`
	Verified       bool    `json:"verified"`
}
