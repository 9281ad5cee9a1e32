package alert

import (
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
)

// hear gives the noise that a hopping radio finds at visits 5 s apart.
func (d *desk) hear(levelsDBFS ...float64) {
	for _, noiseDBFS := range levelsDBFS {
		d.nowS += 5
		d.send(event.Update{Pulse: &event.Pulse{Radio: "r", NowS: d.nowS, AbsenceS: 8, NoiseDBFS: noiseDBFS}})
	}
}

func TestABurstBetweenSlowVisitsIsNoNoiseRise(t *testing.T) {
	d := newDesk(t)
	d.hear(-40, -40, -40, -40, -40, -40)
	// The radio comes back sooner to a hop that has calls.
	d.pass(1.5, -29)
	d.hear(-40, -40, -40, -40)
	d.expect(t, "after a burst", 0, 0)
	d.hear(-29, -29, -29)
	d.expect(t, "after 10 s", 1, 1)
}

func TestABurstThatMovesTheGainIsNoNoiseRise(t *testing.T) {
	d := newDesk(t)
	d.board.Observe(event.Radio{Name: "r", State: event.RadioUp, GainDB: new(30.0)})
	d.pass(20, -40)
	d.pass(4, -20)
	d.board.Observe(event.Radio{Name: "r", State: event.RadioUp, GainDB: new(25.0)})
	d.pass(60, -45)
	d.expect(t, "after the burst", 0, 0)
}

func TestCallsAtAFewVisitsAreNoStuckMicrophone(t *testing.T) {
	d := newDesk(t)
	call := event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: towerHz}, Significant: true, Partial: true}
	d.visit(call, event.Tally{ObservedS: 0.4})
	call.StartS = d.nowS + 1
	busy := event.Tally{State: event.Busy, ObservedS: 0.2, BusyS: 0.2}
	d.visit(call, busy, event.Call{Transmission: call})
	for range 6 {
		d.visit(call, busy)
	}
	d.expect(t, "after seven visits", 0, 0)
	d.visit(call, busy)
	d.expect(t, "after eight", 1, 1)
}

func TestHistoryTellsAStuckMicrophoneFromABroadcast(t *testing.T) {
	past := func(count int, durationS, gapS float64, change func(*event.Transmission)) (calls []event.Transmission) {
		for i := range count {
			call := event.Transmission{Channel: band.Channel{FrequencyHz: towerHz}, StartS: float64(i-count) * (durationS + gapS), DurationS: durationS, Significant: true}
			change(&call)
			calls = append(calls, call)
		}
		return calls
	}
	same := func(*event.Transmission) {}
	for name, c := range map[string]struct {
		calls []event.Transmission
		want  int
	}{
		"ordinary calls":      {past(3, 3, 20, same), 1},
		"stuck once before":   {append(past(3, 3, 200, same), past(1, 100, 1, same)...), 1},
		"two calls":           {past(2, 3, 20, same), 0},
		"a broadcast":         {past(9, 600, 5, same), 0},
		"a fading broadcast":  {past(9, 4, 1, same), 0},
		"brief runs":          {past(9, 3, 20, func(t *event.Transmission) { t.Cut = true }), 0},
		"false alarms":        {past(9, 3, 20, func(t *event.Transmission) { t.Significant = false }), 0},
		"a neighbour's calls": {past(9, 3, 20, func(t *event.Transmission) { t.FrequencyHz = atisHz }), 0},
	} {
		d := newDesk(t)
		d.Recall(c.calls)
		call, busy := event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: towerHz}, Significant: true}, event.Tally{State: event.Busy, ObservedS: 2, BusyS: 2}
		d.visit(call, busy, event.Call{Transmission: call})
		for range 5 {
			d.visit(call, busy)
		}
		d.expect(t, name, c.want, c.want)
	}
}
