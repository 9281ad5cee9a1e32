package setup

import (
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/internal/board"
	"sensed/internal/fleet"
	"sensed/internal/wire"
	"sensed/radio/level"
)

const (
	// movedM is beyond the wander of a GPS receiver that stands still.
	movedM = 100
	// driftedPPM is 64 Hz in the airband, and a sixth of the drift at which a transmitter raises an alert.
	driftedPPM = 0.5
	// What varies by itself changes once in changeEvery, after a first changeBurst that let it settle at the start.
	changeEvery, changeBurst = time.Minute, 3
)

// Keeper describes a running station. It is safe for concurrent use.
type Keeper struct {
	// Fixed has what stays the same for the whole run.
	Fixed  Setup
	SetPPM float64
	// Position is nil where the station has none. Levels gives a radio's calibration by its name.
	Position func() (fusion.Position, bool)
	Levels   func(radio string) level.Table

	mu          sync.Mutex
	position    steady[*fusion.Position]
	frequencies map[string]*steady[event.Calibration]
}

// steady holds a value until another is far from it.
type steady[T any] struct {
	held    T
	changes *rate.Limiter
}

func (s *steady[T]) follow(now time.Time, fresh T, far func(held, fresh T) bool) T {
	if s.changes == nil {
		s.held, s.changes = fresh, rate.NewLimiter(rate.Every(changeEvery), changeBurst)
	}
	if far(s.held, fresh) && s.changes.AllowN(now, 1) {
		s.held = fresh
	}
	return s.held
}

func moved(held, fresh *fusion.Position) bool {
	if held == nil || fresh == nil {
		return held != fresh
	}
	return held.DistanceM(*fresh) > movedM
}

func drifted(held, fresh event.Calibration) bool {
	return held.Verified != fresh.Verified || math.Abs(held.PPM-fresh.PPM) >= driftedPPM
}

// Describe returns the set-up that is in force.
func (k *Keeper) Describe(now time.Time, status board.Status) Setup {
	k.mu.Lock()
	defer k.mu.Unlock()
	s := k.Fixed
	s.Settings, s.Position = wire.NewSettings(status.Settings), k.place(now)
	for _, r := range status.Radios {
		s.Radios = append(s.Radios, k.radio(now, r))
	}
	return s
}

func (k *Keeper) place(now time.Time) *fleet.Position {
	var fix *fusion.Position
	if k.Position != nil {
		if p, known := k.Position(); known {
			fix = &p
		}
	}
	if fix = k.position.follow(now, fix, moved); fix == nil {
		return nil
	}
	// Five decimals are a metre.
	return &fleet.Position{LatDeg: event.Round(fix.LatitudeDeg, 1e5), LonDeg: event.Round(fix.LongitudeDeg, 1e5), AltM: event.Round(fix.AltitudeM, 1)}
}

func (k *Keeper) radio(now time.Time, r event.Radio) Radio {
	if k.frequencies == nil {
		k.frequencies = map[string]*steady[event.Calibration]{}
	}
	if k.frequencies[r.Name] == nil {
		k.frequencies[r.Name] = &steady[event.Calibration]{}
	}
	c := k.frequencies[r.Name].follow(now, r.Calibration, drifted)
	kept := Radio{
		Name: r.Name, RateHz: r.RateHz, Hopping: wire.Spans(r.Hopping.Spans), AutoGain: r.AutoGain, ReferenceGainDB: r.ReferenceGainDB.Pointer(),
		Frequency: &Frequency{k.SetPPM, c.PPM, c.UncertaintyPPM, c.Verified},
	}
	if r.Hopping.Hops == 0 {
		kept.CenterHz = r.CenterHz
	}
	if !r.AutoGain {
		kept.GainDB = r.GainDB
	}
	if levels := k.Levels(r.Name); len(levels.Points) > 0 {
		kept.Levels = &levels
	}
	return kept
}
