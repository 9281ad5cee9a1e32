package main

import (
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

// recordingFlags say what a recording does not state, or states wrongly.
type recordingFlags struct {
	Center band.Hz `placeholder:"F" help:"A recording's centre frequency, such as 127M (default: from the header, then the name)."`
	Rate   band.Hz `placeholder:"R" help:"A recording's sample rate, such as 2.4M (default: from the header, then the name)."`
	formatFlag
}

func (f *recordingFlags) settings() radio.Settings {
	return radio.Settings{CenterHz: float64(f.Center), RateHz: float64(f.Rate), SampleFormat: string(f.SampleFormat)}
}

// formatFlag stands apart for the commands whose --center and --rate also tune a radio.
type formatFlag struct {
	SampleFormat sampleFormat `placeholder:"F" predictor:"sample-format" help:"The format of a raw recording, such as cu8, cs8, cs16 or cf32 (default: from the name's ending)."`
}

type sampleFormat string

func (s *sampleFormat) UnmarshalText(text []byte) error {
	*s = sampleFormat(text)
	return iqfile.CheckSampleFormat(string(text))
}
