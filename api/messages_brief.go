package api

import "time"

// briefCallMessage is a start, an end or a revision with only what a list of calls shows. It is under half the size of the whole.
type briefCallMessage struct {
	header
	UID         string    `json:"uid"`
	Channel     string    `json:"channel"`
	Label       string    `json:"label,omitempty"`
	FrequencyHz float64   `json:"frequency_hz"`
	StartS      float64   `json:"start_s"`
	Start       time.Time `json:"start,omitzero"`
	DurationS   float64   `json:"duration_s"`
	CN0DBHz     float64   `json:"cn0_dbhz"`
	OffsetHz    float64   `json:"offset_hz"`
	Kind        string    `json:"kind"`
	Sender      *string   `json:"sender,omitempty"`
	Hearers     []Hearer  `json:"hearers,omitempty"`
	Blocked     bool      `json:"blocked,omitempty"`
	Verified    bool      `json:"verified,omitempty"`
	Significant bool      `json:"clear,omitempty"`
	Partial     bool      `json:"partial,omitempty"`
	Cut         bool      `json:"cut,omitempty"`
	Simulated   bool      `json:"simulated,omitempty"`
	Provisional bool      `json:"provisional,omitempty"`
	Withdrawn   bool      `json:"withdrawn,omitempty"`
}

func newBriefCallMessage(h header, t Transmission) briefCallMessage {
	return briefCallMessage{
		h, t.UID, t.Channel, t.Label, t.FrequencyHz, t.StartS, t.Start, t.DurationS, t.CN0DBHz, t.OffsetHz, t.Kind, t.Sender, t.Hearers,
		t.Blocked, t.Verified, t.Significant, t.Partial, t.Cut, t.Simulated, t.Provisional, t.Withdrawn,
	}
}

// abridge returns a message as it is sent to the clients that ask for brief ones.
func abridge(message any) any {
	switch m := message.(type) {
	case startMessage:
		return newBriefCallMessage(m.header, m.Transmission)
	case endMessage:
		m.Transmission.Withdrawn = m.Withdrawn
		return newBriefCallMessage(m.header, m.Transmission)
	}
	return message
}
