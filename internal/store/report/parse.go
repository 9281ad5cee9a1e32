package report

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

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
