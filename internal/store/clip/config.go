package clip

import (
	"slices"

	"sensed/detect/event"
	"sensed/radio/band"
)

// reasonChannel is the reason for a clip of a chosen channel.
const reasonChannel = "channel"

// Config says what to record, and how.
type Config struct {
	// Alerts keeps the calls that cause one.
	Alerts bool
	// All keeps the calls on every channel, and Listed those on the channels that are listed at the time. Both leave
	// out data bursts, and the channels that are listed as continuous.
	All, Listed bool
	// Channels have every call recorded.
	Channels []band.Channel
	// AudioOnly saves routine clips without their IQ.
	AudioOnly bool
	// Live says that the radios cannot wait. Other sources do, and lose nothing.
	Live bool
	// Saved is told the outcome of each write.
	Saved func(error)
}

func (c *Config) names(channel band.Channel) bool {
	return slices.ContainsFunc(c.Channels, func(named band.Channel) bool { return named.FrequencyHz == channel.FrequencyHz })
}

// covers reports whether a channel was chosen in any way.
func (c *Config) covers(channel band.Channel) bool {
	return c.All || c.Listed && channel.Listed || c.names(channel)
}

// routine reports whether a call gets a clip without an alert.
func (c *Config) routine(t *event.Transmission) bool {
	// One VDL2 channel can carry more bursts than the whole band has calls, and there is nothing in them to hear.
	data := t.Kind == event.KindACARS || t.Kind == event.KindVDL2
	return c.names(t.Channel) || c.covers(t.Channel) && !data && !t.Continuous
}

// alerted reports whether a call on a channel gets a clip if it raises an alert.
func (c *Config) alerted(channel band.Channel) bool { return c.Alerts || c.covers(channel) }
