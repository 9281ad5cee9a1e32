package alert

import (
	"testing"

	"sensed/detect/event"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// visit reports on one channel, 2 s after the visit before, as a hopping radio does.
func (d *desk) visit(call event.Transmission, tally event.Tally, events ...event.Call) {
	d.nowS += 2
	ledger := make([]event.Tally, len(d.plan.Channels))
	ledger[d.plan.Nearest(call.FrequencyHz)] = tally
	pulse := event.Pulse{Radio: "r", LowHz: band.LowHz, HighHz: band.HighHz, NowS: d.nowS, AbsenceS: 3}
	if tally.State == event.Busy {
		call.DurationS = d.nowS - call.StartS
		pulse.OnAir = append(pulse.OnAir, call)
	}
	d.send(event.Update{Ledger: ledger, Calls: events, Pulse: &pulse})
}

// hold watches a quiet channel, and then a carrier that stays provisional for 18 s.
func (d *desk) hold(frequencyHz float64) event.Transmission {
	call := event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: frequencyHz}, Significant: true, Provisional: true}
	d.visit(call, event.Tally{ObservedS: 0.4})
	call.StartS = d.nowS + 1
	d.visit(call, event.Tally{State: event.Busy}, event.Call{Transmission: call})
	for range 8 {
		d.visit(call, event.Tally{State: event.Busy})
	}
	call.Provisional = false
	return call
}

func TestAlertsWaitForTheVerdict(t *testing.T) {
	d := newDesk(t)
	call := d.hold(band.GuardHz)
	call.Withdrawn = true
	d.visit(call, event.Tally{ObservedS: 2}, event.Call{Transmission: call, Ended: true})
	d.expect(t, "after a withdrawal", 0, 0)

	d = newDesk(t)
	call = d.hold(towerHz)
	d.expect(t, "before the verdict", 0, 0)
	d.visit(call, event.Tally{State: event.Busy, ObservedS: 2, BusyS: 2}, event.Call{Transmission: call})
	d.expect(t, "after a call whose key-up was seen is confirmed", 1, 1)
}

func TestABroadcastThatProvesItselfLateIsNoStuckMicrophone(t *testing.T) {
	d := newDesk(t)
	call := event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: towerHz}, Significant: true}
	for range 30 {
		d.visit(call, event.Tally{ObservedS: 0.2})
	}
	call.StartS = d.nowS - 28
	d.visit(call, event.Tally{State: event.Busy, ObservedS: 0.2, BusyS: 3}, event.Call{Transmission: call})
	d.expect(t, "after a start that is dated 30 s back", 0, 0)
}

func TestTimeThatWasWithdrawnIsSilence(t *testing.T) {
	d := newDesk(t, band.Channel{Name: "121.550", FrequencyHz: atisHz, Listed: true, Continuous: true})
	d.call(event.Transmission{ID: 9, Channel: band.Channel{FrequencyHz: atisHz}, Significant: true, DurationS: 60})
	call := d.hold(atisHz)
	d.expect(t, "before the verdict", 0, 0)
	call.Withdrawn = true
	d.visit(call, event.Tally{ObservedS: 2}, event.Call{Transmission: call, Ended: true})
	d.expect(t, "after it", 1, 1)
}

func TestABareLineOnGuardRaisesAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*event.Artefact)
		want   int
	}{
		"steady":     {func(*event.Artefact) {}, 1},
		"drifting":   {func(a *event.Artefact) { a.Reason = event.DriftingCarrier }, 1},
		"long":       {func(a *event.Artefact) { a.Reason = event.LongCarrier }, 1},
		"ignored":    {func(a *event.Artefact) { a.Reason = event.Ignored }, 0},
		"an image":   {func(a *event.Artefact) { a.Reason = event.Image }, 0},
		"surveyed":   {func(a *event.Artefact) { a.Surveyed = true }, 0},
		"faint":      {func(a *event.Artefact) { a.CN0DBHz = 25 }, 0},
		"young":      {func(a *event.Artefact) { a.DurationS = 1 }, 0},
		"13 kHz off": {func(a *event.Artefact) { a.FrequencyHz = band.GuardHz + 13e3 }, 0},
	} {
		d := newDesk(t)
		line := event.Artefact{Reason: event.SteadyCarrier, FrequencyHz: band.GuardHz - 11e3, CN0DBHz: 40, DurationS: 6}
		c.change(&line)
		d.send(event.Update{Pulse: &event.Pulse{Artefacts: []event.Artefact{line}}})
		d.expect(t, name, c.want, c.want)
		d.pass(35, 0)
		d.expect(t, name+", after it has gone", 0, c.want)
	}
}

func TestALineThatWasOnGuardFromTheStartRaisesAWarning(t *testing.T) {
	line := sim.Signal{FrequencyHz: band.GuardHz, OffsetHz: 2900, Kind: sim.Carrier, CN0DBHz: 36}
	if got := (trial{Scene: scene(7, line)}).play(t); len(got) != 1 || got[0].Kind != event.AlertCarrierOnGuard || got[0].Severity != "warning" {
		t.Errorf("got %+v", got)
	}
}
