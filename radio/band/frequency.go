package band

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Radios tune between these, with a converter.
const leastRadioHz, mostRadioHz = 10e3, 100e9

func tunable(hz float64) bool { return hz >= leastRadioHz && hz <= mostRadioHz }

// ParseFrequency reads a radio frequency, in hertz. A number with no unit is taken as MHz, kHz or Hz
// by its size, and is refused where two of those are in common use, as with 1090 or 5680.
func ParseFrequency(text string) (float64, error) {
	hz, err := ParseHz(text)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a channel or a frequency: write it like 118.005 or 446.00625M", text)
	}
	text = strings.TrimSpace(text)
	bare, err := strconv.ParseFloat(text, 64)
	_, decimals, _ := strings.Cut(text, ".")
	switch {
	case err != nil:
		return float64(hz), nil
	case bare < 1e3, bare < mostRadioHz/1e6 && len(decimals) >= 3 && !strings.ContainsAny(decimals, "eE"):
		// With three decimals it is a channel's name. Rounding removes the binary residue of the decimal fraction.
		return math.Round(bare*1e9) / 1e3, nil
	case bare < 30e3:
		// Short waves are given in kHz, and microwaves in MHz.
		return 0, fmt.Errorf("%.40q could be in kHz or MHz: add the unit, like %.40[1]sk or %.40[1]sM", text)
	case bare < 1e6:
		return math.Round(bare*1e6) / 1e3, nil
	case bare < 1.8e6 && !strings.ContainsAny(text, "eE"):
		// A dongle tunes up to 1.8 GHz, and medium waves lie here in hertz.
		return 0, fmt.Errorf("%.40q could be in Hz or kHz: add the unit, like %.40[1]sHz or %.40[1]sk", text)
	}
	return float64(hz), nil
}
