package band

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

var (
	rangeSeparator = regexp.MustCompile(`(?i)\s*(?:[-‐‑–—−:]|\.\.|\bto\b)\s*`)
	// decimalComma finds a comma between two whole numbers, which may be one number or two.
	decimalComma = regexp.MustCompile(`(?:^|[^\d.])(\d{1,4},\d{1,5})(?:$|[^\d.])`)
	// spacedItems finds the gap in "127.35 130.2", which has a number with a point or a unit before it.
	spacedItems = regexp.MustCompile(`(?i)(\.\d+|\d ?[kmg]|hz) +(\d+[.kmg])`)
)

// SplitRange returns the ends of a range such as 118M-128M. A unit after the
// second also serves a first that has none, unless that is the larger number.
func SplitRange(text string) (low, high string, found bool) {
	ends := rangeSeparator.Split(strings.TrimSpace(text), 3)
	if len(ends) != 2 {
		return "", "", false
	}
	low, high = ends[0], ends[1]
	unit := strings.TrimLeft(high, "0123456789.")
	lowNumber, err := strconv.ParseFloat(low, 64)
	highNumber, _ := strconv.ParseFloat(strings.TrimSuffix(high, unit), 64) // If it fails, so does reading the end.
	if err == nil && lowNumber <= highNumber {
		low += unit
	}
	return low, high, true
}

// ParseRanges reads a list of frequencies, channel names and ranges, such as 127.35,130M-130.2M.
// A single one stands for its channel in the airband, and for as wide a range elsewhere.
func ParseRanges(text string) (ranges []Range, err error) {
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, text)
	if m := decimalComma.FindStringSubmatch(text); m != nil {
		return nil, fmt.Errorf("%q could be one frequency or two: write decimals with a point, like 127.35, and whole megahertz like 127M", m[1])
	}
	for spacedItems.MatchString(text) {
		text = spacedItems.ReplaceAllString(text, "$1,$2")
	}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;\t\r\n", r) }) {
		if item = strings.Trim(item, ` "`); item == "" {
			continue
		}
		r, err := parseRange(item)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}

func parseRange(text string) (Range, error) {
	low, high, isRange := SplitRange(text)
	if !isRange {
		low, high = text, text
	}
	r := Range{parseFrequency(low), parseFrequency(high)}
	switch {
	case r.LowHz < leastRadioHz || r.HighHz < leastRadioHz:
		return r, fmt.Errorf("%.40q is not a frequency, a channel or a range: write them like 127.35,132.835,130M-130.2M", text)
	case isRange && r.LowHz >= r.HighHz:
		return r, fmt.Errorf("%.40q is not a range: write the lower end first, like 130M-130.2M", text)
	case isRange:
		return r, nil
	}
	centerHz := r.LowHz
	if named, err := ParseChannel(Hz(centerHz).String()); err == nil && InAirband(centerHz) {
		centerHz = named.FrequencyHz
	} else if InAirband(centerHz) {
		centerHz = airbandChannel(rasterIndex(centerHz), false).FrequencyHz
	}
	halfHz := math.Floor(NarrowHz / 2)
	return Range{centerHz - halfHz, centerHz + halfHz}, nil
}

// parseFrequency reads a number with no unit as MHz, kHz or Hz, by its size. It returns 0 for what it cannot read.
func parseFrequency(text string) float64 {
	if bare, err := strconv.ParseFloat(text, 64); err == nil && bare < 1e4 {
		text += "M"
	} else if err == nil && bare < 1e6 {
		text += "k"
	}
	hz, _ := ParseHz(text)
	return float64(hz)
}
