package alert

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/board"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// Two channels near the emergency channel, so that a narrow span holds them all.
const centerHz, towerHz, atisHz = 121.5125e6, 121.525e6, 121.55e6

var quick = Settings{StuckS: 6, LostS: 5, NoiseRiseDB: 6}

// trial is a scene, and how the station listens to it.
type trial struct {
	sim.Scene
	listed  []band.Channel
	hopping bool
	speed   float64
	wrap    func(*sim.Source) (radio.Source, error)
}

func voice(frequencyHz, startS, durationS float64) sim.Signal {
	return sim.Signal{FrequencyHz: frequencyHz, StartS: startS, DurationS: durationS, CN0DBHz: 58}
}

func with(s sim.Signal, kind sim.Kind, offsetHz float64) sim.Signal {
	s.Kind, s.OffsetHz = kind, offsetHz
	return s
}

func scene(durationS float64, signals ...sim.Signal) sim.Scene {
	return sim.Scene{DurationS: durationS, Signals: signals}
}

func faulty(durationS float64, receiver sim.Receiver) sim.Scene {
	return sim.Scene{DurationS: durationS, Receiver: receiver}
}

// play returns the alerts of a trial, oldest first. It runs in made-up time.
func (tr trial) play(t *testing.T) (alerts []event.Alert) {
	if testing.Short() && (tr.hopping || tr.DurationS > 7) {
		t.Skip("the scene is long")
	}
	synctest.Test(t, func(t *testing.T) {
		tr.Seed, tr.CenterHz, tr.RateHz = 1, centerHz, 128e3
		cfg := station.Config{Options: station.Options{Channels: tr.listed}, Speed: tr.speed, Log: slog.New(slog.DiscardHandler), FixedGain: true}
		if tr.hopping {
			tr.RateHz, cfg.Range = 250e3, scan.Range{LowHz: 121.4e6, HighHz: 121.9e6}
		}
		cfg.Radios = []station.Radio{{Roams: tr.hopping, Open: func(context.Context) (radio.Source, error) {
			src, err := sim.New(tr.Scene)
			if err == nil && tr.wrap != nil {
				return tr.wrap(src)
			}
			return src, err
		}}}
		ctx, cancel := context.WithTimeout(t.Context(), event.Duration(tr.DurationS+1))
		defer cancel()
		st, err := station.New(ctx, cfg)
		if err != nil {
			t.Fatal(err)
		}
		e := New(st.Board(), quick, true)
		st.Board().Subscribe(e)
		if err := st.Run(ctx); err != nil {
			t.Fatal(err)
		}
		if tr.hopping && st.Board().Status().Radios[0].Hopping.Hops < 2 {
			t.Fatal("the radio did not hop")
		}
		e.Close()
		alerts = st.Board().Alerts()
	})
	slices.SortFunc(alerts, func(a, b event.Alert) int { return int(a.ID) - int(b.ID) })
	return alerts
}

// dongle plays a scene as a live radio would. It fails from downS to upS.
type dongle struct {
	radio.Source
	began      time.Time
	downS, upS float64
}

func live(d dongle) func(*sim.Source) (radio.Source, error) {
	var began atomic.Pointer[time.Time]
	return func(src *sim.Source) (radio.Source, error) {
		began.CompareAndSwap(nil, new(time.Now()))
		opened := d
		opened.Source, opened.began = src, *began.Load()
		src.SkipTo(int64(opened.nowS() * src.Info().RateHz))
		return &opened, nil
	}
}

func (d *dongle) nowS() float64 { return time.Since(d.began).Seconds() }

func (d *dongle) Info() radio.Info {
	info := d.Source.Info()
	info.Live = true
	return info
}

func (d *dongle) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	if d.nowS() >= d.downS && d.nowS() < d.upS {
		return iq.Block{}, errors.New("unplugged")
	}
	block, err := d.Source.Read(ctx, buf)
	if errors.Is(err, io.EOF) {
		<-ctx.Done()
	}
	time.Sleep(event.Duration(float64(block.Len()) / d.Info().RateHz))
	return block, err
}

