package station

import (
	"context"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"sensed/dsp/iq"
	"sensed/radio"
)

// torrent is a live radio that runs faster than real time.
type torrent struct{ next atomic.Int64 }

func (*torrent) Info() radio.Info {
	return radio.Info{Name: "torrent", Format: iq.CU8, CenterHz: 127e6, RateHz: 250e3, Live: true}
}

func (*torrent) Close() error { return nil }

func (r *torrent) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	time.Sleep(time.Millisecond)
	n := int64(len(buf) / 2)
	return iq.Block{First: r.next.Add(n) - n, Format: iq.CU8, Data: buf}, ctx.Err()
}

func TestRecordCountsWhatASlowDiskLoses(t *testing.T) {
	const durationS, rateHz = 6, 250e3
	src := &torrent{}
	s, err := New(t.Context(), Config{Radios: []Radio{{Open: func(context.Context) (radio.Source, error) { return src, nil }}}, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	var written, gaps uint64
	took, err := s.Record(t.Context(), durationS, func(_ radio.Info, b iq.Block) error {
		// The first write lasts for twice what the ring holds.
		for src.next.Load() < 4*rateHz {
			time.Sleep(time.Millisecond)
		}
		if written += uint64(b.Len()); b.Gap {
			gaps++
		}
		return nil
	})
	if err != nil || took.Gaps == 0 || took.Gaps < gaps || took.DroppedSamples < rateHz || written+took.DroppedSamples != durationS*rateHz {
		t.Errorf("%v: %d samples and %d gaps were written, and the radio is %+v", err, written, gaps, took)
	}
}
