package model

import "slices"

// Veto is a network that may reject signals outside the airband, where the verdict network is not asked.
// It has the verdict's features and classes.
type Veto struct {
	// RangesHz holds the low and high edge of each span that it was trained on. It is asked nowhere else.
	RangesHz [][2]float64 `json:"ranges_hz"`
	Network  Classifier   `json:"network"`
}

// Covers reports whether the veto is asked at a frequency. A nil Veto covers none.
func (v *Veto) Covers(hz float64) bool {
	return v != nil && slices.ContainsFunc(v.RangesHz, func(r [2]float64) bool { return hz >= r[0] && hz <= r[1] })
}
