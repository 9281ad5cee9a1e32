package station

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"syscall"
	"testing"
	"time"

	"sensed/detect/event"
	"sensed/dsp"
	"sensed/dsp/iq"
	"sensed/internal/store/spectrogram"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/level"
	"sensed/radio/sim"
)

var gramOrigin = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

// gramOf returns the finest view of a source's spectrogram, as a function of row and frequency that is NaN where it is blank.
func gramOf(t *testing.T, src radio.Source, opts Options) (_ *spectrogram.View, db func(second int, hz float64) float64) {
	store := spectrogram.Open(spectrogram.Config{DataDir: t.TempDir(), Origin: gramOrigin})
	defer store.Close()
	opts.Slices = store.Offer
	if err := ReplaySlices(t.Context(), src, opts); err != nil {
		t.Fatal(err)
	}
	v, err := store.View(t.Context(), spectrogram.Query{}, 100, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return v, func(second int, hz float64) float64 {
		if cell := v.Levels[second*v.Bins+int((hz-v.LowHz)/v.StepHz)]; cell != 0 {
			return v.BaseDBFSHz + spectrogram.StepDB*float64(cell)
		}
		return math.NaN()
	}
}

func newScene(t testing.TB, s sim.Scene) *sim.Source {
	src, err := sim.New(s)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

// troubled has a filter of 200 kHz. It is told 10 dB more gain at 2 s, which holds from 2.5 s and is known to from 3 s. Its samples are dead from 5 to 6 s.
type troubled struct {
	radio.Source
	gain radio.Gain
}

func (s *troubled) Info() radio.Info {
	info := s.Source.Info()
	info.Gain, info.PassbandHz = s.gain, 200e3
	return info
}

func (s *troubled) Read(ctx context.Context, buf []byte) (iq.Block, error) {
	block, err := s.Source.Read(ctx, buf[:4096])
	fromS, toS := float64(block.First)/s.Info().RateHz, float64(block.End())/s.Info().RateHz
	if toS > 2 {
		s.gain.DB, s.gain.Changing = 30, fromS < 3
	}
	if toS > 4.95 && fromS < 6.05 {
		clear(block.Data)
	}
	return block, err
}

func TestTheSpectrogramHasTrueLevelsOrNone(t *testing.T) {
	const noiseDBFS, rateHz, cn0DBHz, fullScaleDBm = -40, 250e3, 60, -45
	table := level.Table{Points: []level.Point{{GainDB: 20, FrequencyHz: 127e6, FullScaleDBm: fullScaleDBm}}}
	v, db := gramOf(t, &troubled{newScene(t, sim.Scene{
		Seed: 4, CenterHz: 127e6, RateHz: rateHz, DurationS: 7, NoiseDBFS: noiseDBFS, Format: iq.CS16,
		Receiver: sim.Receiver{GainSteps: []sim.Step{{AtS: 2.5, DB: 10}}},
		Signals:  []sim.Signal{{Kind: "carrier", FrequencyHz: towerHz, DurationS: 7, CN0DBHz: cn0DBHz}},
	}), radio.Gain{DB: 20, Scale: level.NewScale(20, table)}}, Options{})
	if v.DBmOffsetDB == nil || *v.DBmOffsetDB != fullScaleDBm || v.LowHz < 126.9e6 || v.HighHz > 127.1e6 || v.Times != 7 {
		t.Fatalf("%+v", v.Found)
	}
	floorDB := noiseDBFS - dsp.DB(rateHz)
	for second := range v.Times {
		noise, carrier := db(second, 126.95e6), db(second, towerHz)
		if second == 2 || second == 5 {
			if !math.IsNaN(noise) || !math.IsNaN(carrier) {
				t.Errorf("second %d is not blank", second)
			}
			continue
		}
		// The tolerance is half a step, four deviations of the noise, and what the Hann window spreads into the next bins.
		if !(math.Abs(noise-floorDB) < 0.7 && math.Abs(carrier+dsp.DB(v.StepHz)-floorDB-cn0DBHz) < 0.7) {
			t.Errorf("second %d has noise at %g and the carrier at %g dBFS/Hz, where the floor is at %.1f", second, noise, carrier, floorDB)
		}
	}
}

func TestTheSpectrogramFollowsTheFrequencyCorrection(t *testing.T) {
	s := sim.Scene{Seed: 5, CenterHz: 127.004e6, RateHz: 250e3, DurationS: 12, Receiver: sim.Receiver{PPM: 25}}
	var listed []band.Channel
	for i, hz := range []float64{126.925e6, 126.95e6, 126.975e6, 127.025e6, towerHz, 127.075e6} {
		s.Signals = append(s.Signals, sim.Signal{FrequencyHz: hz, StartS: 1 + float64(i), DurationS: 2, CN0DBHz: 60})
		listed = append(listed, band.Channel{Name: band.Hz(hz).String(), FrequencyHz: hz, Listed: true})
	}
	s.Signals = append(s.Signals, sim.Signal{FrequencyHz: 126.925e6, StartS: 10, DurationS: 2, CN0DBHz: 60})
	v, db := gramOf(t, newScene(t, s), Options{Channels: listed})
	// 25 ppm is two bins.
	low := 126.925e6 - 2*v.StepHz
	if db(1, low) < db(1, 126.925e6)+6 || db(11, 126.925e6) < db(11, low)+6 {
		t.Errorf("on and under the channel: %g and %g dB at first, and %g and %g once the error is known", db(1, 126.925e6), db(1, low), db(11, 126.925e6), db(11, low))
	}
}

// BenchmarkSpectrogramDay scales what 21 minutes write, which include one fold, to a day. The kernel's count has each
// block as often as it is rewritten, but not the file system's journal, for which each write is charged journalBytes.
func BenchmarkSpectrogramDay(b *testing.B) {
	const lengthS, journalBytes = 1260, 4 * 4096
	for _, c := range []struct {
		name, scene string
		settleS     *float64
	}{{"airport", "airport", nil}, {"suburb", "suburb", nil}, {"hopping-at-its-quickest", "band", new(0.01)}} {
		b.Run(c.name, func(b *testing.B) {
			s, err := sim.Load(c.scene)
			if err != nil {
				b.Fatal(err)
			}
			s.DurationS, s.Receiver.RetuneS = lengthS, 0
			var writes float64
			store := spectrogram.Open(spectrogram.Config{DataDir: b.TempDir(), Origin: gramOrigin, Claim: func(int64) error { writes++; return nil }})
			open := func(context.Context) (radio.Source, error) { return sim.New(s) }
			cfg := Config{Radios: []Radio{{Open: open, Roams: s.HighHz > 0}}, SettleS: c.settleS, Log: slog.New(slog.DiscardHandler)}
			cfg.Slices, cfg.Range.LowHz, cfg.Range.HighHz = store.Offer, s.LowHz, s.HighHz
			st, err := New(b.Context(), cfg)
			if err != nil {
				b.Fatal(err)
			}
			ctx, stop := context.WithCancel(b.Context())
			defer stop()
			st.Board().Subscribe(event.ObserverFunc(func(e event.Event) {
				if r, ok := e.(event.Radio); ok && r.State == event.RadioEnded {
					stop()
				}
			}))
			before := blocksWritten(b)
			if err := errors.Join(st.Run(ctx), store.Close()); err != nil {
				b.Fatal(err)
			}
			const toMBPerDay = 86400.0 / lengthS / 1e6
			written := 512 * float64(blocksWritten(b)-before)
			if written == 0 {
				b.Skip("this file system does not count its writes")
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(store.Counts().SizeBytes)*toMBPerDay, "MB-kept/day")
			b.ReportMetric(written*toMBPerDay, "MB-to-disk/day")
			b.ReportMetric((written+writes*journalBytes)*toMBPerDay, "MB-with-journal/day")
		})
	}
}

func blocksWritten(b *testing.B) int64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return int64(usage.Oublock)
}
