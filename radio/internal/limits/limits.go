package limits

import (
	"fmt"
	"math"

	"sensed/radio"
	"sensed/radio/band"
)

// Center refuses a centre frequency outside a radio's range.
func Center(centerHz, lowHz, highHz float64) error {
	if centerHz >= lowHz && centerHz <= highHz && centerHz > 0 {
		return nil
	}
	return fmt.Errorf("cannot tune to centre %v: set --center from %v to %v", band.Hz(centerHz), band.Hz(lowHz), band.Hz(highHz))
}

// Tuning refuses settings whose centre, or else whose range, lies outside a radio's range.
func Tuning(s radio.Settings, lowHz, highHz float64) error {
	switch {
	case s.CenterHz != 0 || s.HighHz == 0:
		return Center(s.CenterHz, lowHz, highHz)
	case s.LowHz >= lowHz && s.HighHz <= highHz:
		return nil
	}
	return fmt.Errorf("cannot tune the range from %v to %v: set a --range between %v and %v",
		band.Hz(s.LowHz), band.Hz(s.HighHz), band.Hz(lowHz), band.Hz(highHz))
}

// Gain returns the nearest gain on offer, and refuses one that is more than
// 1 dB outside them, so that 50 still means the top of a range that ends at 49.6.
func Gain(gainDB float64, gainsDB []float64) (float64, error) {
	best, lowDB, highDB := gainsDB[0], gainsDB[0], gainsDB[len(gainsDB)-1]
	if !(gainDB >= lowDB-1 && gainDB <= highDB+1) {
		return 0, fmt.Errorf("has no gain of %v dB: set --gain from %v to %v, or leave it out", gainDB, lowDB, highDB)
	}
	for _, offerDB := range gainsDB {
		if math.Abs(offerDB-gainDB) < math.Abs(best-gainDB) {
			best = offerDB
		}
	}
	return best, nil
}

// FirstGain returns the gain to open a radio with: the fixed one, or else a
// middling one, which holds until the gain is controlled.
func FirstGain(fixedDB *float64, gainsDB []float64) float64 {
	if fixedDB != nil {
		return *fixedDB
	}
	return gainsDB[len(gainsDB)*2/3]
}
