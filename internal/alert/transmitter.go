package alert

import (
	"fmt"
	"math"
	"slices"

	"sensed/detect/event"
)

// reviewTransmitters asserts an alert for each fault of a ground transmitter.
func (e *Engine) reviewTransmitters(h *event.Health) {
	for i := 0; h != nil && i < len(h.Transmitters); i++ {
		t := &h.Transmitters[i]
		about := subject{channel: t.Name, frequencyHz: t.FrequencyHz}
		for _, fault := range t.Faults {
			switch fault {
			case event.Mute:
				e.assert(event.AlertBroadcastMute, about, func() string {
					return fmt.Sprintf("The broadcast on %s has carried no speech for %.0f s, though its carrier is up: check its audio feed", e.title(about), t.MuteS)
				})
			case event.Weak:
				e.assert(event.AlertTransmitterWeak, about, func() string { return weakMessage(e.title(about), t, h.Transmitters) })
			case event.AllWeak:
				e.assert(event.AlertTransmitterWeak, subject{radio: t.Radio}, func() string {
					return fmt.Sprintf("The ground transmitters that %s hears have dropped together, by about %.0f dB: check its own antenna and cable", t.Radio, t.DropDB)
				})
			case event.Drifting:
				e.assert(event.AlertTransmitterDrift, about, func() string { return driftMessage(e.title(about), t) })
			}
		}
	}
}

func weakMessage(title string, t *event.Transmitter, all []event.Transmitter) string {
	message := fmt.Sprintf("The ground transmitter on %s is %.0f dB below its usual level (%.0f dB-Hz, against %.0f)", title, t.DropDB, t.Present.CN0DBHz.Value, t.Usual.CN0DBHz.Value)
	if !slices.ContainsFunc(all, func(o event.Transmitter) bool {
		return o.Radio == t.Radio && o.Present.CN0DBHz.Known && o.DropDB < t.DropDB/2
	}) {
		message += ". No other is heard at its usual level, so check this station's antenna too"
	}
	return message
}

func driftMessage(title string, t *event.Transmitter) string {
	side := "above"
	if t.DriftHz < 0 {
		side = "below"
	}
	message := fmt.Sprintf("The ground transmitter on %s is %.0f Hz (%.1f ppm) %s its usual frequency", title, math.Abs(t.DriftHz), math.Abs(t.DriftHz)/t.FrequencyHz*1e6, side)
	if !t.Witnessed {
		message += ". No other was heard at the time, so the receiver's own crystal may have moved instead"
	}
	return message
}
