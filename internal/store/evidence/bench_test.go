package evidence

import (
	"cmp"
	"flag"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"
)

var (
	benchDays = flag.Int("days", 90, "the length of BenchmarkBundle's history")
	benchDir  = flag.String("keep", "", "a directory in which to leave that history")
)

// meter counts a bundle's bytes, and notes the most that the heap held when any was written.
type meter struct{ bytes, heapBytes uint64 }

func liveHeapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func (m *meter) Write(p []byte) (int, error) {
	m.bytes, m.heapBytes = m.bytes+uint64(len(p)), max(m.heapBytes, liveHeapBytes())
	return len(p), nil
}

// BenchmarkBundle makes bundles for a channel with 4,300 calls a day, and interference each evening. The last day has a spectrogram.
func BenchmarkBundle(b *testing.B) {
	dir := cmp.Or(*benchDir, b.TempDir())
	s := newSite(b, dir, monday, plainSetup)
	s.calls = 6
	for range *benchDays {
		s.listen(18 * 60)
		s.saveClip(approach, s.jam(10), true)
		s.listen(6*60 - 10)
	}
	s.close()
	end := s.now()
	saveSpectrogram(b, dir, end.Add(-day), day)
	sources := sourcesIn(b, dir)
	// A station collects its garbage this often.
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	cpuS := func() float64 {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It cannot fail.
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
	}
	for _, period := range []struct {
		name  string
		since time.Time
	}{{"hour", end.Add(-time.Hour)}, {"day", end.Add(-day)}, {"week", end.Add(-7 * day)}, {"all", monday}} {
		b.Run(period.name, func(b *testing.B) {
			runtime.GC()
			beforeBytes, beforeS, m := liveHeapBytes(), cpuS(), meter{}
			for b.Loop() {
				bundle, err := Prepare(b.Context(), sources, request(period.since, end))
				must(b, err)
				must(b, bundle.Write(b.Context(), &m))
			}
			b.ReportMetric((cpuS()-beforeS)/float64(b.N), "cpu-s/op")
			b.ReportMetric(float64(m.bytes)/1e6/float64(b.N), "MB/op")
			b.ReportMetric(float64(m.heapBytes-beforeBytes)/(1<<20), "MiB-of-heap")
		})
	}
}