func TestEachAlertAndItsNearMiss(t *testing.T) {
	tower := []band.Channel{{Name: "121.525", FrequencyHz: towerHz}}
	atis := []band.Channel{{Name: "121.550", FrequencyHz: atisHz, Continuous: true}}
	rise := func(db, forS float64) sim.Receiver {
		return sim.Receiver{NoiseSteps: []sim.Step{{AtS: 5, DB: db}, {AtS: 5 + forS, DB: -db}}}
	}
	loud := func(durationS float64) sim.Signal {
		return sim.Signal{FrequencyHz: towerHz, StartS: 1, DurationS: durationS, CN0DBHz: 86}
	}
	climax := voice(towerHz, 1, 3)
	climax.CarriersHz = []float64{-5e3, 5e3}
	hops := func(tr trial) trial { tr.hopping = true; return tr }
	type want struct {
		kind string
		// It is raised from fromS to byS, and clears by clearS unless that is 0.
		fromS, byS, clearS float64
	}
	for name, c := range map[string]struct {
		trial
		want
	}{
		"stuck microphone":                {trial{Scene: scene(16, voice(towerHz, 2, 9))}, want{event.AlertStuckMicrophone, 8, 9, 14}},
		"stuck while hopping":             {hops(trial{Scene: scene(20, voice(towerHz, 6, 9))}), want{event.AlertStuckMicrophone, 12, 15, 19.5}},
		"stuck across a change of centre": {hops(trial{Scene: scene(44, voice(towerHz, 28, 11))}), want{event.AlertStuckMicrophone, 34, 38, 43.5}},
		"long call":                       {trial: trial{Scene: scene(9, voice(towerHz, 2, 5.5))}},
		"broadcast from the start":        {trial: trial{Scene: scene(18, voice(atisHz, 0, 8), voice(atisHz, 10, 0))}},
		"broadcast while hopping":         {trial: hops(trial{Scene: scene(10, voice(atisHz, 0, 0))})},
		"broadcast across a loss": {trial: trial{Scene: sim.Scene{DurationS: 13, Signals: []sim.Signal{voice(atisHz, 0, 0)},
			Receiver: sim.Receiver{Losses: []sim.Loss{{AtS: 3, Samples: 1.5 * 128e3, Reported: true}}}}}},
		"listed broadcast": {trial: trial{Scene: scene(10, voice(atisHz, 2, 0)), listed: atis}},

		"calls on 121.5":       {trial{Scene: scene(8, voice(band.GuardHz, 1, 1), voice(band.GuardHz, 4, 3))}, want{event.AlertEmergencyActivity, 2, 3, 0}},
		"call beside 121.5":    {trial: trial{Scene: scene(5, voice(towerHz, 1, 3))}},
		"endless beacon":       {trial{Scene: scene(9, with(voice(band.GuardHz, 1, 0), sim.ELT, 0))}, want{event.AlertEmergencyBeacon, 3, 4, 0}},
		"beacon 45 ppm off":    {trial{Scene: scene(5, with(voice(band.GuardHz, 0, 0), sim.ELT, -5500))}, want{event.AlertEmergencyBeacon, 2, 4, 0}},
		"beacon while hopping": {hops(trial{Scene: scene(12, with(voice(band.GuardHz, 2, 0), sim.ELT, 0))}), want{event.AlertEmergencyBeacon, 4, 10, 0}},
		"beacon's self-test":   {trial{Scene: scene(4, with(voice(band.GuardHz, 1, 1), sim.ELT, 0))}, want{event.AlertEmergencyActivity, 2, 3, 0}},

		"broadcast lost":     {trial{Scene: scene(23, voice(atisHz, 0, 6), voice(atisHz, 14, 0)), listed: atis}, want{event.AlertBroadcastLost, 10.5, 12.5, 20.5}},
		"lost while hopping": {hops(trial{Scene: scene(17, voice(atisHz, 0, 8)), listed: atis}), want{event.AlertBroadcastLost, 12.5, 16, 0}},
		"dead at the start":  {trial{Scene: scene(15, voice(atisHz, 8, 0)), listed: atis}, want{event.AlertBroadcastLost, 5, 6, 14.5}},
		"dead while hopping": {hops(trial{Scene: scene(9), listed: atis}), want{event.AlertBroadcastLost, 5, 8.5, 0}},
		"broadcast pauses":   {trial: trial{Scene: scene(14, voice(atisHz, 0, 6), voice(atisHz, 10, 0)), listed: atis}},
		"broadcast unknown": {trial: trial{listed: atis, Scene: sim.Scene{DurationS: 20, Signals: []sim.Signal{voice(atisHz, 0, 0)},
			Receiver: sim.Receiver{Losses: []sim.Loss{{AtS: 7, Samples: 10 * 128e3, Reported: true}}}}}},

		"blocked call":    {trial{Scene: scene(6, voice(towerHz, 1, 4), with(voice(towerHz, 2, 2), sim.Voice, 220))}, want{event.AlertBlockedCall, 2, 4.5, 0}},
		"offset carriers": {trial: trial{Scene: scene(7, climax, voice(towerHz, 4.5, 2))}},

		"unlisted":    {trial{Scene: scene(6, voice(atisHz, 1, 1), voice(atisHz, 3, 1)), listed: tower}, want{event.AlertUnlistedTransmitter, 1, 2, 0}},
		"listed call": {trial: trial{Scene: scene(4, voice(towerHz, 1, 2)), listed: tower}},

		"noise rise":          {trial{Scene: faulty(34, rise(9, 14))}, want{event.AlertNoiseRise, 15, 18, 32}},
		"noise while hopping": {hops(trial{Scene: faulty(21, rise(9, 99))}), want{event.AlertNoiseRise, 14, 20, 0}},
		"small rise":          {trial: trial{Scene: faulty(19, rise(4.5, 99))}},
		"brief rise":          {trial: trial{Scene: faulty(19, rise(12, 7))}},

		"overload":       {trial{Scene: scene(7, loud(5))}, want{event.AlertOverload, 3.5, 5.5, 0}},
		"brief overload": {trial: trial{Scene: scene(5, loud(1.5))}},

		"radio down":   {trial{Scene: scene(45), speed: 1, wrap: live(dongle{downS: 2, upS: 12})}, want{event.AlertRadioDown, 6.5, 9, 42}},
		"radio blinks": {trial: trial{Scene: scene(12), speed: 1, wrap: live(dongle{downS: 2, upS: 3})}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := c.play(t)
			if c.hopping && c.kind == event.AlertEmergencyBeacon && len(got) > 0 && got[0].Kind == event.AlertEmergencyActivity {
				// It takes a few visits to hear the sweep.
				got = got[1:]
			}
			if c.kind == "" {
				if len(got) > 0 {
					t.Fatalf("a near miss raised %+v", got)
				}
				return
			}
			if len(got) != 1 || got[0].Kind != c.kind {
				t.Fatalf("want one %s, got %+v", c.kind, got)
			}
			a := got[0]
			clearedS := a.StartS + a.End.Sub(a.Start).Seconds()
			if a.StartS < c.fromS || a.StartS > c.byS || a.Active || !a.Simulated || c.clearS > 0 && clearedS > c.clearS || c.clearS == 0 && clearedS < c.DurationS-1 {
				t.Errorf("want %+v, got %+v, cleared at %.1f s", c.want, a, clearedS)
			}
		})
	}
}

