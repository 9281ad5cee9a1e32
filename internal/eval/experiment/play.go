package experiment

import (
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/eval"
	"sensed/radio/band"
	"sensed/radio/sim"
)

const (
	// blockBytes stay in the CPU's cache while every sensor takes them.
	blockBytes = 256 << 10
	// tickS is how finely the moment of a decision is known.
	tickS = 0.01
)

// hearing is what one setting made of one scene.
type hearing struct {
	// calls are the ones to be found. delaysS holds how long after key-up each
	// was declared, or infinity.
	calls   []eval.Event
	delaysS []float64
	// phantoms are the reports that match no signal.
	phantoms []report
	// channels counts the ones watched.
	channels int
}

func (h hearing) found(call int) bool { return !math.IsInf(h.delaysS[call], 1) }

// report is a transmission, with the time at which it was declared.
type report struct {
	eval.Event
	declaredS float64
}

// sweep returns each detector at each rate of false alarms: the first detector's settings, then the next's.
func (c Config) sweep(ratesPerHour ...float64) (settings []detect.Options) {
	for _, d := range c.Detectors {
		for _, d.Options.FalseAlarmsPerHour = range ratesPerHour {
			settings = append(settings, d.Options)
		}
	}
	return settings
}

// playAll lets every setting hear every trial. It calls count for one hearing at a time, in no fixed order.
func (c Config) playAll(ctx context.Context, trials []trial, settings []detect.Options, count func(t trial, setting int, h hearing)) error {
	samples := 0.0
	for _, t := range trials {
		samples += t.rateHz * t.durationS
	}
	var mu sync.Mutex
	return inParallel(ctx, len(trials), func(ctx context.Context, i int) error {
		hearings, err := play(ctx, trials[i].stage(), settings, func(done int) { c.advance(float64(done) / samples) })
		mu.Lock()
		defer mu.Unlock()
		for setting, h := range hearings {
			count(trials[i], setting, h)
		}
		return err
	})
}

func play(ctx context.Context, s *stage, settings []detect.Options, advance func(samples int)) ([]hearing, error) {
	source, err := sim.New(s.Scene)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	plan, err := planOf(s.Scene)
	if err != nil {
		return nil, err
	}
	listeners := make([]*listener, len(settings))
	for i, options := range settings {
		l := &listener{rateHz: s.RateHz, declaredS: map[uint64]float64{}}
		config := detect.Config{CenterHz: s.CenterHz, RateHz: s.RateHz, Format: s.Format, Plan: plan, Options: options}
		if l.sensor, err = detect.New(config, l); err != nil {
			return nil, err
		}
		listeners[i] = l
	}
	for buf := make([]byte, blockBytes); ; {
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		for _, l := range listeners {
			if err := l.hear(block); err != nil {
				return nil, err
			}
		}
		advance(block.Len())
	}
	truth := eval.Truth(s.Signals, s.DurationS)
	hearings := make([]hearing, len(settings))
	for i, l := range listeners {
		l.sensor.Interrupt()
		hearings[i] = judge(truth, s.calls, l.reports)
		status := l.sensor.Status()
		hearings[i].channels = plan.Nearest(status.HighHz) - plan.Nearest(status.LowHz)
	}
	return hearings, nil
}

// judge sets reports beside the truth, which begins with calls.
func judge(truth, calls []eval.Event, reports []report) hearing {
	events := make([]eval.Event, len(reports))
	for i, r := range reports {
		events[i] = r.Event
	}
	score, h := eval.Match(truth, events), hearing{calls: calls}
	for i, call := range calls {
		delayS := math.Inf(1)
		for _, r := range score.Reports[i] {
			delayS = min(delayS, reports[r].declaredS-call.StartS)
		}
		h.delaysS = append(h.delaysS, delayS)
	}
	for _, r := range score.Phantoms {
		h.phantoms = append(h.phantoms, reports[r])
	}
	return h
}

// listener is a sensor and its event.Observer.
type listener struct {
	event.Discard
	sensor       *detect.Sensor
	rateHz, nowS float64
	declaredS    map[uint64]float64
	reports      []report
}

func (l *listener) hear(block iq.Block) error {
	for block.Data = range slices.Chunk(block.Data, int(tickS*l.rateHz)*block.Format.Size()) {
		l.nowS = float64(block.End()) / l.rateHz
		if err := l.sensor.Process(block); err != nil {
			return err
		}
		block.First, block.Gap = block.End(), false
	}
	return nil
}

func (l *listener) Started(t event.Transmission) { l.declaredS[t.ID] = l.nowS }

func (l *listener) Ended(t event.Transmission) {
	event := eval.Event{FrequencyHz: t.Channel.FrequencyHz, StartS: t.StartS, DurationS: t.DurationS}
	l.reports = append(l.reports, report{event, l.declaredS[t.ID]})
	delete(l.declaredS, t.ID)
}

func planOf(scene sim.Scene) (*band.Plan, error) {
	return band.NewPlan(scene.CenterHz-scene.RateHz/2, scene.CenterHz+scene.RateHz/2, 0, nil)
}
