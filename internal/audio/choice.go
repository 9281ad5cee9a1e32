package audio

import (
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

// Choice is the channels that a listener follows.
type Choice struct {
	// Channels are in order of priority. Listed adds those of the station's lists after them, and All every other.
	Channels    []band.Channel
	Listed, All bool
}

// place returns a channel's place in the order of priority, if it is chosen.
func (c *Choice) place(channel *band.Channel) (_ int, chosen bool) {
	for i := range c.Channels {
		if c.Channels[i].FrequencyHz == channel.FrequencyHz {
			return i, true
		}
	}
	return len(c.Channels), c.All || c.Listed && channel.Listed
}

func (c *Choice) isOneChannel() bool { return len(c.Channels) == 1 && !c.Listed && !c.All }

// class is what counts before a listener's own order. A call breaks in on one of a later class.
type class int

const (
	priority class = iota
	ordinary
	// broadcast is what would otherwise keep a listener from every other channel for good.
	broadcast
	data
)

// broadcastS is the age from which a call counts as a broadcast. Radios that cut a stuck microphone do so at about this.
const broadcastS = 30

// classOf needs the lock.
func (l *Live) classOf(channel *band.Channel, kind event.Kind, ageS float64) class {
	switch {
	case kind.IsData():
		return data
	case channel.Continuous || ageS > broadcastS:
		return broadcast
	case slices.Contains(l.priorityHz, channel.FrequencyHz):
		return priority
	}
	return ordinary
}

// rank orders signals for a listener, the lowest first.
type rank int

func rankOf(c class, place int) rank { return rank(int(c)*(MaxChannels+1) + place) }

// afterCalls is added to the rank of a signal that is no call yet.
const afterCalls = rank(data+1) * (MaxChannels + 1)
