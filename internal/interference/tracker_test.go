package interference

import (
	"context"
	"log/slog"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/internal/alert"
	"sensed/internal/board"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const centerHz, towerHz, otherHz = 121.55e6, 121.6e6, 121.575e6

// listen plays a scene to a station that has the tower on its list, and returns the board.
func listen(t *testing.T, scene sim.Scene, hopping bool) (b *board.Board) {
	synctest.Test(t, func(t *testing.T) {
		scene.Seed, scene.CenterHz, scene.RateHz = 16, centerHz, 256e3
		cfg := station.Config{Log: slog.New(slog.DiscardHandler), FixedGain: true}
		if cfg.Channels = []band.Channel{{Name: "121.600", FrequencyHz: towerHz, Listed: true}}; hopping {
			cfg.Range = scan.Range{LowHz: 121.4e6, HighHz: 121.9e6}
		}
		cfg.Radios = []station.Radio{{Roams: hopping, Open: func(context.Context) (radio.Source, error) { return sim.New(scene) }}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		st, err := station.New(ctx, cfg)
		if err != nil {
			t.Fatal(err)
		}
		b = st.Board()
		b.Subscribe(alert.New(b, alert.Settings{StuckS: 30, LostS: 30, NoiseRiseDB: 6}, true))
		b.Subscribe(NewTracker(b, true))
		if err := st.Run(ctx); err != nil {
			t.Fatal(err)
		}
	})
	return b
}

func TestWhatIsAnEventAndWhatAlerts(t *testing.T) {
	burst := func(kind sim.InterfererKind, frequencyHz, widthHz, cn0DBHz, startS float64) []sim.Interferer {
		return []sim.Interferer{{Kind: kind, FrequencyHz: frequencyHz, WidthHz: widthHz, CN0DBHz: cn0DBHz, StartS: startS, DurationS: 8}}
	}
	calls := []sim.Signal{{FrequencyHz: towerHz, StartS: 1, DurationS: 2, CN0DBHz: 80}, {FrequencyHz: towerHz, StartS: 12.5, DurationS: 1, CN0DBHz: 50}}
	for name, c := range map[string]struct {
		sim.Scene
		hopping, clips bool
		// class is empty for no event, and alertOn for no alert.
		class   event.Reason
		alertOn string
		lostS   float64
	}{
		"a burst over the tower": {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, towerHz+5e3, 50e3, 70, 4)}, class: event.Interference, alertOn: "121.600", lostS: 8},
		"there from the start":   {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, towerHz+5e3, 50e3, 70, 0)}, class: event.Interference, alertOn: "121.600", lostS: 8},
		"while hopping":          {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, towerHz, 50e3, 70, 4)}, hopping: true, class: event.Interference, alertOn: "121.600"},
		"over both":              {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, 121.555e6, 120e3, 72, 4)}, class: event.Interference, alertOn: "121.500", lostS: 8},
		"over the whole span":    {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, centerHz, 254e3, 67, 4)}, class: event.Broadband, alertOn: "121.500"},
		"one that clips":         {Scene: sim.Scene{Interferers: burst(sim.DigitalBlock, towerHz+5e3, 50e3, 85, 4)}, class: event.Interference, alertOn: "121.600", lostS: 8, clips: true},
		"FM on 121.5":            {Scene: sim.Scene{Interferers: burst(sim.NarrowFM, 121.502e6, 0, 55, 4)}, class: event.ForeignModulation, alertOn: "121.500"},
		"FM on another channel":  {Scene: sim.Scene{Interferers: burst(sim.NarrowFM, otherHz, 0, 55, 4)}, class: event.ForeignModulation},
		"a strong line":          {Scene: sim.Scene{Interferers: burst(sim.SteadyLine, otherHz+3e3, 0, 62, 0)}, class: event.SteadyCarrier},
		"a step of gain":         {Scene: sim.Scene{Receiver: sim.Receiver{RollOffDB: 15, GainSteps: []sim.Step{{AtS: 5, DB: -12}, {AtS: 11, DB: 12}}}}},
		"a faint line":           {Scene: sim.Scene{Interferers: burst(sim.SteadyLine, towerHz+2e3, 0, 27, 0)}},
		"the receiver's faults":  {Scene: sim.Scene{Receiver: sim.Receiver{DCDBFS: -25, ImageDB: 30, Spurs: []sim.Spur{{FrequencyHz: towerHz + 2e3, CN0DBHz: 52}}}}},
	} {
		t.Run(name, func(t *testing.T) {
			c.DurationS, c.Signals = 15, calls
			if c.Interferers != nil && c.Interferers[0].StartS == 0 {
				c.Signals = calls[1:]
			}
			b := listen(t, c.Scene, c.hopping)
			events := b.Interference()
			alerts := slices.DeleteFunc(b.Alerts(), func(a event.Alert) bool { return a.Kind != event.AlertInterference })
			if len(events) != min(1, len(c.class)) || len(alerts) != min(1, len(c.alertOn)) {
				t.Fatalf("events %+v, alerts %+v", events, alerts)
			}
			if len(events) == 0 {
				return
			}
			e, truth, withinS := events[0], c.Interferers[0], 1.0
			if c.hopping {
				withinS = 3
			}
			if e.Class != c.class || math.Abs(e.StartS-truth.StartS) > withinS || math.Abs(e.DurationS-8) > withinS || !c.clips && math.Abs(e.CN0DBHz-truth.CN0DBHz) > 4 || e.Ongoing ||
				math.Abs(e.FrequencyHz-truth.FrequencyHz) > 5e3 || truth.WidthHz > 0 && math.Abs(e.WidthHz/truth.WidthHz-1) > 0.25 || !c.hopping && math.Abs(e.LostS-c.lostS) > 1.5 {
				t.Errorf("got %+v", e)
			}
			if len(alerts) > 0 && (alerts[0].Channel != c.alertOn || alerts[0].CauseUID != e.UID || !slices.Contains(e.Covered.Names(), c.alertOn)) {
				t.Errorf("%+v gives %+v", e, alerts[0])
			}
			tower := b.Snapshot().Channels[int(math.Round((towerHz-band.LowHz)/band.NarrowHz))]
			if !c.hopping && math.Abs(tower.JammedS-c.lostS) > 1.5 {
				t.Errorf("%s lost %.1f s", tower.Name, tower.JammedS)
			}
		})
	}
}

