package experiment

import (
	"bytes"
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/dsp/iq"
	"sensed/internal/lab/eval"
	"sensed/internal/station"
	"sensed/radio"
)

// hearing is what one setting made of a recording.
type hearing struct {
	reports []eval.Event
	// channels holds those that it listened to, by frequency.
	channels map[float64]watchedChannel
}

// watchedChannel has the time in which a report could have come. That leaves out loss, overload and the span's edges.
type watchedChannel struct{ widthHz, watchedS, busyS float64 }

// Observe implements event.Observer.
func (h *hearing) Observe(e event.Event) {
	u := e.(*event.Update)
	for i, t := range u.Ledger {
		if watchedS := t.ObservedS + t.JammedS; watchedS > 0 || t.State == event.Unknown && t.Reason == event.Overloaded {
			hz := u.Plan.Channels[i].FrequencyHz
			h.channels[hz] = watchedChannel{u.Plan.WidthHz(hz), h.channels[hz].watchedS + watchedS, h.channels[hz].busyS + t.BusyS}
		}
	}
}

// reader reads a source to its end, or fails.
type reader func(context.Context, radio.Source) error

// replay reads src once, for the daemon's pipeline at every setting and for the other readers.
func replay(ctx context.Context, src radio.Source, base station.Options, settings []detect.Options, advance func(share float64), others ...reader) ([]hearing, error) {
	heard := make([]hearing, len(settings))
	for i, o := range settings {
		h, options := &heard[i], base
		h.channels = map[float64]watchedChannel{}
		options.Detector, options.FalseAlarmsPerHour, options.Model, options.Observer = o.Detector, o.FalseAlarmsPerHour, o.Model, h
		others = append(others, func(ctx context.Context, src radio.Source) error {
			return station.Replay(ctx, src, options, func(t event.Transmission) error {
				h.reports = append(h.reports, eval.Event{
					FrequencyHz: t.FrequencyHz + t.OffsetHz, StartS: t.StartS, DurationS: t.DurationS, CN0DBHz: t.CN0DBHz, Kind: string(t.Kind),
				})
				return nil
			})
		})
	}
	return heard, fanOut(ctx, src, advance, others)
}

// fanOut gives the blocks of src to every reader, each on its own goroutine. The slowest sets the pace.
func fanOut(ctx context.Context, src radio.Source, advance func(share float64), readers []reader) error {
	const queuedBlocks = 4
	group, ctx := errgroup.WithContext(ctx)
	branches := make([]*branch, len(readers))
	for i, read := range readers {
		branches[i] = &branch{queue: make(chan tunedBlock, queuedBlocks), latest: tunedBlock{info: src.Info()}}
		group.Go(func() error { return read(ctx, branches[i]) })
	}
	group.Go(func() error {
		var position int64
		err := eval.EachBlock(ctx, src, eval.BlockBytes, func(block iq.Block) error {
			block.Data = bytes.Clone(block.Data)
			for _, b := range branches {
				select {
				case b.queue <- tunedBlock{block, src.Info()}:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			advance(float64(block.End()-position) / float64(src.Info().Samples))
			position = block.End()
			return nil
		})
		// After a failure the readers are cancelled instead, so that it is the error that comes back.
		if err == nil {
			for _, b := range branches {
				close(b.queue)
			}
		}
		return err
	})
	return group.Wait()
}

type tunedBlock struct {
	iq.Block
	info radio.Info
}

// branch is one reader's view of a source. It implements radio.Source.
type branch struct {
	queue chan tunedBlock
	// latest holds the samples of its block that have not been read.
	latest tunedBlock
}

func (b *branch) Info() radio.Info { return b.latest.info }
func (b *branch) Close() error     { return nil }

func (b *branch) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	if len(b.latest.Data) == 0 {
		select {
		case next, more := <-b.queue:
			if !more {
				return iq.Block{}, io.EOF
			}
			b.latest = next
		case <-ctx.Done():
			return iq.Block{}, ctx.Err()
		}
	}
	block, size := b.latest.Block, b.latest.Format.Size()
	block.Data = buf[:copy(buf[:len(buf)/size*size], block.Data)]
	b.latest.First, b.latest.Gap, b.latest.Data = block.End(), false, b.latest.Data[len(block.Data):]
	return block, nil
}