func TestSpeedChangesNoAlert(t *testing.T) {
	tr := trial{Scene: scene(13, voice(towerHz, 2, 7), voice(band.GuardHz, 3, 1))}
	fast := tr.play(t)
	tr.speed = 1
	if paced := tr.play(t); len(fast) != 2 || !slices.EqualFunc(fast, paced, func(a, b event.Alert) bool { return a.Kind == b.Kind && a.StartS == b.StartS }) {
		t.Errorf("at full speed %+v, in real time %+v", fast, paced)
	}
}

// desk feeds a board by hand.
type desk struct {
	*Engine
	board *board.Board
	plan  *band.Plan
	nowS  float64
}

func newDesk(t *testing.T, listed ...band.Channel) *desk {
	plan, err := band.NewPlan(band.LowHz, band.HighHz-1, 0, listed)
	if err != nil {
		t.Fatal(err)
	}
	b := board.New(board.Settings{}, true)
	d := &desk{Engine: New(b, quick, true), board: b, plan: plan}
	b.Subscribe(d.Engine)
	return d
}

func (d *desk) send(u event.Update) {
	if u.Plan = d.plan; u.Ledger == nil {
		u.Ledger = make([]event.Tally, len(d.plan.Channels))
	}
	d.board.Observe(&u)
}

func (d *desk) call(t event.Transmission) {
	d.send(event.Update{Calls: []event.Call{{Transmission: t}, {Transmission: t, Ended: true}}})
}

