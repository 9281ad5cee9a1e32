package setup

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/radio/level"
)

// hour describes a station every 6 s, as the history does. It returns the number of rows that this makes, and the last.
func hour(position func(s float64) fusion.Position, ppm func(s float64) float64) (rows int, last Setup) {
	var s float64
	k := Keeper{
		Position: func() (fusion.Position, bool) { return position(s), s > 0 },
		Levels:   func(string) level.Table { return level.Table{Points: []level.Point{{GainDB: 20}}} },
	}
	for before := ""; s < 3600; s += 6 {
		radio := event.Radio{Name: "dongle", AutoGain: true, GainDB: new(s), Calibration: event.Calibration{PPM: ppm(s), UncertaintyPPM: 1 / (1 + s), Verified: s > 20}}
		last = k.Describe(time.Unix(int64(s), 0), board.Status{Radios: event.Radios{radio}})
		if text, _ := json.Marshal(last); string(text) != before {
			rows, before = rows+1, string(text)
		}
	}
	return rows, last
}

func TestWhatVariesByItselfIsFollowedInFewRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 16))
	// The fix wanders by about 10 m, and the estimate by 0.1 ppm.
	wandering := func(float64) fusion.Position {
		return fusion.Position{LatitudeDeg: 50 + 1e-4*random.NormFloat64(), LongitudeDeg: 8, AltitudeM: 100 + 10*random.NormFloat64()}
	}
	// The rows are the start, the first fix and the verification.
	rows, last := hour(wandering, func(float64) float64 { return 1.25 + 0.2*random.Float64() })
	if r := last.Radios[0]; rows != 3 || last.Position == nil || !r.Frequency.Verified || r.GainDB != nil || !r.AutoGain || r.Levels == nil {
		t.Errorf("a station on the ground made %d rows, up to %+v", rows, last)
	}

	// It flies north at 220 m/s, and its crystal warms up by 3 ppm.
	rows, last = hour(func(s float64) fusion.Position { return fusion.Position{LatitudeDeg: 50 + 0.002*s, AltitudeM: 10e3} }, func(s float64) float64 { return s / 1200 })
	if behindS := (57.2 - last.Position.LatDeg) / 0.002; rows < 60 || rows > 72 || behindS > 66 || math.Abs(last.Radios[0].Frequency.PPM-3) > 0.51 {
		t.Errorf("an aircraft made %d rows, up to %+v and %+v", rows, last.Position, last.Radios[0].Frequency)
	}
}
