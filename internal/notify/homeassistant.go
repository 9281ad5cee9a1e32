package notify

import (
	"maps"
	"slices"
	"strings"

	"sensed/radio/band"
)

// maxChannelEntities keeps a list of the whole band from filling Home Assistant with thousands of entities.
const maxChannelEntities = 200

// entity is a message of Home Assistant's MQTT discovery.
type entity map[string]any

// device describes a station to Home Assistant. A user's text goes only in names, which are not templates.
type device struct {
	origin       Origin
	prefix, root string
}

func (d *device) id() string { return safeName(d.root) }

func (d *device) topic(component, object string) string {
	return strings.Join([]string{d.prefix, component, d.id(), object, "config"}, "/")
}

// entities returns the station's own and those of its listed channels, by topic.
func (d *device) entities(listed []band.Channel) map[string]entity {
	name := "sensed " + d.origin.Station
	if d.origin.Test {
		name = testMark + name
	}
	all := map[string]entity{}
	add := func(component, object, stateTopic string, e entity) {
		maps.Copy(e, entity{
			"unique_id": d.id() + "_" + object, "state_topic": d.root + stateTopic, "qos": 1,
			"device": map[string]any{"identifiers": []string{d.id()}, "name": name, "model": "sensed", "sw_version": d.origin.Version},
		})
		// An alert may come before the station is online, and an unavailable entity would hide it.
		if component != "event" {
			e["availability_topic"] = d.root + statusTopic
		}
		all[d.topic(component, object)] = e
	}
	add("event", "alert", alertTopic, entity{"name": "Alert", "event_types": []string{"raised", "cleared", "stopped", testKind}})
	add("sensor", "alerts", activeTopic, entity{"name": "Active alerts", "state_class": "measurement", "value_template": "{{ value_json.alerts | count }}"})
	add("binary_sensor", "emergency", activeTopic, entity{
		"name": "Emergency alert", "device_class": "problem",
		"value_template": "{{ 'ON' if value_json.alerts | selectattr('kind', 'in', ['emergency_activity', 'emergency_beacon']) | list else 'OFF' }}",
	})
	var first, rest []band.Channel
	for _, c := range listed {
		if c.Priority {
			first = append(first, c)
		} else {
			rest = append(rest, c)
		}
	}
	ranked := slices.Concat(first, rest)
	for _, c := range ranked[:min(len(ranked), maxChannelEntities)] {
		// None is Home Assistant's payload for unknown.
		add("binary_sensor", strings.ReplaceAll(c.Name, ".", "_"), channelTopic+c.Name, entity{
			"name": strings.TrimSpace(c.Name + " " + c.Label), "device_class": "sound",
			"value_template": "{{ {'busy': 'ON', 'idle': 'OFF'}.get(value_json.state, 'None') }}",
		})
	}
	return all
}
