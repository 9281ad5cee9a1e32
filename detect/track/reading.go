package track

import (
	"sensed/detect/event"
)

// joined adds the reading of another of a call's carriers.
func joined(r, other event.Reading) event.Reading {
	if other.HeardS == 0 {
		return r
	} else if r.HeardS == 0 {
		return other
	}
	lowest := r
	if other.RawOffsetHz < r.RawOffsetHz {
		lowest = other
	}
	if other.CN0DBHz > r.CN0DBHz {
		r = other
	}
	r.RawOffsetHz, r.DriftHzPerS, r.ScatterHz, r.Network = lowest.RawOffsetHz, lowest.DriftHzPerS, lowest.ScatterHz, true
	return r
}

// placed completes a reading with what the call knows.
func (k *Tracker) placed(c *call, r event.Reading) event.Reading {
	heardHz := k.tuning.FrequencyHz(r.RawOffsetHz)
	r.ChannelHz, r.RawOffsetHz, r.CorrectionHz = c.Channel.FrequencyHz, heardHz-c.Channel.FrequencyHz, k.tuning.AirHz(r.RawOffsetHz)-heardHz
	r.AgeS, r.Keyed = c.endS-c.StartS, c.lead.Found.Keyed
	return r
}

// finalReading returns the figures of a whole call.
func (k *Tracker) finalReading(c *call) event.Reading {
	if c.departed.Network {
		return k.placed(c, c.departed)
	}
	return k.placed(c, k.meter.WholeReading(c.lead.Signal))
}

// TakeReadings appends to dst what has been measured of each confirmed call's carrier since it was last called.
func (k *Tracker) TakeReadings(dst []event.Reading) []event.Reading {
	for _, c := range k.calls {
		if c.Provisional || !k.channels[c.slot].Owned {
			continue
		}
		var r event.Reading
		for _, t := range c.members {
			r = joined(r, k.meter.TakeReading(t.Signal))
		}
		if r.HeardS > 0 {
			dst = append(dst, k.placed(c, r))
		}
	}
	return dst
}