func TestWhatLiesBeneathAJammerHidesNoBurst(t *testing.T) {
	var bursts []sim.Interferer
	for _, startS := range []float64{15, 65} {
		bursts = append(bursts, sim.Interferer{Kind: sim.DigitalBlock, FrequencyHz: towerHz, WidthHz: 60e3, CN0DBHz: 68, StartS: startS, DurationS: 6})
	}
	for name, c := range map[string]struct {
		sim.Scene
		// others counts the events beside the bursts, and otherAlerts those of them that lie on the tower.
		others, otherAlerts int
	}{
		"a spur":           {Scene: sim.Scene{Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: towerHz + 2100, CN0DBHz: 45}, {FrequencyHz: towerHz + 20e3, CN0DBHz: 34}}}}},
		"hum on the tower": {sim.Scene{Interferers: []sim.Interferer{{Kind: sim.MainsLines, FrequencyHz: towerHz + 3100, CN0DBHz: 42}}}, 1, 1},
		"data beside it":   {sim.Scene{Interferers: []sim.Interferer{{Kind: sim.DigitalBlock, FrequencyHz: otherHz, WidthHz: 10e3, CN0DBHz: 50}}}, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c.DurationS, c.Interferers = 90, append(c.Interferers, bursts...)
			b := listen(t, c.Scene, false)
			events := b.Interference()
			found := slices.DeleteFunc(slices.Clone(events), func(e event.InterferenceEvent) bool { return e.Class != event.Interference })
			alerts := slices.DeleteFunc(b.Alerts(), func(a event.Alert) bool { return a.Kind != event.AlertInterference })
			if len(found) != 2 || len(events) != 2+c.others || len(alerts) != 2+c.otherAlerts {
				t.Fatalf("events %+v, alerts %+v", events, alerts)
			}
			for i, e := range found {
				if math.Abs(e.StartS-bursts[i].StartS) > 1 || math.Abs(e.DurationS-6) > 2.5 || !slices.ContainsFunc(alerts, func(a event.Alert) bool { return a.CauseUID == e.UID }) {
					t.Errorf("got %+v, alerts %+v", e, alerts)
				}
			}
		})
	}
}

