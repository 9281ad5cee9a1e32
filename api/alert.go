package api

import (
	"context"

	"sensed/detect/event"
)

type alertQuery struct {
	Kind   string `query:"kind" enum:"stuck_microphone,emergency_activity,emergency_beacon,carrier_on_guard,broadcast_lost,blocked_call,unlisted_transmitter,noise_rise,overload,sample_loss,radio_down,storage_full"`
	Active bool   `query:"active" doc:"Leave out those that have cleared"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"Of those that have cleared"`
}

type alertList struct {
	Simulated bool          `json:"simulated"`
	Alerts    []event.Alert `json:"alerts" nullable:"false"`
}

func (s *server) listAlerts(_ context.Context, q *alertQuery) (*reply[alertList], error) {
	list, room := []event.Alert{}, q.Limit
	for _, a := range s.Board.Alerts() {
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
	return &reply[alertList]{alertList{s.simulated, list}}, nil
}
