package wire

import "sensed/detect/event"

// Figures describe a channel's ground transmitter and its noise. Each is null where it was not measured.
type Figures struct {
	CN0DBHz     *float64 `json:"cn0_dbhz"`
	PowerDBFS   *float64 `json:"power_dbfs" doc:"At the radio's reference gain"`
	PowerDBm    *float64 `json:"power_dbm" doc:"At the antenna; null without a calibration"`
	OffsetHz    *float64 `json:"offset_hz" doc:"Distance above the channel's centre"`
	Depth       *float64 `json:"depth" doc:"Peak depth of AM, from 0 to 1"`
	NoiseDBFSHz *float64 `json:"noise_dbfs_hz" doc:"The channel's noise in one hertz, at the reference gain"`
}

func NewFigures(f event.Figures) Figures {
	return Figures{Rounded(f.CN0DBHz, 10), Rounded(f.PowerDBFS, 10), Rounded(f.PowerDBm, 10), Rounded(f.OffsetHz, 1), Rounded(f.Depth, 100), Rounded(f.NoiseDBFSHz, 10)}
}

// Rounded rounds a figure to a multiple of 1/scale, or returns nil if it is not known.
func Rounded(o event.Optional, scale float64) *float64 {
	o.Value = event.Round(o.Value, scale)
	return o.Pointer()
}

// Level rounds a value in decibels to a tenth, or returns nil if it is no level.
func Level(db float64) *float64 {
	if !event.IsLevel(db) {
		return nil
	}
	return new(event.Round(db, 10))
}
