package api

import "time"

// Alert is something that an operator should look at.
type Alert struct {
	ID          uint64    `json:"id" doc:"The same when it is raised and when it clears; counts from 1 in each run"`
	Kind        string    `json:"kind" enum:"stuck_microphone,emergency_activity,emergency_beacon,carrier_on_guard,broadcast_lost,blocked_call,unlisted_transmitter,noise_rise,overload,radio_down,storage_full"`
	Severity    string    `json:"severity" enum:"info,warning,critical"`
	Channel     string    `json:"channel,omitempty" doc:"Absent unless it is about a channel"`
	FrequencyHz float64   `json:"frequency_hz,omitempty"`
	Radio       string    `json:"radio,omitempty" doc:"Absent unless it is about a radio"`
	Message     string    `json:"message"`
	StartS      float64   `json:"start_s" doc:"When it was raised, in seconds from the first sample"`
	Start       time.Time `json:"start" doc:"The same in UTC"`
	End         time.Time `json:"end,omitzero" required:"false" doc:"Absent while it is active"`
	Active      bool      `json:"active"`
	Simulated   bool      `json:"simulated"`
}
