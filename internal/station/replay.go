package station

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"sensed/api"
	"sensed/detect/event"
	"sensed/radio"
	"sensed/radio/band"
)

// replayBytes is small enough for a block to stay in the CPU's cache.
const replayBytes = 256 << 10

// observeEveryS is how closely an observer can place busy time.
const observeEveryS = 0.1

// Replay analyses src to its end, without loss and as fast as it can be read,
// and gives emit each transmission as it ends. Calls still on air when the
// input ends, fails or is cancelled are emitted too. The caller closes src.
func Replay(ctx context.Context, src radio.Source, opts Options, emit func(api.Transmission) error) error {
	return replayTo(ctx, src, opts, emit, nil)
}

// ReplayArtefacts is Replay for what is rejected.
func ReplayArtefacts(ctx context.Context, src radio.Source, opts Options, emit func(api.Artefact) error) error {
	return replayTo(ctx, src, opts, func(api.Transmission) error { return nil }, emit)
}

func replayTo(ctx context.Context, src radio.Source, opts Options, emit func(api.Transmission) error, reject func(api.Artefact) error) error {
	var heard bool
	var emitErr error
	var p *pipeline
	p = newPipeline(opts, func(plan *band.Plan, ledger []event.Tally, events []api.Event) error {
		if opts.Observe != nil {
			opts.Observe(api.Update{ElapsedS: p.nowS, Origin: p.info.Start, Channels: plan.Channels, Ledger: ledger, Events: events})
		}
		heard = heard || observed(ledger, events)
		for _, e := range events {
			if e.Completes() && emitErr == nil {
				emitErr = emit(e.Transmission)
			}
		}
		return emitErr
	})
	if reject != nil {
		p.artefacts.report = func(changed, _ []api.Artefact) error {
			for _, a := range changed {
				if !a.Ongoing && emitErr == nil {
					heard, emitErr = true, reject(a)
				}
			}
			return emitErr
		}
	}
	err := drain(ctx, src, p)
	if lastErr := p.interrupt(); errors.Is(err, io.EOF) {
		err = lastErr
	}
	if err = cmp.Or(err, p.refuseDead()); err != nil || heard {
		return err
	}
	return unheard(src.Info().Name, p.nowS)
}

// unheard says why nothing was observed in a recording.
func unheard(name string, lengthS float64) error {
	switch {
	case lengthS < 1:
		return fmt.Errorf("%s: %.3g s of samples is too short to analyse: record a second or more, and check the rate", name, lengthS)
	default:
		return fmt.Errorf("%s: no channel could be observed, as the samples are clipped or blank: check the sample format and the gain", name)
	}
}

// observed says whether a report knew the state of any channel.
func observed(ledger []event.Tally, events []api.Event) bool {
	return len(events) > 0 || slices.ContainsFunc(ledger, func(t event.Tally) bool { return t.ObservedS > 0 })
}

// drain feeds src to p until either fails.
func drain(ctx context.Context, src radio.Source, p *pipeline) error {
	buf := make([]byte, replayBytes)
	for observedS := 0.0; ctx.Err() == nil; {
		block, err := src.Read(ctx, buf)
		if err != nil {
			return err
		}
		if err := p.process(src.Info(), block); err != nil {
			return err
		}
		if p.opts.Observe != nil && p.nowS-observedS >= observeEveryS {
			observedS = p.nowS
			if err := p.flush(); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
