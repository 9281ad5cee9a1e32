package radiotest

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"sensed/radio"
)

// stepTimeout is how long one step of a test may take, even on a busy computer.
const stepTimeout = 20 * time.Second

// Contract checks the promises of [radio.Source]. It calls open for a fresh
// source in each subtest, and closes that source. A finite source should be
// short, since it is read to its end.
func Contract(t *testing.T, open func(t *testing.T) radio.Source) {
	for _, c := range []struct {
		name  string
		check func(context.Context, *testing.T, radio.Source)
	}{
		{"describes itself", describesItself},
		{"delivers samples in order", deliversInOrder},
		{"marks a retune as a gap", marksRetuneAsGap},
		{"stops when cancelled", stopsWhenCancelled},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := open(t)
			defer func() {
				if err := source.Close(); err != nil {
					t.Errorf("Close: %v", err)
				}
			}()
			ctx, cancel := context.WithTimeout(t.Context(), stepTimeout)
			defer cancel()
			c.check(ctx, t, source)
		})
	}
}

func describesItself(_ context.Context, t *testing.T, source radio.Source) {
	info := source.Info()
	if info.Name == "" || info.RateHz < radio.MinRateHz || info.RateHz > radio.MaxRateHz || info.Samples < 0 {
		t.Errorf("Info = %+v, want a name, a rate within limits and no negative length", info)
	}
	amplifier, ok := source.(radio.Amplifier)
	if !ok {
		return
	}
	gainsDB := amplifier.GainsDB()
	if len(gainsDB) == 0 || !slices.IsSorted(gainsDB) {
		t.Fatalf("GainsDB = %v, want some, ascending", gainsDB)
	}
	for _, gainDB := range gainsDB {
		if err := amplifier.SetGainDB(gainDB); err != nil || amplifier.GainDB() != gainDB {
			t.Errorf("SetGainDB(%v) = %v and leaves %v", gainDB, err, amplifier.GainDB())
		}
	}
}

func deliversInOrder(ctx context.Context, t *testing.T, source radio.Source) {
	const endlessSamples = 200_000
	before := source.Info()
	// Some buffers hold one sample, and some end in the middle of one.
	sizes := []int{before.Format.Size(), 4099, 1 << 16, 24, 1 << 18}
	space := make([]byte, slices.Max(sizes)+1)
	var next, total int64
	for i := 0; before.Samples > 0 || total < endlessSamples; i++ {
		buf := space[:sizes[i%len(sizes)]]
		space[len(buf)] = 0xA5
		block, err := source.Read(ctx, buf)
		if errors.Is(err, io.EOF) && total > 0 && !before.Live {
			if before.Samples > 0 && (total > before.Samples || next < before.Samples) {
				t.Errorf("ended at %d after %d samples, but Info promised %d", next, total, before.Samples)
			}
			if _, err := source.Read(ctx, space); !errors.Is(err, io.EOF) {
				t.Errorf("Read after the end = %v, want io.EOF", err)
			}
			return
		}
		if err != nil {
			t.Fatalf("Read %d: %v", i, err)
		}
		info := source.Info()
		switch {
		case block.Format != info.Format:
			t.Fatalf("block is %v, but Info says %v", block.Format, info.Format)
		case block.Len() == 0 || len(block.Data)%block.Format.Size() != 0 || len(block.Data) > len(buf):
			t.Fatalf("got %d bytes of %v from a buffer of %d", len(block.Data), block.Format, len(buf))
		case &block.Data[0] != &buf[0] || space[len(buf)] != 0xA5:
			t.Fatal("samples were written outside the buffer")
		case block.First < next || block.First > next && !block.Gap:
			t.Fatalf("block starts at %d with Gap %v, but the one before ended at %d", block.First, block.Gap, next)
		case info.RateHz != before.RateHz || info.CenterHz != before.CenterHz && !block.Gap:
			t.Fatalf("tuning went from %+v to %+v within the stream", before, info)
		}
		next, total, before = block.End(), total+int64(block.Len()), info
	}
}

func marksRetuneAsGap(ctx context.Context, t *testing.T, source radio.Source) {
	tuner, ok := source.(radio.Tuner)
	if !ok {
		t.Skip("the source does not retune")
	}
	buf := make([]byte, 4096)
	before, err := source.Read(ctx, buf)
	if err != nil {
		t.Fatal(err)
	}
	centerHz := source.Info().CenterHz + 2e6
	fresh, err := tuner.Tune(centerHz)
	if err != nil || fresh < before.End() {
		t.Fatalf("Tune = %d, %v after reading up to %d", fresh, err, before.End())
	}
	after, err := source.Read(ctx, buf)
	if err != nil || !after.Gap || after.First < before.End() || source.Info().CenterHz != centerHz {
		t.Errorf("after a retune: block at %d, Gap %v, centre %v, error %v", after.First, after.Gap, source.Info().CenterHz, err)
	}
	_, highHz := tuner.TunableHz()
	if _, err := tuner.Tune(2 * highHz); err == nil || source.Info().CenterHz != centerHz {
		t.Errorf("a centre out of range gives %v and leaves %v", err, source.Info().CenterHz)
	}
}

func stopsWhenCancelled(ctx context.Context, t *testing.T, source radio.Source) {
	ctx, cancel := context.WithCancel(ctx)
	cancel()
	buf := make([]byte, 64)
	for range 100 {
		if _, err := source.Read(ctx, buf); errors.Is(err, context.Canceled) {
			return
		} else if err != nil {
			t.Fatalf("Read = %v, want the context's error", err)
		}
	}
	t.Error("Read goes on after its context is done")
}
