package transmitter_test

import (
	"math"
	"testing"

	"sensed/detect/event"
	"sensed/internal/transmitter"
	"sensed/radio/band"
)

const hourS, dayS = 3600, 24 * 3600

// watch gives a tracker a broadcast's readings, without samples, so that days take a moment.
type watch struct {
	*transmitter.Tracker
	plan   *band.Plan
	nowS   float64
	gainDB float64
	health *event.Health
}

func newWatch(pasts []event.Past) *watch {
	w := &watch{Tracker: transmitter.NewTracker(event.Discard), plan: &band.Plan{Channels: list[:1]}}
	w.AddRadio("dongle")
	w.Recall(pasts)
	return w
}

// hear goes on until toS with the level and offset at each time, and returns the state then.
func (w *watch) hear(toS float64, carrier func(atS float64) (cn0DBHz, offsetHz float64)) event.Condition {
	const stepS = 5
	for w.nowS < toS {
		w.nowS += stepS
		r := event.Reading{
			Radio: "dongle", ChannelHz: atisHz, HeardS: stepS, AgeS: w.nowS, Trusted: true, ReferenceGainDB: w.gainDB,
			Audio: event.Audio{Segments: 40, Sum: 4, Variance: 1e-4},
		}
		r.CN0DBHz, r.RawOffsetHz = carrier(w.nowS)
		r.PowerDBFS = r.CN0DBHz - 110 + w.gainDB
		u := &event.Update{Plan: w.plan, ElapsedS: w.nowS, Readings: &event.Readings{
			Carriers: []event.Reading{r}, NoiseDBFSHz: func(float64) event.Optional { return event.Optional{} },
		}}
		w.Observe(u)
		w.health = u.Health
	}
	return w.health.Transmitters[0].Condition
}

func at(cn0DBHz, offsetHz float64) func(float64) (float64, float64) {
	return func(float64) (float64, float64) { return cn0DBHz, offsetHz }
}

func TestAFaultBecomesUsualOnlyAfterAWeek(t *testing.T) {
	for want, fault := range map[event.Condition]func(float64) (float64, float64){event.Weak: at(48, 40), event.Drifting: at(60, 800)} {
		w := newWatch(nil)
		w.hear(120, at(60, 40))
		if got := w.hear(3*dayS, fault); got != want {
			t.Errorf("after three days it is %s, want %s", got, want)
		}
		// The week goes on through a restart, at a higher gain.
		w = newWatch(w.health.Pasts)
		if w.gainDB = 15; w.hear(60, fault) != want || w.hear(3.9*dayS, fault) != want {
			t.Errorf("after a restart it is %+v, want %s", w.health.Transmitters, want)
		}
		if got := w.hear(4.1*dayS, fault); got != event.Sound {
			t.Errorf("after a week it is still %s", got)
		}
	}
}

func TestASlowDeclineIsNoticed(t *testing.T) {
	if got := newWatch(nil).hear(12*hourS, func(atS float64) (float64, float64) { return 60 - atS/hourS, 40 }); got != event.Weak {
		t.Errorf("after losing 1 dB an hour for 12 hours it is %s", got)
	}
}

// Ducting raises a level for hours, and a crystal follows the temperature of the day.
func TestTheWeatherIsNoFault(t *testing.T) {
	w := newWatch(nil)
	for w.nowS < 3*dayS {
		got := w.hear(w.nowS+60, func(atS float64) (float64, float64) {
			swing := math.Sin(2 * math.Pi * atS / dayS)
			if atS > dayS && atS < 1.5*dayS {
				return 75, 250 * swing
			}
			return 60 + 3*swing, 250 * swing
		})
		if got != event.Sound {
			t.Fatalf("after %.1f hours it is %s", w.nowS/hourS, got)
		}
	}
}
