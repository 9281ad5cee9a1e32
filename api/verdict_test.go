package api

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"sensed/detect/event"
	"sensed/internal/wire"
	"sensed/radio/band"
)

func TestOnlyWhatIsConfirmedCounts(t *testing.T) {
	f := serve(t, false)
	conn, _ := f.dial("")
	f.read(conn)
	send := func(id uint64, provisional, ended, withdrawn bool) {
		tx := event.Transmission{ID: id, Channel: f.plan.Channels[id], Significant: true, Provisional: provisional, Withdrawn: withdrawn}
		if f.update(event.Call{Transmission: tx, Ended: ended}); !ended {
			f.Board.Observe(&event.Update{Plan: f.plan, Ledger: f.ledger, Pulse: &event.Pulse{OnAir: []event.Transmission{tx}}})
		}
	}
	send(1, true, false, false)
	send(2, true, false, false)
	if _, metrics := f.get("/metrics", ""); !strings.Contains(metrics, `sensed_transmissions_total{simulated="true"} 0`) {
		t.Error("a provisional call is counted")
	}
	send(1, false, true, true)
	send(2, false, false, false)
	send(2, false, true, false)
	for _, want := range []struct {
		kind                   string
		id                     float64
		provisional, withdrawn any
	}{{"start", 1, true, nil}, {"start", 2, true, nil}, {"end", 1, nil, true}, {"end", 2, nil, false}} {
		var m map[string]any
		if err := conn.ReadJSON(&m); err != nil || m["type"] != want.kind || m["id"] != want.id || m["provisional"] != want.provisional || m["withdrawn"] != want.withdrawn {
			t.Fatalf("want %+v, got %v: %v", want, m, err)
		}
	}
	ids, _ := f.page("")
	_, metrics := f.get("/metrics", "")
	if channels := each(f.Board.Snapshot().Channels, NewChannel); !slices.Equal(ids, []uint64{2}) || channels[1].Transmissions != 0 || channels[2].Transmissions != 1 ||
		strings.Contains(metrics, channels[1].Channel+`"`) || !strings.Contains(metrics, channels[2].Channel+`"`) {
		t.Errorf("rows %v, channels %+v", ids, channels[1:3])
	}
}

func TestAChannelSaysWhyItIsUnknown(t *testing.T) {
	const guard = 420
	span := band.Range{LowHz: 121e6, HighHz: 122e6}
	parked, hops := event.Radio{State: event.RadioUp, Parked: span}, event.Radio{State: event.RadioUp, Hopping: event.Hopping{Spans: []band.Range{span}}}
	down := func(r event.Radio) event.Radio { r.State, r.Name = event.RadioDown, "down"; return r }
	for name, c := range map[string]struct {
		radios    []event.Radio
		tally     event.Tally
		reason    string
		sensitive bool
	}{
		"idle":            {[]event.Radio{parked}, event.Tally{State: event.Idle, SensitivityDBHz: 22.5}, "", true},
		"jammed":          {[]event.Radio{parked}, event.Tally{Reason: event.Jammed, SensitivityDBHz: 22.5}, "interference", true},
		"out of reach":    {[]event.Radio{{State: event.RadioDown}}, event.Tally{}, "not_tuned", false},
		"down":            {[]event.Radio{down(parked)}, event.Tally{Reason: event.Overloaded, SensitivityDBHz: 22.5}, "no_samples", false},
		"down while away": {[]event.Radio{down(hops)}, event.Tally{}, "no_samples", false},
		"away":            {[]event.Radio{hops}, event.Tally{}, "not_tuned", true},
		"taken over":      {[]event.Radio{down(parked), hops}, event.Tally{Reason: event.NoSamples, SensitivityDBHz: 22.5}, "not_tuned", true},
	} {
		t.Run(name, func(t *testing.T) {
			f := serve(t, false)
			f.plan.Channels[guard].Listed = true
			f.plan = f.plan.Relist(f.plan.Channels[guard : guard+1])
			for _, r := range c.radios {
				f.Board.Observe(r)
			}
			for _, f.ledger[guard] = range []event.Tally{{State: event.Idle, SensitivityDBHz: 22.5}, c.tally} {
				f.update()
			}
			row := each(f.Board.Snapshot().Channels, NewChannel)[guard]
			_, metrics := f.get("/metrics", "")
			if row.Reason != c.reason || (row.SensitivityDBHz != nil) != c.sensitive ||
				strings.Contains(metrics, `sensed_channel_sensitivity_dbhz{channel="121.500",simulated="true"} 22.5`) != c.sensitive ||
				strings.Contains(metrics, `sensed_channel_unknown{channel="121.500",reason="`+c.reason+`",simulated="true"} 1`) != (c.reason != "") {
				t.Errorf("got %+v", row)
			}
		})
	}
}

func TestWhatWasNotMeasuredIsNull(t *testing.T) {
	silent := event.Transmission{PowerDBFS: -300, CN0DBHz: math.Inf(-1), Evidence: event.Evidence{event.FlankDB: -300}}
	for want, tx := range map[string]event.Transmission{
		`"cn0_dbhz":0,"power_dbfs":null,"offset_hz":0,"bandwidth_hz":null,"depth":null`: silent,
		`"flank_db":null`: silent,
		`"power_dbfs":-40,"offset_hz":-300,"bandwidth_hz":6100,"depth":0,`: {PowerDBFS: -40, OffsetHz: -300, BandwidthHz: 6100.2, HasDepth: true},
	} {
		if text, err := json.Marshal(wire.NewTransmission(tx.Rounded())); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s: %v", text, want, err)
		}
	}
}
