package event

import "math"

// silenceDB lies below any level that can be measured. Arithmetic in decibels
// stays finite by putting a power of zero at -300, which users are never shown.
const silenceDB = -299

// IsLevel reports whether a value in decibels is a measurement, and not silence or NaN.
func IsLevel(db float64) bool { return db > silenceDB && !math.IsInf(db, 0) }

// LevelOrZero rounds a value in decibels to a tenth, or returns 0 if it is no level.
func LevelOrZero(db float64) float64 {
	if !IsLevel(db) {
		return 0
	}
	return Round(db, 10)
}

// Round rounds v to a multiple of 1/scale. Adding zero turns -0 into 0.
func Round(v, scale float64) float64 { return math.Round(v*scale)/scale + 0 }

// Optional is a figure that may not be known.
type Optional struct {
	Value float64
	Known bool
}

// Decibels rounds a figure to a tenth, if it is known.
func Decibels(db float64, known bool) Optional {
	if !known || math.IsInf(db, 0) || math.IsNaN(db) {
		return Optional{}
	}
	return Optional{Round(db, 10), true}
}

// Pointer returns nil if it is not known.
func (o Optional) Pointer() *float64 {
	if !o.Known {
		return nil
	}
	return &o.Value
}
