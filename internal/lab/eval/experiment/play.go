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
	"sensed/internal/lab/eval"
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
	blocked   bool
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
	a, err := newAudience(s.Scene, settings)
	if err != nil {
		return nil, err
	}
	if err := a.listen(ctx, advance); err != nil {
		return nil, err
	}
	truth := eval.Truth(s.Signals, s.DurationS)
	hearings := make([]hearing, len(settings))
	for i, l := range a.listeners {
		hearings[i] = judge(truth, s.calls, l.reports)
		status := l.sensor.Status()
		hearings[i].channels = a.plan.Nearest(status.HighHz) - a.plan.Nearest(status.LowHz)
	}
	return hearings, nil
}

// audience is a scene and a listener for each setting, all of which hear the same samples.
type audience struct {
	source    *sim.Source
	plan      *band.Plan
	listeners []*listener
}

func newAudience(scene sim.Scene, settings []detect.Options) (*audience, error) {
	plan, err := planOf(scene)
	if err != nil {
		return nil, err
	}
	a := &audience{plan: plan}
	for _, options := range settings {
		l := &listener{rateHz: scene.RateHz, declaredS: map[uint64]float64{}}
		config := detect.Config{CenterHz: scene.CenterHz, RateHz: scene.RateHz, Format: scene.Format, Plan: plan, Options: options}
		if l.sensor, err = detect.New(config, l); err != nil {
			return nil, err
		}
		a.listeners = append(a.listeners, l)
	}
	a.source, err = sim.New(scene)
	return a, err
}

// listen plays the whole scene, and then ends the calls on air. It calls afterBlock when all have heard a block.
func (a *audience) listen(ctx context.Context, afterBlock func(samples int)) error {
	defer a.source.Close()
	for buf := make([]byte, blockBytes); ; {
		block, err := a.source.Read(ctx, buf)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for _, l := range a.listeners {
			if err := l.hear(block); err != nil {
				return err
			}
		}
		afterBlock(block.Len())
	}
	for _, l := range a.listeners {
		l.sensor.Interrupt()
	}
	return nil
}

func eventsOf(reports []report) []eval.Event {
	events := make([]eval.Event, len(reports))
	for i, r := range reports {
		events[i] = r.Event
	}
	return events
}

// judge sets reports beside the truth, which begins with calls.
func judge(truth, calls []eval.Event, reports []report) hearing {
	score, h := eval.Match(truth, eventsOf(reports)), hearing{calls: calls}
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
	sensor       *detect.Sensor
	rateHz, nowS float64
	declaredS    map[uint64]float64
	// withdrawn holds the provisional starts that proved to be no call, and reports all the others.
	reports, withdrawn []report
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

// Observe implements event.Observer.
func (l *listener) Observe(e event.Event) {
	if c, ok := e.(event.Call); ok && c.Ended {
		l.end(c.Transmission)
	} else if ok && c.Provisional {
		l.declaredS[c.ID] = l.nowS
	}
}

func (l *listener) end(t event.Transmission) {
	r := report{
		Event: eval.Event{
			FrequencyHz: t.Channel.FrequencyHz, OffsetHz: t.OffsetHz, StartS: t.StartS, DurationS: t.DurationS,
			CN0DBHz: t.CN0DBHz, Kind: string(t.Kind),
		},
		declaredS: l.declaredS[t.ID], blocked: t.Blocked,
	}
	delete(l.declaredS, t.ID)
	if t.Withdrawn {
		l.withdrawn = append(l.withdrawn, r)
	} else {
		l.reports = append(l.reports, r)
	}
}

func planOf(scene sim.Scene) (*band.Plan, error) {
	return band.NewPlan(scene.CenterHz-scene.RateHz/2, scene.CenterHz+scene.RateHz/2, 0, nil)
}
