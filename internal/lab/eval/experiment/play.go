package experiment

import (
	"context"
	"math"
	"slices"
	"sync"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// tickS is how finely the moment of a decision is known.
const tickS = 0.01

// sceneOutcome is the result of one detector setting on one scene.
type sceneOutcome struct {
	// calls are the ones to be found. delaysS holds how long after key-up each
	// was declared, or infinity.
	calls   []eval.Event
	delaysS []float64
	// phantoms are the reports that match no signal.
	phantoms []report
	// channels counts the ones watched.
	channels int
}

func (h sceneOutcome) found(call int) bool { return !math.IsInf(h.delaysS[call], 1) }

// report is a transmission, with the time at which it was declared.
type report struct {
	eval.Event
	declaredS float64
	blocked   bool
}

func (c Config) settings() (settings []detect.Options) {
	for _, d := range c.Detectors {
		settings = append(settings, d.Options)
	}
	return settings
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

// playAll runs every setting on every trial. It calls count for one outcome at a time, in no fixed order.
func (c Config) playAll(ctx context.Context, trials []trial, settings []detect.Options, count func(t trial, setting int, h sceneOutcome)) error {
	samples := 0.0
	for _, t := range trials {
		samples += t.rateHz * t.durationS
	}
	var mu sync.Mutex
	return inParallel(ctx, len(trials), func(ctx context.Context, i int) error {
		outcomes, err := play(ctx, trials[i].build(), settings, func(done int) { c.advance(float64(done) / samples) })
		mu.Lock()
		defer mu.Unlock()
		for setting, h := range outcomes {
			count(trials[i], setting, h)
		}
		return err
	})
}

func play(ctx context.Context, s *trialScene, settings []detect.Options, advance func(samples int)) ([]sceneOutcome, error) {
	a, err := newSensorBank(s.Scene, settings)
	if err != nil {
		return nil, err
	}
	if err := a.listen(ctx, advance); err != nil {
		return nil, err
	}
	truth := eval.Truth(s.Signals, s.DurationS)
	outcomes := make([]sceneOutcome, len(settings))
	for i, l := range a.recorders {
		outcomes[i] = scoreReports(truth, s.calls, l.reports)
		status := l.sensor.Status()
		outcomes[i].channels = a.plan.Nearest(status.HighHz) - a.plan.Nearest(status.LowHz)
	}
	return outcomes, nil
}

// sensorBank is a simulated source and one sensor for each setting, all of which get the same samples.
type sensorBank struct {
	source    *sim.Source
	plan      *band.Plan
	recorders []*recorder
}

func newSensorBank(scene sim.Scene, settings []detect.Options) (*sensorBank, error) {
	plan, err := planOf(scene)
	if err != nil {
		return nil, err
	}
	a := &sensorBank{plan: plan}
	if a.source, err = sim.New(scene); err != nil {
		return nil, err
	}
	for _, options := range settings {
		l := &recorder{rateHz: scene.RateHz, declaredS: map[uint64]float64{}}
		if l.sensor, err = detect.New(station.SensorConfig(a.source.Info(), plan, options), l); err != nil {
			return nil, err
		}
		a.recorders = append(a.recorders, l)
	}
	return a, nil
}

// listen plays the whole scene, and then ends the calls on air. It calls afterBlock when all have heard a block.
func (a *sensorBank) listen(ctx context.Context, afterBlock func(samples int)) error {
	defer a.source.Close()
	err := eval.EachBlock(ctx, a.source, eval.BlockBytes, func(block iq.Block) error {
		for _, l := range a.recorders {
			if err := l.hear(block); err != nil {
				return err
			}
		}
		afterBlock(block.Len())
		return nil
	})
	if err != nil {
		return err
	}
	for _, l := range a.recorders {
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

// scoreReports matches reports to the truth, whose first entries are calls.
func scoreReports(truth, calls []eval.Event, reports []report) sceneOutcome {
	score, h := eval.Match(truth, eventsOf(reports)), sceneOutcome{calls: calls}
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

// recorder is a sensor, and the observer that collects its transmissions.
type recorder struct {
	sensor       *detect.Sensor
	rateHz, nowS float64
	declaredS    map[uint64]float64
	// withdrawn holds the provisional starts that proved to be no call, and reports all the others.
	reports, withdrawn []report
}

func (l *recorder) hear(block iq.Block) error {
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
func (l *recorder) Observe(e event.Event) {
	if c, ok := e.(event.Call); ok && c.Ended {
		l.end(c.Transmission)
	} else if ok && c.Provisional {
		l.declaredS[c.ID] = l.nowS
	}
}

func (l *recorder) end(t event.Transmission) {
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
