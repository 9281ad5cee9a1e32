package model

import (
	"fmt"
	"slices"
)

// Veto is a network that may reject signals outside the airband, where the verdict network is not asked.
// It has the verdict's features and classes.
type Veto struct {
	// RangesHz holds the low and high edge of each span that it was trained on. It is asked nowhere else.
	RangesHz [][2]float64 `json:"ranges_hz"`
	Network  Classifier   `json:"network"`
}

func (v *Veto) validate() error {
	if len(v.RangesHz) == 0 {
		return damaged("veto.ranges_hz is empty")
	}
	if i := slices.IndexFunc(v.RangesHz, func(r [2]float64) bool { return !(r[0] < r[1]) }); i >= 0 {
		return damaged("veto.ranges_hz[%d] is not a low and then a high edge", i)
	}
	if err := v.Network.validate(); err != nil {
		return fmt.Errorf("in veto.network: %w", err)
	}
	return nil
}

// Covers reports whether the veto is asked at a frequency. A nil Veto covers none.
func (v *Veto) Covers(hz float64) bool {
	return v != nil && slices.ContainsFunc(v.RangesHz, func(r [2]float64) bool { return hz >= r[0] && hz <= r[1] })
}