func (d *desk) pass(seconds, noiseDBFS float64) {
	for endS := d.nowS + seconds; d.nowS < endS; {
		d.nowS += 0.5
		d.send(event.Update{Pulse: &event.Pulse{Radio: "r", NowS: d.nowS, NoiseDBFS: noiseDBFS}})
	}
}

func (d *desk) expect(t *testing.T, when string, active, all int) {
	t.Helper()
	got := d.board.Alerts()
	if len(got) != all || len(slices.DeleteFunc(slices.Clone(got), func(a event.Alert) bool { return !a.Active })) != active {
		t.Fatalf("%s: want %d active of %d, got %+v", when, active, all, got)
	}
}

func TestFalseAlarmsRaiseNothing(t *testing.T) {
	tr := trial{Scene: scene(40), listed: []band.Channel{{Name: "121.525", FrequencyHz: towerHz}}}
	if got := tr.play(t); len(got) > 0 {
		t.Errorf("noise raised %+v", got)
	}
	d := newDesk(t)
	faint := event.Transmission{ID: 1, Channel: band.Channel{FrequencyHz: band.GuardHz}, DurationS: 3, Blocked: true}
	d.call(faint)
	d.expect(t, "after evidence that noise can give", 0, 0)
	faint.Significant = true
	d.call(faint)
	d.expect(t, "after clear evidence", 2, 2)
	d.pass(35, 0)
	d.expect(t, "after the hold", 0, 2)
}

func TestAGainChangeIsNoNoiseRise(t *testing.T) {
	d := newDesk(t)
	gain := func(db float64) { d.board.Observe(event.Radio{Name: "r", State: event.RadioUp, GainDB: &db}) }
	gain(20)
	d.pass(20, -40)
	gain(32)
	d.pass(60, -28)
	d.expect(t, "after more gain", 0, 0)
	d.pass(20, -18)
	d.expect(t, "after more noise", 1, 1)
	gain(22)
	d.pass(60, -28)
	d.expect(t, "after the gain has hidden it", 1, 1)
	d.pass(20, -38)
	d.expect(t, "after the noise has gone", 0, 1)
}

func TestAFullDiskIsOneAlert(t *testing.T) {
	d := newDesk(t)
	d.board.Observe(event.Storage{Store: "history"})
	d.pass(1, 0)
	d.expect(t, "with room", 0, 0)
	for range 5 {
		d.board.Observe(event.Storage{Store: "history", Err: errors.New("no space left on device")})
		d.pass(40, 0)
		d.board.Observe(event.Storage{Store: "history"})
		d.pass(10, 0)
	}
	d.expect(t, "while writes fail on and off", 1, 1)
	d.pass(30, 0)
	d.expect(t, "with room again", 0, 1)
}

func TestNoKindFloods(t *testing.T) {
	d := newDesk(t, band.Channel{Name: "121.525", FrequencyHz: towerHz})
	for i := range 300 {
		d.call(event.Transmission{ID: uint64(i + 1), Channel: band.Channel{FrequencyHz: 130e6 + float64(i%100)*band.WideHz}, DurationS: 1, Significant: true})
	}
	d.expect(t, "with a hundred strangers", maxPerKind, maxPerKind)
	d.Configure(Settings{Off: []string{event.AlertUnlistedTransmitter}, StuckS: 30})
	d.call(event.Transmission{ID: 999, Channel: band.Channel{FrequencyHz: 130e6}, DurationS: 1, Significant: true})
	d.expect(t, "with the kind off", 0, maxPerKind)
}

func TestStoppingSoonAfterAnOutageRaisesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk(t)
		set := func(state event.RadioState, reason string) {
			d.board.Observe(event.Radio{Name: "r", State: state, Reason: reason})
		}
		set(event.RadioDown, "r: unplugged")
		time.Sleep(2 * downFor)
		set(event.RadioDown, "r: unplugged")
		set(event.RadioUp, "")
		d.pass(30, 0)
		d.expect(t, "after the outage", 0, 1)
		set(event.RadioDown, event.ReasonStopping)
		d.expect(t, "on stopping", 0, 1)
		if got := d.board.Alerts()[0].Message; got != "r is down: unplugged" {
			t.Errorf("the message is %q", got)
		}
	})
}
