package experiment

import (
	"context"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/station/scan"
	"sensed/radio/band"
	"sensed/radio/sim"
)

// hopDetector decides what a hopping radio finds on each visit.
type hopDetector interface {
	visit(ctx context.Context, hop scan.Hop, v scan.Visit, fromS, toS float64) error
	// heard gives, once, what the latest visit found on one of its channels.
	heard(*hopChannel) (observedS, busyS float64)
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

func (e *idealDetector) heard(c *hopChannel) (observedS, busyS float64) {
	c.during(e.fromS, e.toS, func(_ int, overlapS float64) {
		if overlapS >= leastOverlapS {
			busyS += overlapS
		}
	})
	return e.toS - e.fromS, busyS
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
		source: source, plan: plan, sensors: map[float64]*detect.Sensor{},
		ledger: make([]event.Tally, len(plan.Channels)), buf: make([]byte, blockBytes),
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
		info := e.source.Info()
		e.sensors[centerHz], err = detect.New(detect.Config{
			CenterHz: centerHz, RateHz: info.RateHz, Format: info.Format, Plan: e.plan, OwnLowHz: hop.LowHz, OwnHighHz: hop.HighHz, Hopping: true,
		}, event.Discard)
	}
	e.current = e.sensors[centerHz]
	return err
}

func (e *sensorDetector) heard(c *hopChannel) (observedS, busyS float64) {
	tally := &e.ledger[e.plan.Nearest(c.frequencyHz)]
	observedS, busyS, *tally = tally.ObservedS, tally.BusyS, event.Tally{}
	return observedS, busyS
}
