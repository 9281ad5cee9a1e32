package alert

import (
	"fmt"
	"math"
	"strings"

	"sensed/detect/event"
	"sensed/radio/band"
)

func (e *Engine) setInterference(events event.OngoingInterference) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.interference = e.interference[:0]
	for _, found := range events {
		if found.Touches.Name != "" {
			e.interference = append(e.interference, found)
		}
	}
	e.reviewInterference()
}

// reviewInterference raises one alert for an event, however many channels it covers.
func (e *Engine) reviewInterference() {
	for _, found := range e.interference {
		about := subject{channel: found.Touches.Name, frequencyHz: found.Touches.FrequencyHz}
		if band.NearGuard(about.frequencyHz) {
			about = guard
		}
		about.causeUID, about.causeS = found.UID, found.StartS
		e.assert(event.AlertInterference, about, func() string {
			facts := []string{strings.ReplaceAll(string(found.Class), "_", " ")}
			switch found.Class {
			case event.Interference:
				facts[0] = "a wide signal"
			case event.Broadband:
				facts[0] = "noise over the whole span"
			}
			facts[0] += " at " + band.Hz(math.Round(found.FrequencyHz/100)*100).String()
			if n := len(found.Covered); n > 1 && found.WidthHz > 0 {
				facts = append(facts, fmt.Sprintf("%.0f kHz over %d channels", found.WidthHz/1000, n))
			}
			return fmt.Sprintf("There is interference on %s: %s (%.0f dB-Hz)", e.title(about), strings.Join(facts, ", "), found.CN0DBHz)
		})
	}
}
