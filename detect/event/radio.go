package event

import (
	"slices"
	"time"

	"sensed/radio/band"
)

// RadioState says whether samples are flowing.
type RadioState string

// A radio is down from a stall until samples return. Only a recording or a
// scene can end.
const (
	RadioStarting RadioState = "starting"
	RadioUp       RadioState = "up"
	RadioDown     RadioState = "down"
	RadioEnded    RadioState = "ended"
)

// ReasonStopping is why a radio is down when the daemon stops, which is no fault.
const ReasonStopping = "sensed is stopping"

// Radio is a source's tuning and health. Its sender leaves what it points to unchanged.
type Radio struct {
	Name  string
	State RadioState
	// Reason says why it is down.
	Reason           string
	CenterHz, RateHz float64
	Format           string
	// Parked bounds the channels that it is to watch, unless it hops.
	Parked  band.Range
	Hopping Hopping
	// RevisitS is the longest that it leaves a channel, or 0 while it is parked.
	RevisitS float64
	// GainDB is nil where the source has no gain.
	GainDB   *float64
	AutoGain bool
	// ReferenceGainDB is the gain that its levels in dBFS are referred to. NoiseDBm and NoiseDBuVM need a calibration.
	ReferenceGainDB, NoiseDBm, NoiseDBuVM Optional
	// PassbandHz is the width of its filter, or 0 for the whole span.
	PassbandHz float64
	// These are as in Status, but the noise is referred to the reference gain.
	NoiseDBFS, Clipped, ImageDB float64
	Overloaded, Nonlinear       bool
	Calibration                 Calibration
	// SurveyedLines counts the spurs that the antenna-off survey found at this tuning.
	SurveyedLines                          int
	Samples, DroppedSamples, Gaps, Reopens uint64
	LastSample                             time.Time
}

// Hopping is how a radio goes round its part of the band. It is zero while the radio is parked.
type Hopping struct {
	// Spans leave out their upper ends.
	Spans           []band.Range
	Hops            int
	Scheduler       string
	DwellS, SettleS float64
	Retunes         uint64
	// It has stayed beyond a dwell for a call Holds times, for HeldS in all, which is HeldShare of its time.
	Holds            uint64
	HeldS, HeldShare float64
}

// Calibration is a radio's estimated frequency error, with the number of carriers that agree on it.
type Calibration struct {
	PPM, UncertaintyPPM float64
	Verified            bool
	Carriers            int
}

// HopsOver reports whether a frequency is in its part of the band.
func (r *Radio) HopsOver(frequencyHz float64) bool {
	return slices.ContainsFunc(r.Hopping.Spans, func(s band.Range) bool { return frequencyHz >= s.LowHz && frequencyHz < s.HighHz })
}

// Radios holds the latest status of each radio.
type Radios []Radio

// Set records a radio under its name, and returns what it replaces.
func (rs *Radios) Set(r Radio) (old Radio) {
	i := slices.IndexFunc(*rs, func(known Radio) bool { return known.Name == r.Name })
	if i < 0 {
		i, *rs = len(*rs), append(*rs, Radio{})
	}
	old, (*rs)[i] = (*rs)[i], r
	return old
}

// AnyUp reports whether samples are flowing.
func (rs Radios) AnyUp() bool {
	return slices.ContainsFunc(rs, func(r Radio) bool { return r.State == RadioUp })
}

// RevisitS returns the longest that any of them leaves a channel.
func (rs Radios) RevisitS() (longestS float64) {
	for i := range rs {
		longestS = max(longestS, rs[i].RevisitS)
	}
	return longestS
}
