package history

import (
	"math"
	"reflect"
	"testing"
	"time"

	"sensed/detect/event"
)

func known(v float64) event.Optional { return event.Optional{Value: v, Known: true} }

// measure reports each of some channels once a second, at a level.
func (r *rig) measure(d time.Duration, channels int, cn0DBHz float64, pasts ...event.Past) {
	h := &event.Health{Pasts: pasts}
	for _, c := range r.plan.Channels[:channels] {
		h.Measurements = append(h.Measurements, event.Measurement{FrequencyHz: c.FrequencyHz, HeardS: 1, Calls: 1, Figures: event.Figures{
			CN0DBHz: known(cn0DBHz), PowerDBFS: known(cn0DBHz - 90), OffsetHz: known(-412), Depth: known(0.85), NoiseDBFSHz: known(-90),
		}})
	}
	for end := r.elapsed + d; r.elapsed < end; {
		r.elapsed += time.Second
		r.Observe(&event.Update{ElapsedS: r.elapsed.Seconds(), Plan: r.plan, Health: h})
	}
}

func TestHealthIsKeptByTheMinute(t *testing.T) {
	r := newRig(t, Config{Dir: t.TempDir()})
	r.measure(90*time.Second, 2, 60)
	r.save()
	r.measure(40*time.Second, 2, 50)
	check := func(when string, reader *Reader) error {
		var got []event.Measurement
		err := reader.Health(t.Context(), noon.Add(70*time.Second), time.Time{}, func(start time.Time, m *event.Measurement) {
			if want := noon.Add(time.Duration(1+len(got)/2) * time.Minute); !start.Equal(want) {
				t.Errorf("%s: got %v, want %v", when, start, want)
			}
			got = append(got, *m)
		})
		// Half a minute at each level averages as a power.
		meanDBHz := event.Round(10*math.Log10((1e6+1e5)/2), 10)
		want := event.Measurement{FrequencyHz: r.plan.Channels[1].FrequencyHz, HeardS: 60, Calls: 60, Figures: event.Figures{
			CN0DBHz: known(meanDBHz), PowerDBFS: known(event.Round(meanDBHz-90, 10)), OffsetHz: known(-412), Depth: known(0.85), NoiseDBFSHz: known(-90),
		}}
		if len(got) != 4 || got[1] != want || got[3].Calls != 10 || got[3].CN0DBHz != known(50) {
			t.Errorf("%s: got %+v", when, got)
		}
		return err
	}
	if err := r.Read(func(reader *Reader) error { return check("unwritten", reader) }); err != nil {
		t.Fatal(err)
	}
	// A view from before a write must not count a row twice.
	if err := r.Read(func(reader *Reader) error { r.save(); return check("written meanwhile", reader) }); err != nil {
		t.Fatal(err)
	}
	if err := r.Close(true); err != nil {
		t.Fatal(err)
	}
	reader, err := OpenReader(r.cfg.Dir, false)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if err := check("closed", reader); err != nil {
		t.Fatal(err)
	}
}

func TestPastsOutlastACrashAndKeepToTheirKindOfSource(t *testing.T) {
	dir := t.TempDir()
	past := func(cn0DBHz float64) []event.Past {
		return []event.Past{{FrequencyHz: 118e6, Usual: event.Signature{CN0DBHz: cn0DBHz}, Samples: 9}}
	}
	recall := func(cfg Config, want []event.Past) {
		t.Helper()
		r := newRig(t, cfg)
		defer r.release()
		if got, err := r.RecallPasts(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v recalls %+v, %v", cfg, got, err)
		}
	}
	live := newRig(t, Config{Dir: dir})
	live.measure(90*time.Second, 1, 60)
	live.measure(4*time.Minute, 1, 60, past(61)...)
	live.save()
	live.release()

	recording := newRig(t, Config{Dir: dir, Origin: noon, Fingerprint: "a", Import: true})
	recording.measure(time.Minute, 1, 60, past(42)...)
	if err := recording.Close(true); err != nil {
		t.Fatal(err)
	}
	recall(Config{Dir: dir}, past(61))
	recall(Config{Dir: dir, Origin: noon.Add(time.Hour), Fingerprint: "b"}, past(42))
	recall(Config{Dir: dir, Origin: noon.Add(-time.Hour), Fingerprint: "b"}, nil)
	recall(Config{Dir: dir, Origin: noon.Add(time.Hour), Fingerprint: "a"}, nil)
}

func TestACutRowOfHealthIsRefused(t *testing.T) {
	r := newRig(t, Config{Dir: t.TempDir()})
	r.measure(time.Second, 3, 60)
	data := r.journal.health.row(nil).data
	for n := range data {
		if _, err := decodeHealth(data[:n], func(int64) bool { return true }, func(*event.Measurement) {}); err == nil {
			t.Errorf("%d of %d bytes were taken", n, len(data))
		}
	}
}

// BenchmarkHealth reads periods of a month with 20 transmitters, and gives the size of a day's rows.
func BenchmarkHealth(b *testing.B) {
	const days, transmitters = 30, 20
	r := newRig(b, Config{Dir: b.TempDir()})
	pasts := make([]event.Past, transmitters)
	for i := range pasts {
		signature := event.Signature{RawOffsetHz: -412.3, LevelDB: -61.23, CN0DBHz: 58.76}
		pasts[i] = event.Past{FrequencyHz: r.plan.Channels[i].FrequencyHz, Usual: signature, Latest: signature, Depth: 0.85, Samples: 1e5}
	}
	for minute := range days * 1440 {
		r.elapsed = time.Duration(minute) * time.Minute
		if r.measure(time.Second, transmitters, 60, pasts...); minute%480 == 479 {
			r.save()
		}
	}
	for name, period := range map[string]time.Duration{"day": 24 * time.Hour, "month": days * 24 * time.Hour} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := r.Read(func(reader *Reader) error {
					return reader.Health(b.Context(), noon, noon.Add(period), func(time.Time, *event.Measurement) {})
				}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(r.Status().SizeBytes)/days/1e6, "MB/day")
		})
	}
}
