package experiment

import (
	"context"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/internal/station/scan"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// hopDetector decides what a hopping radio finds on each visit.
type hopDetector interface {
	visit(ctx context.Context, hop scan.Hop, v scan.Visit, fromS, toS float64) error
	// heard gives, once, the latest visit's tally for one of its channels, and tells the channel of the calls that were reported.
	heard(*hopChannel) event.Tally
}

// leastOverlapS is what a sensor needs of a call at 45 dB-Hz.
const leastOverlapS = 0.06

// idealDetector finds every call that overlaps a visit for long enough, and nothing else.
type idealDetector struct{ fromS, toS float64 }

func newIdealDetector(hopCase, uint64, []sim.Signal) (hopDetector, error) {
	return &idealDetector{}, nil
}

func (e *idealDetector) visit(ctx context.Context, _ scan.Hop, _ scan.Visit, fromS, toS float64) error {
	e.fromS, e.toS = fromS, toS
	return ctx.Err()
}

func (e *idealDetector) heard(c *hopChannel) event.Tally {
	tally := event.Tally{ObservedS: e.toS - e.fromS}
	c.during(e.fromS, e.toS, func(call int, overlapS float64) {
		if overlapS >= leastOverlapS {
			tally.BusyS, c.reported[call] = tally.BusyS+overlapS, true
		}
	})
	c.began, c.calling = tally.BusyS > 0 && !c.calling, tally.BusyS > 0
	return tally
}

// sensorDetector retunes the simulator, and has a sensor with the default detector on each tuning.
type sensorDetector struct {
	source  *sim.Source
	plan    *band.Plan
	sensors map[float64]*detect.Sensor
	current *detect.Sensor
	ledger  []event.Tally
	buf     []byte
	next    int64
	// calls holds, by frequency, the events that heard has not passed on yet.
	calls map[float64][]event.Call
}

func newSensorDetector(h hopCase, seed uint64, signals []sim.Signal) (hopDetector, error) {
	source, err := sim.New(sim.Scene{
		Seed: seed % seedLimit, CenterHz: h.whole.LowHz, RateHz: h.rateHz, Format: iq.CU8, Signals: signals,
		Receiver: sim.Receiver{DroopDB: 2, RollOffDB: 8, DCDBFS: -45, SkirtHz: 1e3, RetuneS: hopRetuneS},
	})
	if err != nil {
		return nil, err
	}
	plan, err := band.NewPlan(h.whole.LowHz, h.whole.HighHz, 0, nil)
	if err != nil {
		return nil, err
	}
	return &sensorDetector{
		source: source, plan: plan, calls: map[float64][]event.Call{}, sensors: map[float64]*detect.Sensor{},
		ledger: make([]event.Tally, len(plan.Channels)), buf: make([]byte, eval.BlockBytes),
	}, nil
}

func (e *sensorDetector) visit(ctx context.Context, hop scan.Hop, v scan.Visit, fromS, toS float64) error {
	info := e.source.Info()
	if !v.Stay {
		if err := e.move(hop); err != nil {
			return err
		}
		e.next = int64(fromS * info.RateHz)
		e.source.SkipTo(e.next)
	}
	for end := int64(toS * info.RateHz); e.next < end; {
		block, err := e.source.Read(ctx, e.buf[:min(len(e.buf), int(end-e.next)*info.Format.Size())])
		if err != nil {
			return err
		}
		e.next = block.End()
		if err := e.current.Process(block); err != nil {
			return err
		}
	}
	e.current.Collect(e.ledger)
	return nil
}

func (e *sensorDetector) move(hop scan.Hop) (err error) {
	if e.current != nil {
		e.current.Leave()
	}
	centerHz := hop.CenterHz
	if _, err := e.source.Tune(centerHz); err != nil {
		return err
	}
	if e.sensors[centerHz] == nil {
		config := station.SensorConfig(e.source.Info(), e.plan, detect.Options{})
		config.CenterHz, config.OwnLowHz, config.OwnHighHz, config.Hopping = centerHz, hop.LowHz, hop.HighHz, true
		e.sensors[centerHz], err = detect.New(config, e)
	}
	e.current = e.sensors[centerHz]
	return err
}

func (e *sensorDetector) Observe(what event.Event) {
	if call, ok := what.(event.Call); ok {
		e.calls[call.FrequencyHz] = append(e.calls[call.FrequencyHz], call)
	}
}

// heard counts a call only once it can no longer be withdrawn, which may be some visits after it was on air.
func (e *sensorDetector) heard(c *hopChannel) (tally event.Tally) {
	at := e.plan.Nearest(c.frequencyHz)
	frequencyHz := e.plan.Channels[at].FrequencyHz
	c.began = false
	for _, call := range e.calls[frequencyHz] {
		c.began, c.calling = c.began || !c.calling && (call.Begins() || call.Completes()), call.Begins()
		for i := 0; call.Completes() && i < len(c.calls); i++ {
			if s := &c.calls[i]; s.StartS < call.StartS+call.DurationS && call.StartS < s.StartS+s.DurationS {
				c.reported[i] = true
			}
		}
	}
	delete(e.calls, frequencyHz)
	tally, e.ledger[at] = e.ledger[at], event.Tally{}
	return tally
}
