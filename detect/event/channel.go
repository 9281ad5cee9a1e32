package event

// State is what is known of a channel now.
type State uint8

// A channel is Idle only where a call would have been heard.
const (
	Unknown State = iota
	Idle
	Busy
)

func (s State) String() string { return [...]string{"unknown", "idle", "busy"}[s] }

// UnknownReason says why a channel is Unknown.
type UnknownReason uint8

// The zero value suits a channel that no sensor reports on.
const (
	NotTuned UnknownReason = iota
	NoSamples
	Overloaded
	Jammed
)

func (r UnknownReason) String() string {
	return [...]string{"not_tuned", "no_samples", "overload", "interference"}[r]
}

// Tally is a channel's state and its running totals.
//
// While a call is provisional, its channel is Busy and both its busy and its
// observed time are held back. They arrive together with the verdict.
type Tally struct {
	State State
	// Reason holds only while State is Unknown.
	Reason UnknownReason
	// Spur says that a narrow artefact lies in the channel, which is watched all the same.
	Spur bool
	// SensitivityDBHz is the weakest 2 s call that would be heard there now, or 0 if that is not known.
	SensitivityDBHz float32
	BusyS           float64
	ObservedS       float64
	// JammedS is the listening time that interference made unknown.
	JammedS float64
	// QuickBusyS is the observed time that a plain energy test on single slices would have called busy.
	QuickBusyS float64
	// LevelS integrates the channel's power over the floor through observed time.
	LevelS float64
}

// Status describes a radio's latest samples.
type Status struct {
	// Dead says that I or Q is constant, so that nothing is heard. The levels then mean nothing.
	Dead bool
	// NoiseDBFS is the power of the noise over the whole span, without signals. It is 0 until measured.
	NoiseDBFS float64
	// Clipped is the share of values at the converter's limits.
	Clipped float64
	// Overloaded says that clipping makes the quiet channels unknown.
	Overloaded bool
	// Nonlinear says that strong signals have lately mixed in the receiver.
	Nonlinear bool
	// ImageDB is how far below its signal the cancelled IQ image lay, or 0.
	ImageDB float64
	// LowHz and HighHz bound the frequencies that are watched.
	LowHz, HighHz float64
}
