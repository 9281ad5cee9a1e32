package daemon

import (
	"cmp"
	"os"

	"sensed/api"
	"sensed/internal/board"
	"sensed/internal/notify"
)

// NotifyingName is what a station is called in its notifications.
func NotifyingName(station string) string {
	host, _ := os.Hostname() // Without one, the last resort serves.
	return cmp.Or(station, host, "station")
}

// startNotifier must come before the alert engine, so that it hears the first alert and outlasts the last.
// It returns what to call before the engine clears its alerts at exit.
func (p *process) startNotifier(b *board.Board, live bool) (stopping func()) {
	if p.receivers == (notify.Config{}) {
		return func() {}
	}
	// A recording's emergency is as little on the air as a simulated one.
	origin := notify.Origin{Station: p.name, Version: p.Version, Test: b.Status().Simulated || !live}
	present := notify.Present{Board: b, Channel: func(c board.Channel) any { return api.NewChannel(c) }}
	n := notify.Start(p.receivers, origin, present, p.log)
	p.log.Info("notifying", "as", origin.Station, "webhook", p.receivers.Webhook != nil, "mqtt", p.receivers.Broker != nil, "test", origin.Test)
	b.Subscribe(n)
	p.atExit(n.Close)
	p.sources.Deliveries = n.Deliveries
	p.reloads.on("notifications' secrets", func() error {
		fresh, err := p.ReadReceivers()
		if err == nil {
			n.Renew(fresh)
		}
		return err
	})
	return n.Stopping
}
