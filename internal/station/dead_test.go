package station

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/fusion"
	"sensed/radio"
	"sensed/radio/sim"
)

// muted gives constant samples while dead is set.
type muted struct {
	radio.Source
	radio.Tuner
	dead *atomic.Bool
}

func (m muted) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	block, err := m.Source.Read(ctx, buf)
	if m.dead.Load() {
		block.Format.Encode(block.Data, make([]complex64, block.Len()))
	}
	return block, err
}

func TestARadioWithConstantSamplesIsDownAndReopened(t *testing.T) {
	for name, centerHz := range map[string]float64{"parked": 127.004e6, "hopping": 0} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var dead atomic.Bool
				s := newSite()
				s.scene.Format = iq.CS16
				cfg := s.radio(centerHz, new(atomic.Bool))
				open := cfg.Open
				cfg.Open = func(ctx context.Context) (radio.Source, error) {
					src, err := open(ctx)
					return muted{src, src.(radio.Tuner), &dead}, err
				}
				r := launch(t, Config{Range: narrow, Radios: []Radio{cfg}})
				defer r.stop()
				r.channelAt(4, towerHz)
				dead.Store(true)
				for atS := 12.0; atS < 20; atS += 0.5 {
					tower := r.channelAt(atS, towerHz)
					if health := r.board.Status().Radios[0]; health.State != event.RadioDown || health.Reason != errDead.Error() ||
						health.NoiseDBFS != 0 || health.Reopens == 0 || tower.Reason != event.NoSamples {
						t.Fatalf("at %v s: %+v, with %+v", atS, health, tower)
					}
				}
				before := r.channelAt(20, towerHz)
				dead.Store(false)
				if after := r.channelAt(30, towerHz); r.board.Status().Radios[0].State != event.RadioUp || after.ObservedS <= before.ObservedS || after.Reason == event.NoSamples {
					t.Errorf("after the noise is back: %+v", after)
				}
			})
		})
	}
}

func TestARecordingThatIsConstantThroughoutIsRefused(t *testing.T) {
	var dead atomic.Bool
	dead.Store(true)
	file := func() radio.Source {
		src, err := sim.New(sim.Scene{CenterHz: 127e6, RateHz: 250e3, DurationS: 2, Format: iq.CS16})
		if err != nil {
			t.Fatal(err)
		}
		return muted{src, src, &dead}
	}
	emit := func(event.Transmission) error { return nil }
	_, fuseErr := Fuse(t.Context(), []Recording{{Name: "a", Source: file()}}, Options{}, fusion.Config{}, emit)
	s, err := New(t.Context(), Config{Log: slog.New(slog.DiscardHandler), Radios: []Radio{{Open: func(context.Context) (radio.Source, error) { return file(), nil }}}})
	if err != nil {
		t.Fatal(err)
	}
	for name, err := range map[string]error{"replay": Replay(t.Context(), file(), Options{}, emit), "fuse": fuseErr, "run": s.Run(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "the samples are constant") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
