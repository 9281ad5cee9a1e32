package band

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Hz is a frequency or a rate as users type it: 127012500, 127.0125M,
// 127.0125MHz or 2400k.
type Hz float64

var hzPattern = regexp.MustCompile(`^([0-9]+\.?[0-9]*|\.[0-9]+)(e\+?[0-9]+)?\s*([kmg]?)(hz|sps|s/s)?$`)

// ParseHz reads a positive frequency or rate.
func ParseHz(text string) (Hz, error) {
	if m := hzPattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); m != nil {
		v, err := strconv.ParseFloat(m[1]+m[2], 64)
		v *= map[string]float64{"": 1, "k": 1e3, "m": 1e6, "g": 1e9}[m[3]]
		// Rounding removes the binary residue of the decimal fraction.
		if v = math.Round(v*1e3) / 1e3; err == nil && v > 0 && v < 1e12 {
			return Hz(v), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a frequency or rate: write it like 127012500, 127.0125M or 2400k", text)
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Hz) UnmarshalText(text []byte) (err error) {
	*f, err = ParseHz(string(text))
	return err
}

// String gives the frequency in a form that ParseHz reads, to the nearest hertz.
func (f Hz) String() string {
	v, unit := math.Round(float64(f)), ""
	if size := math.Abs(v); size >= 1e6 {
		v, unit = v/1e6, "M"
	} else if size >= 1e3 {
		v, unit = v/1e3, "k"
	}
	return strconv.FormatFloat(v, 'f', -1, 64) + unit
}
