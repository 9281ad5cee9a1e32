package event

import (
	"time"

	"sensed/radio/band"
)

// The kinds of alert.
const (
	AlertStuckMicrophone     = "stuck_microphone"
	AlertEmergencyActivity   = "emergency_activity"
	AlertEmergencyBeacon     = "emergency_beacon"
	AlertCarrierOnGuard      = "carrier_on_guard"
	AlertInterference        = "interference"
	AlertBroadcastLost       = "broadcast_lost"
	AlertBroadcastMute       = "broadcast_mute"
	AlertTransmitterWeak     = "transmitter_weak"
	AlertTransmitterDrift    = "transmitter_drift"
	AlertBlockedCall         = "blocked_call"
	AlertUnlistedTransmitter = "unlisted_transmitter"
	AlertNoiseRise           = "noise_rise"
	AlertOverload            = "overload"
	AlertSampleLoss          = "sample_loss"
	AlertRadioDown           = "radio_down"
	AlertStorageFull         = "storage_full"
	AlertHistoryDamaged      = "history_damaged"
	AlertStationOffline      = "station_offline"
)

// AlertKinds lists the kinds of alert.
func AlertKinds() []string {
	return []string{
		AlertStuckMicrophone, AlertEmergencyActivity, AlertEmergencyBeacon, AlertCarrierOnGuard, AlertInterference, AlertBroadcastLost, AlertBlockedCall,
		AlertUnlistedTransmitter, AlertNoiseRise, AlertOverload, AlertSampleLoss, AlertRadioDown, AlertStorageFull, AlertHistoryDamaged, AlertStationOffline,
		AlertBroadcastMute, AlertTransmitterWeak, AlertTransmitterDrift,
	}
}

// Alert is something that an operator should look at. It is sent when it is raised and when it
// clears. At most one is active for a kind, channel and radio. History stores it, and the API serves it, as this JSON.
type Alert struct {
	ID          uint64    `json:"id" doc:"The same when it is raised and when it clears; counts from 1 in each run"`
	UID         string    `json:"uid" doc:"Unique across runs and stations"`
	Kind        string    `json:"kind" enum:"stuck_microphone,emergency_activity,emergency_beacon,carrier_on_guard,interference,broadcast_lost,broadcast_mute,transmitter_weak,transmitter_drift,blocked_call,unlisted_transmitter,noise_rise,overload,sample_loss,radio_down,storage_full,history_damaged,station_offline"`
	Severity    string    `json:"severity" enum:"info,warning,critical"`
	Channel     string    `json:"channel,omitempty" doc:"Absent unless it is about a channel"`
	FrequencyHz float64   `json:"frequency_hz,omitempty"`
	Radio       string    `json:"radio,omitempty" doc:"Absent unless it is about a radio, or a hub's station"`
	Message     string    `json:"message"`
	CauseUID    string    `json:"cause_uid,omitempty" doc:"The uid of the call that raised it or, for the kind interference, of the event"`
	StartS      float64   `json:"start_s" doc:"When it was raised, in seconds from the first sample"`
	Start       time.Time `json:"start" doc:"The same in UTC"`
	End         time.Time `json:"end,omitzero" required:"false" doc:"Absent while it is active"`
	Active      bool      `json:"active"`
	Simulated   bool      `json:"simulated"`
}

// Extent implements Record. An alert that a killed daemon left behind has no end, and counts as a moment.
func (a Alert) Extent() Extent {
	e := Extent{a.ID, a.UID, a.Kind, a.Start, a.End, a.Active, nil}
	if a.End.IsZero() {
		e.End = a.Start
	}
	if a.FrequencyHz != 0 {
		e.Covered = Covered{band.Channel{Name: a.Channel, FrequencyHz: a.FrequencyHz}}
	}
	return e
}

// Suppressed says that there was no room for an alert.
type Suppressed struct{}

// Cause is a call that has raised an alert of some kind. It is sent once, before the Update that ends the call reaches
// later observers.
type Cause struct {
	Alert string
	Call  Transmission
}

// Storage says why a store cannot be written to or, with a nil Err, that it can again.
type Storage struct {
	Store string
	Err   error
}

// Damage says what the history has lost, for as long as its damaged file is there. It is then empty.
type Damage string

// Offline holds all of a hub's stations that have been silent for too long, with the time of each one's last message.
type Offline map[string]time.Time
