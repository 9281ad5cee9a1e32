package station

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"time"

	"sensed/detect/event"
	"sensed/fusion"
	"sensed/radio"
)

const (
	// fuseBaseS stands for the start of the earliest recording, on the combiner's clock.
	fuseBaseS = 1e6
	// fuseWaitS is long, to allow for errors in the stations' clocks. With recordings, the delay costs nothing.
	fuseWaitS = 6
)

// Recording is one station's input to Fuse.
type Recording struct {
	Name     string
	Source   radio.Source
	Position *fusion.Position
}

// player turns a recording into reports.
type player struct {
	radio.Source
	*pipeline
	reporter fusion.Reporter
	// base is the date of fuseBaseS, if any recording has one.
	base  time.Time
	buf   []byte
	heard bool
}

// Fuse analyses recordings side by side, as a hub would their stations, and
// gives emit each fused transmission as it ends. Recordings with no start time
// start with the earliest. It fills in config's plan. The caller closes the sources.
func Fuse(ctx context.Context, recordings []Recording, opts Options, config fusion.Config, emit func(event.Transmission) error) ([]fusion.Station, error) {
	var base time.Time
	lowHz, highHz, simulated := math.Inf(1), 0.0, false
	for _, r := range recordings {
		info := r.Source.Info()
		lowHz, highHz = min(lowHz, info.CenterHz-info.RateHz/2), max(highHz, info.CenterHz+info.RateHz/2)
		if simulated = simulated || info.Simulated; !info.Start.IsZero() && (base.IsZero() || info.Start.Before(base)) {
			base = info.Start
		}
	}
	var err error
	if len(recordings) > 0 {
		opts.OriginHz, opts.FixedOrigin = opts.GridFor(recordings[0].Source.Info()).OriginHz, true
	}
	if config.Plan, err = opts.Grid().Plan(lowHz, highHz, opts.Channels); err != nil {
		return nil, err
	}
	config.Recorded, config.WaitS, config.FalseAlarmsPerHour = true, fuseWaitS, opts.FalseAlarmsPerHour
	combiner, err := fusion.NewCombiner(config)
	if err != nil {
		return nil, err
	}
	publish := func(events []fusion.Call, _ []event.Tally) error {
		for _, e := range events {
			if e.Ended && !e.Resumed {
				if err := emit(fusedRow(e, base, simulated)); err != nil {
					return err
				}
			}
		}
		return nil
	}
	var players []*player
	for _, r := range recordings {
		players = append(players, newPlayer(r, opts, base))
	}
	for advancedS := 0.0; len(players) > 0 && err == nil; {
		p := slices.MinFunc(players, func(a, b *player) int { return cmp.Compare(a.reporter.Next.FromS, b.reporter.Next.FromS) })
		if nowS := p.reporter.Next.FromS; nowS >= advancedS+fusion.ReportS/2 {
			advancedS, err = nowS, publish(combiner.Advance(nowS))
		}
		report, playErr := p.play(ctx)
		combiner.Add(report)
		if errors.Is(playErr, io.EOF) {
			players, playErr = slices.DeleteFunc(players, func(q *player) bool { return q == p }), nil
		}
		err = cmp.Or(err, playErr)
	}
	err = cmp.Or(err, publish(combiner.Flush()))
	return combiner.Stations(), err
}

func newPlayer(r Recording, opts Options, base time.Time) *player {
	const blockS, leastBlockSamples = 0.05, 1024
	info := r.Source.Info()
	p := &player{Source: r.Source, base: base}
	p.buf = make([]byte, min(replayBytes, max(int(blockS*info.RateHz), leastBlockSamples)*info.Format.Size()))
	opts.Hints = true
	p.pipeline = newPipeline(opts, event.ObserverFunc(func(e event.Event) {
		u := e.(*event.Update)
		p.heard = p.heard || observed(u)
		p.reporter.Listen(u.Plan.Channels, u.Ledger)
		for _, c := range u.Calls {
			c.StartS += p.originS()
			p.reporter.Call(fusion.Call{Transmission: c.Transmission, Ended: c.Ended})
		}
		for _, h := range u.Hints {
			h.EndS += p.originS()
			p.reporter.Hint(h)
		}
	}))
	p.info.Start = info.Start
	p.reporter.Next = fusion.Report{Station: r.Name, Position: r.Position, FromS: p.originS()}
	return p
}

// originS returns the time of position 0 on the combiner's clock.
func (p *player) originS() float64 {
	if p.info.Start.IsZero() || p.base.IsZero() {
		return fuseBaseS
	}
	return fuseBaseS + p.info.Start.Sub(p.base).Seconds()
}

// play returns the next report. The last comes with an error, which is io.EOF if all is well.
func (p *player) play(ctx context.Context) (fusion.Report, error) {
	var err error
	for err == nil && p.originS()+p.nowS < p.reporter.Next.FromS+fusion.ReportS {
		if err = ctx.Err(); err != nil {
			break
		}
		block, readErr := p.Read(ctx, p.buf)
		if err = readErr; err == nil {
			err = p.process(p.Info(), block)
		}
	}
	if err == nil {
		p.flush()
	} else {
		p.interrupt()
	}
	if errors.Is(err, io.EOF) {
		err = cmp.Or(p.refuseDead(), err)
	}
	if errors.Is(err, io.EOF) && !p.heard {
		err = unheard(p.Info().Name, p.nowS, event.NoSamples)
	}
	return p.reporter.Take(p.originS() + p.nowS), err
}

func fusedRow(e fusion.Call, base time.Time, simulated bool) event.Transmission {
	e.StartS -= fuseBaseS
	dater := pipeline{info: radio.Info{Start: base, Simulated: simulated}}
	return dater.dated(&call{id: e.ID}, e.Transmission)
}
