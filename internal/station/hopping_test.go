package station

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/board"
	"sensed/internal/station/scan"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// narrow takes a radio of 250 kS/s four hops.
var narrow = scan.Range{LowHz: 126.7e6, HighHz: 127.4e6}

// site is some air, and the moment of its time zero.
type site struct {
	scene sim.Scene
	began time.Time
}

func newSite(signals ...sim.Signal) *site {
	return &site{sim.Scene{Seed: 1, RateHz: 250e3, Receiver: sim.Receiver{RetuneS: 0.05}, Signals: signals}, time.Now()}
}

// radio returns a live radio at the site, which is parked at centerHz or else roams.
func (s *site) radio(centerHz float64, unplugged *atomic.Bool) Radio {
	return Radio{Name: "absent", Live: true, Roams: centerHz == 0, Open: func(context.Context) (radio.Source, error) {
		if unplugged.Load() {
			return nil, errors.New("unplugged")
		}
		scene := s.scene
		scene.CenterHz = radio.Settings{CenterHz: centerHz, LowHz: narrow.LowHz, HighHz: narrow.HighHz}.FirstCenterHz()
		src, err := sim.New(scene)
		if err != nil {
			return nil, err
		}
		src.SkipTo(int64(time.Since(s.began).Seconds() * scene.RateHz))
		return &tunable{Source: src, Tuner: src, site: s, unplugged: unplugged}, nil
	}}
}

type tunable struct {
	radio.Source
	radio.Tuner
	site      *site
	unplugged *atomic.Bool
}

func (d *tunable) Info() radio.Info {
	info := d.Source.Info()
	info.Live, info.Simulated = true, false
	return info
}

func (d *tunable) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	if d.unplugged.Load() {
		return iq.Block{}, errors.New("unplugged")
	}
	block, err := d.Source.Read(ctx, buf)
	time.Sleep(event.Duration(float64(block.End())/d.Info().RateHz) - time.Since(d.site.began))
	return block, err
}

func (r *running) channelAt(atS, frequencyHz float64) board.Channel {
	time.Sleep(event.Duration(atS) - time.Since(r.began))
	channels := r.board.Snapshot().Channels
	return channels[slices.IndexFunc(channels, func(c board.Channel) bool { return c.FrequencyHz == frequencyHz })]
}

func TestHopperTakesOverAndGivesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const farHz = 127.3e6
		s := newSite(sim.Signal{FrequencyHz: towerHz, StartS: 1, CN0DBHz: 60}, sim.Signal{FrequencyHz: farHz, StartS: 2, CN0DBHz: 50})
		var unplugged atomic.Bool
		r := launch(t, Config{Range: narrow, Radios: []Radio{s.radio(127.004e6, &unplugged), s.radio(0, new(atomic.Bool))}})
		parked := r.channelAt(6, towerHz)
		unplugged.Store(true)
		taken := r.channelAt(16, towerHz)
		if status := r.board.Status(); status.Radios[0].State != event.RadioDown || !slices.Equal(status.Radios[1].Hopping.Spans, []band.Range{band.Range(narrow)}) {
			t.Errorf("after the failure: %+v", status)
		}
		unplugged.Store(false)
		back, later := r.channelAt(22, towerHz), r.channelAt(26, towerHz)
		r.stop()
		near(t, "observed while parked", parked.ObservedS, 6, 0.3)
		near(t, "observed while hopping", taken.ObservedS-parked.ObservedS, 1.5, 1)
		near(t, "observed after the return", later.ObservedS-back.ObservedS, 4, 0.2)
		near(t, "occupancy", later.Occupancy, 25.0/26, 0.03)
		if len(r.ended) != 2 || later.Transmissions != 1 {
			t.Fatalf("calls %+v", r.ended)
		}
		tower := r.ended[slices.IndexFunc(r.ended, func(t event.Transmission) bool { return t.FrequencyHz == towerHz })]
		near(t, "start", tower.StartS, 1, 0.06)
		near(t, "length", tower.DurationS, 25, 0.1)
		if !tower.Partial {
			t.Error("the call that changed hands is not partial")
		}
	})
}

func TestOverlappingRadiosCountNothingTwice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(sim.Signal{FrequencyHz: towerHz, StartS: 3, DurationS: 2, CN0DBHz: 60}, sim.Signal{FrequencyHz: 127.075e6, StartS: 3, DurationS: 2, CN0DBHz: 60})
		var late atomic.Bool
		late.Store(true)
		r := launch(t, Config{Radios: []Radio{s.radio(127.004e6, new(atomic.Bool)), s.radio(127.121e6, &late)}})
		r.channelAt(1, towerHz)
		late.Store(false)
		r.channelAt(7, towerHz)
		for _, c := range r.board.Snapshot().Channels {
			if c.ObservedS > 7 || c.FrequencyHz > 126.9e6 && c.FrequencyHz < 127.22e6 && c.ObservedS < 4 {
				t.Errorf("in 7 s: %+v", c)
			}
		}
		r.stop()
		if len(r.ended) != 2 || r.ended[0].ID == r.ended[1].ID {
			t.Fatalf("calls %+v", r.ended)
		}
		// Each radio heard one, and the second began to count samples later.
		for _, call := range r.ended {
			near(t, "start on "+call.Name, call.StartS, 3, 0.06)
		}
	})
}

func TestBroadcastsOutlastHopsAtAnySpeed(t *testing.T) {
	var first []event.Transmission
	for _, speed := range []float64{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			scene := newSite(sim.Signal{FrequencyHz: towerHz, CN0DBHz: 50}, sim.Signal{FrequencyHz: 126.8e6, CN0DBHz: 65}).scene
			scene.CenterHz, scene.DurationS = 127e6, 70
			r := launch(t, Config{Range: narrow, Speed: speed, Radios: []Radio{{Roams: true, Open: func(context.Context) (radio.Source, error) { return sim.New(scene) }}}})
			tower := r.channelAt(71, towerHz)
			health := r.board.Status().Radios[0]
			r.stop()
			for i := range r.ended {
				r.ended[i].Start, r.ended[i].UID = time.Time{}, ""
				near(t, "the length on "+r.ended[i].Name, r.ended[i].DurationS, 68, 2)
			}
			if len(r.ended) != 2 || first != nil && !reflect.DeepEqual(first, r.ended) || tower.Occupancy < 0.99 || health.Gaps != 0 {
				t.Errorf("speed %v: %+v after %+v; occupancy %v, %d gaps", speed, r.ended, first, tower.Occupancy, health.Gaps)
			}
			near(t, "the measured settle time", health.Hopping.SettleS, 0.08, 0.03)
			first = r.ended
		})
	}
}

func TestQueuedSamplesCannotBeatTheSettleTime(t *testing.T) {
	const rateHz = 1000
	synctest.Test(t, func(t *testing.T) {
		r := &reader{}
		arrive := func(first int64) {
			r.updateRetunePoint(radio.Info{RateHz: rateHz, Live: true}, iq.Block{First: first, Data: make([]byte, 20)}, first == 0)
		}
		arrive(0)
		// The link stalls for 2 s, and the retune goes out before the queue arrives.
		time.Sleep(2 * time.Second)
		r.health.lastRetune, r.backlog.commanded = retunePoint{after: 10, retuned: 10, commanded: 10}, time.Now()
		for first := int64(10); first < 2010; first += 10 {
			arrive(first)
		}
		near(t, "the first fresh position", float64(r.health.lastRetune.firstFresh(0.35, rateHz)), 2360, 2)
	})
}
