package alert

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sensed/detect/event"
)

func (e *Engine) setOffline(stations event.Offline) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.offline = stations
	e.reviewOffline()
	e.clear(func(a *alert) bool { return a.Kind == event.AlertStationOffline && stations[a.Radio].IsZero() })
}

func (e *Engine) reviewOffline() {
	for _, name := range slices.Sorted(maps.Keys(e.offline)) {
		e.assert(event.AlertStationOffline, subject{radio: name}, func() string {
			return fmt.Sprintf("The station %s has sent nothing since %s", name, e.offline[name].UTC().Format(time.RFC3339))
		})
	}
}