func TestCallsLeaveNoEvent(t *testing.T) {
	for name, scene := range map[string]sim.Scene{
		"data bursts": {Traffic: []sim.Traffic{{Kind: sim.VDL2, ChannelsHz: []float64{towerHz}, GapS: 0.1, MinCN0DBHz: 40, MaxCN0DBHz: 52}, {Kind: sim.ACARS, ChannelsHz: []float64{121.475e6}, GapS: 0.5, MinCN0DBHz: 36, MaxCN0DBHz: 84}}},
		"calls that clip": {
			Receiver: sim.Receiver{DCDBFS: -35, ImageDB: 35, Cubic: 0.05},
			Traffic:  []sim.Traffic{{ChannelsHz: []float64{towerHz}, GapS: 3, MinCN0DBHz: 82, MaxCN0DBHz: 86}},
		},
		"a spur that a call hid": {
			Receiver: sim.Receiver{Spurs: []sim.Spur{{FrequencyHz: towerHz + 2100, CN0DBHz: 42}}},
			Signals:  []sim.Signal{{FrequencyHz: towerHz, DurationS: 7, CN0DBHz: 76}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			scene.DurationS = 45
			if events := listen(t, scene, false).Interference(); len(events) > 0 {
				t.Errorf("got %+v", events)
			}
		})
	}
}

func TestAPauseEndsAnEventOnlyIfItIsLong(t *testing.T) {
	plan, _ := band.NewPlan(121e6, 122e6, 0, nil)
	var ended []event.InterferenceEvent
	tracker := NewTracker(event.ObserverFunc(func(e event.Event) {
		if e, ok := e.(event.InterferenceEvent); ok && !e.Ongoing {
			ended = append(ended, e)
		}
	}), true)
	// After an hour on air, five minutes are a pause. After ten seconds, a minute is the end.
	spells := [][2]float64{{10, 3610}, {3910, 4000}, {5000, 5010}, {5070, 5080}}
	for nowS := 0.0; nowS < 6000; nowS++ {
		u := event.Update{Plan: plan, ElapsedS: nowS}
		for i, s := range spells {
			if nowS > s[0] && nowS <= s[1] {
				u.Ongoing = append(u.Ongoing, event.Artefact{ID: uint64(i), Reason: event.Interference, FrequencyHz: 121.8e6, WidthHz: 1e5, CN0DBHz: 70, StartS: s[0], DurationS: nowS - s[0], Ongoing: true})
			}
		}
		tracker.Observe(&u)
	}
	if len(ended) != 3 || ended[0].DurationS != 3990 || ended[0].OnS != 3690 || ended[1].StartS != 5000 || ended[2].StartS != 5070 {
		t.Errorf("got %+v", ended)
	}
}

func TestAGainStepIsNoBroadbandInterference(t *testing.T) {
	for _, c := range []struct{ noiseDBFS, excessDB, wantDB float64 }{{-20, 20, 0}, {-45, -20, 0}, {-28, 0, 12}, {-28, -6, 12}} {
		var f floor
		for range 10 {
			f.rise(&event.Pulse{NoiseDBFS: -40})
		}
		if got := f.rise(&event.Pulse{NoiseDBFS: c.noiseDBFS, ExcessDB: c.excessDB}); max(got, 0) != c.wantDB {
			t.Errorf("%+v gives %v dB", c, got)
		}
	}
}

func TestEventsAreGroupedByEmitter(t *testing.T) {
	monday := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	var events []event.InterferenceEvent
	for day := 13; day >= 0; day-- {
		at := func(hour float64) time.Time {
			return monday.AddDate(0, 0, day).Add(time.Duration(hour * float64(time.Hour)))
		}
		vary := float64(day%3 - 1)
		events = append(events, event.InterferenceEvent{Class: event.Interference, FrequencyHz: 127.35e6 + 9e3*vary, WidthHz: 1e5 + 3e4*vary, Start: at(18.2), DurationS: 9000, OnS: 9000, LostS: 60})
		if day%7 < 5 {
			// Two lines within the wide signal's channels, and a pager that is measured from either tone.
			events = append(events,
				event.InterferenceEvent{Class: event.DriftingCarrier, FrequencyHz: 127.35e6 + 800*vary, Start: at(8), DurationS: 3000, OnS: 3000},
				event.InterferenceEvent{Class: event.ModulatedLine, FrequencyHz: 127.36e6, Start: at(23.5), DurationS: 2000, OnS: 2000},
				event.InterferenceEvent{Class: event.ForeignModulation, FrequencyHz: 126.7e6 + 4500*vary, WidthHz: 9800, Start: at(3), DurationS: 9, OnS: 9})
		}
	}
	var got []string
	for _, m := range Emitters(events) {
		got = append(got, string(m.Class)+" "+m.Recurs)
	}
	if want := []string{
		"interference 18:00-21:00 UTC, every day", "drifting_carrier 08:00-09:00 UTC, Mon-Fri",
		"modulated_line 00:00-01:00 and 23:00-24:00 UTC, Mon-Sat", "foreign_modulation 03:00-04:00 UTC, Mon-Fri",
	}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
