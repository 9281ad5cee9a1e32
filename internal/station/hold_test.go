package station

import (
	"context"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"sensed/detect/event"
	"sensed/internal/board"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// fan wants the calls on one channel, and may be waiting for them.
type fan struct {
	frequencyHz float64
	waiting     bool
}

func (f fan) MayHold() bool                      { return true }
func (f fan) Holds(call event.Transmission) bool { return call.FrequencyHz == f.frequencyHz }
func (f fan) Awaited(dst []float64) []float64 {
	if f.waiting {
		return append(dst, f.frequencyHz)
	}
	return dst
}

func TestHoldsAreTheSameAtAnySpeedAndDoNotCountAsObserved(t *testing.T) {
	const lengthS = 40
	var first *board.Snapshot
	for _, speed := range []float64{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			scene := newSite(sim.Signal{FrequencyHz: towerHz, StartS: 1, CN0DBHz: 55}).scene
			scene.CenterHz, scene.DurationS = 127e6, lengthS
			ctx, cancel := context.WithTimeout(t.Context(), (lengthS+1)*time.Second)
			defer cancel()
			s, err := New(ctx, Config{
				Log: slog.New(slog.DiscardHandler), Range: narrow, Speed: speed, SettleS: new(0.05),
				Radios: []Radio{{Roams: true, Open: func(context.Context) (radio.Source, error) { return sim.New(scene) }}},
			})
			if err != nil {
				t.Fatal(err)
			}
			s.AddHolder(fan{frequencyHz: towerHz})
			if err := s.Run(ctx); err != nil {
				t.Fatal(err)
			}
			got := s.Board().Snapshot()
			tower, hopping := got.Channels[slices.IndexFunc(got.Channels, func(c board.Channel) bool { return c.FrequencyHz == towerHz })], got.Status.Radios[0].Hopping
			if hopping.HeldShare < 0.7 || tower.Coverage > 0.25 || tower.Transmissions != 1 {
				t.Errorf("got %+v and %+v", hopping, tower)
			}
			near(t, "occupancy", tower.Occupancy, (lengthS-1.0)/lengthS, 0.03)
			if speed > 0 && (!reflect.DeepEqual(got.Channels, first.Channels) || !reflect.DeepEqual(hopping, first.Status.Radios[0].Hopping)) {
				t.Errorf("got %+v after %+v", hopping, first.Status.Radios[0].Hopping)
			}
			first = got
		})
	}
}

func TestClipsYieldTheSlackToAListenerButNotOnTheEmergencyChannel(t *testing.T) {
	const clippedHz = 126.8e6
	for _, waiting := range []bool{false, true} {
		h := hold{holders: &[]Holder{fan{towerHz, waiting}, fan{frequencyHz: clippedHz}, fan{frequencyHz: band.GuardHz}}}
		h.poll(func(float64) bool { return true })
		for hz, want := range map[float64]bool{towerHz: true, clippedHz: !waiting, band.GuardHz: true, 127.3e6: false} {
			if h.wants(event.Transmission{Channel: band.Channel{FrequencyHz: hz}}) != want {
				t.Errorf("with waiting %t, a call on %v is not wanted %t", waiting, band.Hz(hz), want)
			}
		}
	}
}

func TestAProvisionalCallBringsOnlyTheTimeThatCounts(t *testing.T) {
	type step struct {
		uncounted                bool
		lengthS                  float64
		given                    event.Tally
		wantObservedS, wantBusyS float64
	}
	waits := event.Tally{State: event.Busy}
	for name, steps := range map[string][]step{
		"confirmed in the hold": {
			{false, 0.2, waits, 0, 0}, {true, 0.5, waits, 0, 0},
			{true, 0.3, event.Tally{State: event.Busy, ObservedS: 1, BusyS: 1}, 0.2, 0.2}, {true, 1, event.Tally{State: event.Busy, ObservedS: 1, BusyS: 1}, 0, 0},
		},
		"withdrawn in the hold": {{false, 0.2, waits, 0, 0}, {true, 0.8, event.Tally{State: event.Idle, ObservedS: 1}, 0.2, 0}},
		"begun in the hold": {
			{false, 0.2, event.Tally{State: event.Idle, ObservedS: 0.2}, 0.2, 0}, {true, 0.8, waits, 0, 0},
			{false, 0.2, event.Tally{State: event.Busy, ObservedS: 1, BusyS: 1}, 0.2, 0.2}, {false, 0.2, event.Tally{State: event.Idle, ObservedS: 0.2}, 0.2, 0},
		},
	} {
		var s sampler
		heardS := 0.0
		for i, step := range steps {
			s.uncounted, heardS = step.uncounted, heardS+step.lengthS
			if got := s.sample([]event.Tally{step.given}, heardS)[0]; math.Abs(got.ObservedS-step.wantObservedS)+math.Abs(got.BusyS-step.wantBusyS) > 1e-9 {
				t.Errorf("%s: step %d gives %+v", name, i, got)
			}
		}
	}
}
