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

// ParseTime reads a date, a time in UTC or with a zone, or an age. It returns the zero time for no text.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if text = strings.TrimSpace(text); text == "" {
		return time.Time{}, nil
	}
	if age, err := ParseAge(text); err == nil {
		return now.Add(-age.Abs()), nil
	}
	// A space may part date and time. Any other was the + of a zone, before it went through a URL.
	written := strings.ToUpper(text)
	if !strings.Contains(written, "T") {
		written = strings.Replace(written, " ", "T", 1)
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, strings.Replace(written, " ", "+", 1)); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a time: write 2026-03-01, 2026-03-01T14:00, or an age such as 24h or 7d", text)
}
