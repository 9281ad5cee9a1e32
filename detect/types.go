package detect

import "sensed/radio/band"

// State is what is known of a channel now.
type State uint8

// A channel that is not tuned, or whose samples are lost or spoiled, is Unknown.
const (
	Unknown State = iota
	Idle
	Busy
)

func (s State) String() string { return [...]string{"unknown", "idle", "busy"}[s] }

// Transmission is one key-up on one channel.
type Transmission struct {
	// ID is the same in a transmission's start and end, and unique in its Sensor.
	ID uint64
	// Index is the place of Channel in the plan.
	Index   int
	Channel band.Channel
	// StartS counts from position 0 of the stream.
	StartS    float64
	DurationS float64
	CN0DBHz   float64
	PowerDBFS float64
	// OffsetHz is the signal's distance above the channel's centre.
	OffsetHz float64
	Kind     Kind
	// Blocked says that a second carrier was heard 50 to 600 Hz away.
	Blocked bool
	// Confidence is the chance that it is not noise, and Evidence what the decision rested on.
	Confidence float64
	Evidence   Features
	// Verified says that the receiver's frequency error was known when the channel was named.
	Verified bool
	// Clear says that noise alone gives such evidence less than once a year.
	Clear bool
	// Partial says that the radio was tuned elsewhere for some of it, or just before or after.
	Partial bool
	// Cut says that listening stopped while the signal was on air.
	Cut bool
}

// Sink receives a Sensor's findings, during its calls. It must not block.
type Sink interface {
	// Started reports a transmission on air, as measured so far.
	Started(Transmission)
	// Ended reports its final figures. Every start gets one end.
	Ended(Transmission)
	// Noticed reports an artefact that has begun.
	Noticed(Artefact)
	// Rejected reports its final figures, when it is over or listening stops.
	Rejected(Artefact)
}

// Discard is a Sink that keeps nothing. A Sink that wants only some findings embeds it.
type Discard struct{}

// Started implements Sink.
func (Discard) Started(Transmission) {}

// Ended implements Sink.
func (Discard) Ended(Transmission) {}

// Noticed implements Sink.
func (Discard) Noticed(Artefact) {}

// Rejected implements Sink.
func (Discard) Rejected(Artefact) {}

// Tally is a channel's state and its running totals.
type Tally struct {
	State     State
	BusyS     float64
	ObservedS float64
	// QuickBusyS is the observed time in which one slice's energy alone would have said busy.
	QuickBusyS float64
	// LevelS integrates the channel's power over the floor through observed time.
	LevelS float64
}

// Status describes the latest samples.
type Status struct {
	// NoiseDBFS is the power of the noise over the whole span, without signals.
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
