package api

import (
	"context"
	"maps"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"github.com/prometheus/client_golang/prometheus"
)

// The kinds of alert.
const (
	AlertStuckMicrophone     = "stuck_microphone"
	AlertEmergencyActivity   = "emergency_activity"
	AlertEmergencyBeacon     = "emergency_beacon"
	AlertCarrierOnGuard      = "carrier_on_guard"
	AlertBroadcastLost       = "broadcast_lost"
	AlertBlockedCall         = "blocked_call"
	AlertUnlistedTransmitter = "unlisted_transmitter"
	AlertNoiseRise           = "noise_rise"
	AlertOverload            = "overload"
	AlertRadioDown           = "radio_down"
	AlertStorageFull         = "storage_full"
)

// AlertKinds lists the kinds of alert.
func AlertKinds() []string {
	return []string{
		AlertStuckMicrophone, AlertEmergencyActivity, AlertEmergencyBeacon, AlertCarrierOnGuard, AlertBroadcastLost, AlertBlockedCall,
		AlertUnlistedTransmitter, AlertNoiseRise, AlertOverload, AlertRadioDown, AlertStorageFull,
	}
}

// maxEndedAlerts are kept in memory.
const maxEndedAlerts = 1000

var (
	alertActive      = describe("alert_active", "1 while an alert is active; absent otherwise.", "kind", "channel", "radio")
	alertsRaised     = describe("alerts_total", "Alerts raised.", "kind")
	alertsSuppressed = describe("alerts_suppressed_total", "Calls that raised no alert, because too many of the kind were active.")
)

// alerts is guarded by the board's lock. Both lists are oldest first.
type alerts struct {
	active, ended []Alert
	raised        map[string]uint64
	suppressed    uint64
}

type alertMessage struct {
	header
	Alert
}

type alertQuery struct {
	Kind   string `query:"kind" enum:"stuck_microphone,emergency_activity,emergency_beacon,carrier_on_guard,broadcast_lost,blocked_call,unlisted_transmitter,noise_rise,overload,radio_down,storage_full"`
	Active bool   `query:"active" doc:"Leave out those that have cleared"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Of those that have cleared"`
}

type alertList struct {
	Simulated bool    `json:"simulated"`
	Alerts    []Alert `json:"alerts" nullable:"false"`
}

// SetAlert announces an alert that was raised or has cleared. At most one may
// be active for a kind, channel and radio.
func (b *Board) SetAlert(a Alert) {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := &b.alerts
	if a.Active {
		if l.raised == nil {
			l.raised = map[string]uint64{}
		}
		l.raised[a.Kind]++
		l.active = append(l.active, a)
	} else {
		l.active = slices.DeleteFunc(l.active, func(other Alert) bool { return other.ID == a.ID })
		l.ended = append(l.ended[max(0, len(l.ended)+1-maxEndedAlerts):], a)
	}
	b.stream.publish(alertMessage{b.stream.next("alert"), a})
}

// SuppressAlert counts an alert that there was no room for.
func (b *Board) SuppressAlert() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.alerts.suppressed++
}

// Alerts returns the active alerts and then those that have lately cleared, each newest first.
func (b *Board) Alerts() []Alert {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := slices.Concat(b.alerts.ended, b.alerts.active)
	slices.Reverse(all)
	return all
}

func (b *Board) activeAlerts() []Alert { return orEmpty(slices.Clone(b.alerts.active)) }

func (b *Board) addAlerts(rest huma.API, op huma.Operation) {
	huma.Register(rest, op, func(_ context.Context, q *alertQuery) (*reply[alertList], error) {
		list, room := []Alert{}, q.Limit
		for _, a := range b.Alerts() {
			if q.Kind != "" && a.Kind != q.Kind {
				continue
			}
			if !a.Active {
				if room--; q.Active || room < 0 {
					break
				}
			}
			list = append(list, a)
		}
		return &reply[alertList]{alertList{b.simulated, list}}, nil
	})
}

func (b *Board) collectAlerts(out chan<- prometheus.Metric) {
	b.mu.Lock()
	active, raised, suppressed := b.activeAlerts(), maps.Clone(b.alerts.raised), b.alerts.suppressed
	b.mu.Unlock()
	for _, a := range active {
		out <- prometheus.MustNewConstMetric(alertActive, prometheus.GaugeValue, 1, a.Kind, a.Channel, a.Radio)
	}
	for _, kind := range AlertKinds() {
		out <- prometheus.MustNewConstMetric(alertsRaised, prometheus.CounterValue, float64(raised[kind]), kind)
	}
	out <- prometheus.MustNewConstMetric(alertsSuppressed, prometheus.CounterValue, float64(suppressed))
}
