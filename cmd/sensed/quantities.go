package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"sensed/fusion/advice"
)

// parseSeconds reads a time typed as 90 or as 1m30s.
func parseSeconds(text string) (float64, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	return d.Seconds(), err
}

// parseWithin reads a number that may end in its unit.
func parseWithin(into *float64, text []byte, suffix, unit string, least, most float64) error {
	number := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(string(text))), suffix)
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !(v >= least && v <= most) {
		return fmt.Errorf("%q will not do: give %s from %g to %.0f", text, unit, least, most)
	}
	*into = v
	return nil
}

// lengthFlag is a length of time in seconds, typed as 90 or as 1m30s.
type lengthFlag float64

func (l *lengthFlag) UnmarshalText(text []byte) error {
	length, err := parseSeconds(string(text))
	if err != nil || length <= 0 {
		return fmt.Errorf("%q is not a length of time above 0: write it like 90 or 5m", text)
	}
	*l = lengthFlag(length)
	return nil
}

// offsetFlag is a time in seconds from a recording's first sample.
type offsetFlag float64

func (s *offsetFlag) UnmarshalText(text []byte) error {
	at, err := parseSeconds(string(text))
	if err != nil || at < 0 {
		return fmt.Errorf("%q is not a time from the first sample: write it like 1.5 or 5m", text)
	}
	*s = offsetFlag(at)
	return nil
}

// periodFlag is a time such as 350ms or 2s. A bare number is in seconds.
type periodFlag float64

func (s *periodFlag) UnmarshalText(text []byte) error {
	d, err := parseSeconds(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || d < 0 {
		return fmt.Errorf("%.40q is not a time: write it like 350ms or 2s", text)
	}
	*s = periodFlag(d)
	return nil
}

// listeningBudget is seconds, summed over channels.
type listeningBudget float64

func (b *listeningBudget) UnmarshalText(text []byte) error {
	return parseWithin((*float64)(b), text, "s", "seconds", advice.LeastBudgetS, advice.MostBudgetS)
}

// speed is a multiple of real time, or 0 for as fast as possible.
type speed float64

func (s *speed) UnmarshalText(text []byte) error {
	given := strings.ToLower(strings.TrimSpace(string(text)))
	if given == "max" {
		given = "0"
	}
	v, err := strconv.ParseFloat(given, 64)
	if err != nil || !(v == 0 || v >= 0.01) || math.IsInf(v, 0) {
		return fmt.Errorf("%q is not a speed: give 1 for real time, another multiple from 0.01 up, or max", text)
	}
	*s = speed(v)
	return nil
}
