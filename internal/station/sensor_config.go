package station

import (
	"sensed/detect"
	"sensed/radio"
	"sensed/radio/band"
)

// SensorConfig tells a sensor all that a source knows of its samples, so that the lab hears what the daemon does.
func SensorConfig(info radio.Info, plan *band.Plan, options detect.Options) detect.Config {
	return detect.Config{
		CenterHz: info.CenterHz, RateHz: info.RateHz, Format: info.Format,
		PassbandHz: info.PassbandHz, NoiseDensity: info.NoiseDensity, CarrierOnCenter: info.CarrierOnCenter,
		Plan: plan, Options: options,
	}
}
