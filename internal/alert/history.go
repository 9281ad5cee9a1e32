package alert

import "sensed/detect/event"

func (e *Engine) setDamage(damage event.Damage) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if damage == "" {
		e.clear(func(a *alert) bool { return a.Kind == event.AlertHistoryDamaged })
		return
	}
	e.assert(event.AlertHistoryDamaged, subject{}, func() string { return string(damage) })
}
