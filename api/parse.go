package api

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"sensed/radio/band"
)

// ParseAnyChannel returns the centre of a channel, inside the airband or outside it.
func ParseAnyChannel(text string) (float64, error) {
	named, err := band.ParseChannel(text)
	if err == nil {
		return named.FrequencyHz, nil
	}
	// Outside the airband, a name is a frequency in MHz.
	hz, hzErr := band.ParseHz(text)
	if hzErr == nil && hz < 10e3 {
		hz, hzErr = band.ParseHz(strings.TrimSpace(text) + "M")
	}
	if hzErr != nil || hz <= 0 || band.InAirband(float64(hz)) {
		return 0, err
	}
	return float64(hz), nil
}

// ParseInterval reads the length of a report's intervals.
func ParseInterval(text string) (time.Duration, error) {
	interval, err := ParseAge(text)
	if err != nil || interval <= 0 || interval%time.Minute != 0 {
		return 0, fmt.Errorf("%.40q is not an interval: give whole minutes, such as 5m, 15m, 1h or 1d", text)
	}
	return interval, nil
}

// ParseAge reads a duration such as 15m, 1h30m or 7d.
func ParseAge(text string) (time.Duration, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	days, inDays := strings.CutSuffix(text, "d")
	if !inDays {
		return time.ParseDuration(text)
	}
	hours, err := time.ParseDuration(days + "h")
	if hours.Abs() > math.MaxInt64/24 {
		return 0, errors.New("too long")
	}
	return 24 * hours, err
}
