package station

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"sensed/detect/event"
	"sensed/internal/transmitter"
	"sensed/radio"
)

// replayBytes is small enough for a block to stay in the CPU's cache.
const replayBytes = 256 << 10

// observeEveryS is the time between updates, and so the resolution with which Options.Observer can date busy time.
const observeEveryS = 0.1

// Replay analyses src to its end, without loss and as fast as it can be read,
// and gives emit each transmission as it ends. Calls still on air when the
// input ends, fails or is cancelled are emitted too. The caller closes src.
func Replay(ctx context.Context, src radio.Source, opts Options, emit func(event.Transmission) error) error {
	return replayTo(ctx, src, opts, func(u *event.Update) (emitted bool, err error) {
		for _, c := range u.Calls {
			if c.Completes() && err == nil {
				emitted, err = true, emit(c.Transmission)
			}
		}
		return emitted, err
	})
}

// ReplayArtefacts is Replay for what is rejected.
func ReplayArtefacts(ctx context.Context, src radio.Source, opts Options, emit func(event.Artefact) error) error {
	return replayTo(ctx, src, opts, func(u *event.Update) (emitted bool, err error) {
		for _, a := range u.Artefacts {
			if !a.Ongoing && err == nil {
				emitted, err = true, emit(a)
			}
		}
		return emitted, err
	})
}

// replayTo passes each update to use. It fails if no channel was ever observed and nothing was emitted.
func replayTo(ctx context.Context, src radio.Source, opts Options, use func(*event.Update) (emitted bool, err error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var heard, emitted bool
	var emitErr error
	// why is the gravest reason that any channel was unknown for.
	var why event.UnknownReason
	transmitters := transmitter.NewTracker(event.ObserverFunc(func(e event.Event) {
		if opts.Observer != nil {
			opts.Observer.Observe(e)
		}
		if u := e.(*event.Update); emitErr == nil {
			if emitted, emitErr = use(u); emitErr != nil {
				stop()
			}
			heard = heard || emitted || observed(u)
			for i := 0; !heard && i < len(u.Ledger); i++ {
				why = max(why, u.Ledger[i].Reason)
			}
		}
	}))
	transmitters.AddRadio("")
	transmitters.Recall(opts.Pasts)
	p := newPipeline(opts, transmitters)
	err := drain(ctx, src, p)
	if p.interrupt(); errors.Is(err, io.EOF) {
		err = nil
	}
	if err = cmp.Or(emitErr, err, p.refuseDead()); err != nil || heard {
		return err
	}
	return unheard(src.Info().Name, p.nowS, why)
}

// unheard says why nothing was observed in a recording.
func unheard(name string, lengthS float64, why event.UnknownReason) error {
	switch {
	case lengthS < 1:
		return fmt.Errorf("%s: %.3g s of samples is too short to analyse: record a second or more, and check the rate", name, lengthS)
	case why == event.Jammed:
		return fmt.Errorf("%s: no channel could be observed, as interference covers them all: check the centre, or see --artefacts", name)
	}
	return fmt.Errorf("%s: no channel could be observed, as the samples are clipped or blank: check the sample format and the gain", name)
}

// observed says whether an update knew the state of any channel.
func observed(u *event.Update) bool {
	return len(u.Calls) > 0 || slices.ContainsFunc(u.Ledger, func(t event.Tally) bool { return t.ObservedS > 0 })
}

// drain feeds src to p until either fails.
func drain(ctx context.Context, src radio.Source, p *pipeline) error {
	buf := make([]byte, replayBytes)
	for observedS, readS := 0.0, 0.0; ctx.Err() == nil; {
		block, err := src.Read(ctx, buf)
		if err != nil {
			return err
		}
		if err := p.process(src.Info(), block); err != nil {
			return err
		}
		if p.nowS-readS >= pulseS {
			if readS, p.update.Readings = p.nowS, p.takeReadings(); p.opts.Calibrated != nil {
				p.opts.Calibrated(p.nowS, roundCalibration(p.calibrator.Estimate()))
			}
		}
		if p.update.Readings != nil || p.opts.Observer != nil && p.nowS-observedS >= observeEveryS {
			observedS = p.nowS
			p.flush()
		}
	}
	return ctx.Err()
}
