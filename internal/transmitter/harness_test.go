package transmitter_test

import (
	"context"
	"log/slog"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/internal/alert"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// trial is a scene, and the station that hears it. That hops if the scene has a range.
type trial struct {
	sim.Scene
	listed []band.Channel
	pasts  []event.Past
}

// outcome is what the station made of it.
type outcome struct {
	calls []event.Transmission
	// raised and cleared hold the alerts about transmitters. The end of the scene clears none of them.
	raised, cleared []event.Alert
	transmitters    []event.Transmitter
	pasts           []event.Past
	measured        []dated
	truth           []sim.Signal
}

type dated struct {
	atS float64
	event.Measurement
}

// play runs the simulator through a station, with its detector, tracker and board, and an alert engine.
func (c trial) play(t testing.TB) (o outcome) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	source, err := sim.New(c.Scene)
	if err != nil {
		t.Fatal(err)
	}
	st, err := station.New(ctx, station.Config{
		Options: station.Options{Channels: c.listed}, Range: scan.Range{LowHz: c.LowHz, HighHz: c.HighHz}, Log: slog.New(slog.DiscardHandler),
		Radios: []station.Radio{{Roams: c.HighHz > 0, Open: func(context.Context) (radio.Source, error) { return source, nil }}},
	})
	if err != nil {
		t.Fatal(err)
	}
	st.Recall(c.pasts)
	st.Board().Subscribe(event.ObserverFunc(func(e event.Event) {
		switch e := e.(type) {
		case event.Radio:
			if e.State == event.RadioEnded {
				cancel()
			}
		case event.Alert:
			if !slices.Contains([]string{event.AlertBroadcastMute, event.AlertTransmitterWeak, event.AlertTransmitterDrift}, e.Kind) || ctx.Err() != nil {
				break
			} else if e.Active {
				o.raised = append(o.raised, e)
			} else {
				o.cleared = append(o.cleared, e)
			}
		case *event.Update:
			o.note(e)
		}
	}))
	st.Board().Subscribe(alert.New(st.Board(), alert.Settings{StuckS: 35, LostS: 60, NoiseRiseDB: 6}, true))
	if err := st.Run(ctx); err != nil {
		t.Fatal(err)
	}
	o.transmitters, o.truth = st.Board().Transmitters(), source.Truth()
	return o
}

func (o *outcome) note(u *event.Update) {
	for _, c := range u.Calls {
		if c.Completes() {
			o.calls = append(o.calls, c.Transmission)
		}
	}
	if u.Health != nil {
		o.pasts = slices.Clone(u.Health.Pasts)
		for _, m := range u.Health.Measurements {
			o.measured = append(o.measured, dated{u.ElapsedS, m})
		}
	}
}

// over merges what was measured on a channel in a period.
func (o *outcome) over(frequencyHz, fromS, toS float64) event.Measurement {
	var sum event.MeasurementSum
	for _, m := range o.measured {
		if m.FrequencyHz == frequencyHz && m.atS >= fromS && m.atS < toS {
			sum.Add(&m.Measurement)
		}
	}
	return sum.Total(frequencyHz)
}
