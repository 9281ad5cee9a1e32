package event

import (
	"math"

	"sensed/radio/band"
)

// Sender says who sent a call. It is empty where that is not known.
type Sender string

// The senders. Whatever is not the channel's fixed transmitter counts as an aircraft, also a vehicle on the apron.
const (
	Ground   Sender = "ground"
	Aircraft Sender = "aircraft"
)

// Figures describe a channel's ground transmitter and its noise, at one time or over a period.
type Figures struct {
	// PowerDBFS and NoiseDBFSHz are referred to the radio's reference gain. OffsetHz is corrected as a call's is.
	CN0DBHz, PowerDBFS, PowerDBm, OffsetHz, Depth, NoiseDBFSHz Optional
}

// Condition is the state of a ground transmitter.
type Condition string

// The conditions.
const (
	// Unidentified says that no ground transmitter has been told from the channel's other calls.
	Unidentified Condition = "unknown"
	// Unheard says that one is known, but has not been heard in this run, or is a broadcast that is off the air.
	Unheard  Condition = "unheard"
	Sound    Condition = "ok"
	Mute     Condition = "mute"
	Weak     Condition = "weak"
	Drifting Condition = "drifting"
	// AllWeak says that it has dropped together with the radio's other ground transmitters.
	AllWeak Condition = "all_weak"
)

// Conditions lists every Condition.
func Conditions() []Condition {
	return []Condition{Unidentified, Unheard, Sound, Mute, Weak, Drifting, AllWeak}
}

// Transmitter is what is known of a channel's ground transmitter.
type Transmitter struct {
	band.Channel
	Radio     string
	Broadcast bool
	// Faults holds those that it has now. Condition is the first of them, if there is one.
	Condition Condition
	Faults    []Condition
	// Usual has the figures of its own past, as the radio would measure them now.
	Present, Usual Figures
	// SilentS is the time since it was last heard, and MuteS that since a broadcast last carried speech.
	SilentS Optional
	MuteS   float64
	// DropDB and DriftHz are its departures from the usual, less what the receiver accounts for. Witnessed says that
	// another transmitter has shown how far the receiver's crystal has moved.
	DropDB, DriftHz float64
	Witnessed       bool
}

// Measurement is what was measured on a channel since the last Health.
type Measurement struct {
	FrequencyHz float64
	Figures
	// HeardS is the time that the transmitter's figures rest on, and Calls counts its calls that have ended.
	HeardS float64
	Calls  int
}

// Past is what a later run needs in order to know a ground transmitter again. History stores it as JSON.
type Past struct {
	FrequencyHz float64 `json:"frequency_hz"`
	// Radio is the place of the one that heard it among the station's radios.
	Radio     int  `json:"radio,omitempty"`
	Broadcast bool `json:"broadcast,omitempty"`
	// Network says that it is an offset-carrier network.
	Network bool      `json:"network,omitempty"`
	Usual   Signature `json:"usual"`
	Latest  Signature `json:"latest"`
	Depth   float64   `json:"depth,omitempty"`
	// Samples counts those that Usual rests on, and UnusualS is how long it has been far from that.
	Samples  int     `json:"samples"`
	UnusualS float64 `json:"unusual_s,omitempty"`
}

// Signature is a carrier's frequency and level, in terms that neither the gain nor the frequency calibration changes.
type Signature struct {
	RawOffsetHz float64 `json:"raw_offset_hz"`
	// LevelDB is its power in dBFS, referred to a gain of 0 dB.
	LevelDB float64 `json:"level_db"`
	CN0DBHz float64 `json:"cn0_dbhz"`
}

// Health is a report on the tracked channels, which are in order of frequency.
type Health struct {
	Transmitters []Transmitter
	Measurements []Measurement
	Pasts        []Past
}

// MeasurementSum merges measurements. Levels are averaged as powers, over the time heard, and the depth is the highest.
type MeasurementSum struct {
	cn0, power, dbm, offset, noise mean
	depth                          Optional
	heardS                         float64
	calls                          int
}

type mean struct{ sum, weight float64 }

func (m *mean) add(o Optional, weight float64) {
	if o.Known {
		m.sum, m.weight = m.sum+weight*o.Value, m.weight+weight
	}
}

func (m *mean) addDB(o Optional, weight float64) {
	if o.Known {
		m.add(Optional{math.Pow(10, o.Value/10), true}, weight)
	}
}

func (m mean) value() Optional {
	if m.weight == 0 {
		return Optional{}
	}
	return Optional{m.sum / m.weight, true}
}

func (m mean) db() Optional {
	if m.weight == 0 {
		return Optional{}
	}
	return Optional{10 * math.Log10(m.sum/m.weight), true}
}

// Add takes in a measurement.
func (s *MeasurementSum) Add(m *Measurement) {
	s.cn0.addDB(m.CN0DBHz, m.HeardS)
	s.power.addDB(m.PowerDBFS, m.HeardS)
	s.dbm.addDB(m.PowerDBm, m.HeardS)
	s.offset.add(m.OffsetHz, m.HeardS)
	s.noise.addDB(m.NoiseDBFSHz, 1)
	if m.Depth.Known {
		s.depth = Optional{max(s.depth.Value, m.Depth.Value), true}
	}
	s.heardS, s.calls = s.heardS+m.HeardS, s.calls+m.Calls
}

// Total returns them as one, for the channel at a frequency.
func (s *MeasurementSum) Total(frequencyHz float64) Measurement {
	return Measurement{frequencyHz, Figures{s.cn0.db(), s.power.db(), s.dbm.db(), s.offset.value(), s.depth, s.noise.db()}, s.heardS, s.calls}
}
