package notify

import (
	"encoding/json"
	"log/slog"
	"maps"
	"slices"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/radio/band"
)

// mirror turns the board's present state into retained messages.
type mirror struct {
	*retained
	origin  Origin
	present Present
	root    string
	// device is nil without discovery.
	device *device
	log    *slog.Logger

	// rows is reused by refresh. listed and states are what was last mirrored, and entities holds its discovery messages.
	rows     []board.Channel
	listed   []band.Channel
	states   []channelState
	entities map[string]entity
}

// channelState leaves out a channel's totals, which change all the time.
type channelState struct {
	state  event.State
	reason event.UnknownReason
}

// refresh is called only by the goroutine that sends.
func (m *mirror) refresh() {
	active := []*notice{}
	for _, a := range m.present.Board.ActiveAlerts() {
		active = append(active, m.origin.notice(a, false))
	}
	m.setJSON(m.root+activeTopic, map[string]any{"test": m.origin.Test, "alerts": active})

	m.rows = m.present.Board.AppendListed(m.rows[:0])
	relisted := m.states == nil || !slices.EqualFunc(m.rows, m.listed, func(row board.Channel, c band.Channel) bool { return row.Channel == c })
	if relisted {
		m.relist()
	}
	for i, row := range m.rows {
		if now := (channelState{row.State, row.Reason}); relisted || now != m.states[i] {
			m.states[i] = now
			m.setJSON(m.root+channelTopic+row.Name, m.present.Channel(row))
		}
	}
}

// relist removes the topics of the channels that have left the list, and describes the rest to Home Assistant.
func (m *mirror) relist() {
	gone := map[string]bool{}
	for _, c := range m.listed {
		gone[c.Name] = true
	}
	m.listed, m.states = m.listed[:0], make([]channelState, len(m.rows))
	for _, row := range m.rows {
		m.listed = append(m.listed, row.Channel)
		delete(gone, row.Name)
	}
	for name := range gone {
		m.set(m.root+channelTopic+name, nil)
	}
	if m.device == nil {
		return
	}
	if len(m.listed) > maxChannelEntities {
		m.log.Warn("only some listed channels become Home Assistant entities: mark those that you want as priority", "entities", maxChannelEntities, "listed", len(m.listed))
	}
	entities := m.device.entities(m.listed)
	for topic := range m.entities {
		if entities[topic] == nil {
			m.set(topic, nil)
		}
	}
	for _, topic := range slices.Sorted(maps.Keys(entities)) {
		m.setJSON(topic, entities[topic])
	}
	m.entities = entities
}

func (m *mirror) setJSON(topic string, value any) {
	// What cannot be encoded is removed, which is better than leaving an old state there.
	payload, _ := json.Marshal(value)
	m.set(topic, payload)
}

// filters match the retained topics that depend on the list.
func (m *mirror) filters() []string {
	filters := []string{m.root + channelTopic + "+"}
	if m.device != nil {
		filters = append(filters, m.device.topic("+", "+"))
	}
	return filters
}
