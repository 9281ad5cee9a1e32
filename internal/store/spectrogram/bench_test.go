package spectrogram

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"sensed/radio/band"
)

// busyTile makes up a full tile of a tier: noise that scatters as that of its cells does, and calls on one channel in twenty.
func busyTile(l layout, rows int, visited float64, random *rand.Rand) *tile {
	t := &tile{header: header{Layout: l}}
	observedMS := visited * float64(l.StepMS)
	mean, peak, scatter := make([]float32, l.Bins), make([]float32, l.Bins), 1/math.Sqrt(l.binHz()*observedMS/1e3)
	for number := range rows {
		for k := range mean {
			signal := 0.0
			if l.binAt(int32(k), channelWidth)%20 == 0 && (l.StepMS > 10e3 || random.IntN(3) == 0) {
				signal = 300 * random.ExpFloat64()
			}
			floor := 1e-10 * (1.5 + math.Sin(float64(k)/100))
			mean[k], peak[k] = float32(floor*(1+scatter*random.NormFloat64()+signal)), float32(floor*(1.4+0.1*random.NormFloat64()+3*signal))
		}
		t.add(Mean, row{uint16(number), uint32(observedMS)}, mean, 1)
		t.add(Peak, row{uint16(number), uint32(observedMS)}, peak, 1)
	}
	return t
}

// writeYear leaves the files of a year that ends at noon, under the default limit. Playing a year would take hours, so
// each tier repeats one record. Every open file lacks only its last record, which is when a view has the most to read.
func writeYear(b *testing.B, dataDir string, tunings []Slice, visited float64) {
	dir, random := In(dataDir, false), rand.New(rand.NewPCG(1, 2))
	if err := os.MkdirAll(dir.seriesPath(liveSeries), 0o700); err != nil {
		b.Fatal(err)
	}
	// Files are numbered by their tier and their end.
	number := func(tier int, untilMS int64) uint64 { return uint64(untilMS)<<3 | uint64(tier) }
	recordMS, openUntilMS, yearAgoMS := int64(batchRows*1e3), noon.UnixMilli(), noon.AddDate(-1, 0, 0).UnixMilli()
	for tier, t := range tiers {
		var r recordBuilder
		for _, s := range tunings {
			l := layoutFor(&s, tiers[0].stepMS)
			if tier > 0 {
				l = l.folded(tier)
			}
			r.add(busyTile(l, int(recordMS/l.StepMS), visited, random))
		}
		// The finest tier has the room that the others leave, so it gets more than eviction will let it keep.
		untilMS, left := openUntilMS, DefaultMaxBytes*max(t.share, float64(1-tier)/2)
		for records := t.records - 1; untilMS > yearAgoMS && left > 0; records = t.records {
			f, content := file{series: liveSeries, tier: tier, number: number(tier, untilMS)}, []byte(nil)
			for i := range int64(records) {
				endMS := untilMS - (int64(records)-1-i)*recordMS
				for k := range r.headers {
					r.headers[k].SinceMS, r.headers[k].UntilMS = endMS-recordMS, endMS
					if records == t.records {
						f.sealed = f.sealed.join((&tile{header: r.headers[k]}).bounds())
					}
				}
				content = append(content, r.bytes(number(max(0, tier-1), endMS))...)
			}
			if err := os.WriteFile(dir.path(f), content, 0o600); err != nil {
				b.Fatal(err)
			}
			untilMS, left = untilMS-int64(records)*recordMS, left-float64(len(content))
		}
		openUntilMS, recordMS = openUntilMS-int64(t.records-1)*recordMS, recordMS*int64(t.records)
	}
	size, err := (&series{dir: dir}).shrink(DefaultMaxBytes)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(size)/1e6, "MB-stored")
}

// BenchmarkViews reads periods from a minute to a year, ending now and at several ages, whole and for a channel, as
// means and as peaks, in the default grid and in the largest. The files are in the kernel's cache.
func BenchmarkViews(b *testing.B) {
	var hops []Slice
	for lowHz := band.LowHz; lowHz < band.HighHz; lowHz += 1.9e6 {
		hops = append(hops, Slice{CenterHz: lowHz + 0.95e6, PassbandHz: 2.304e6, Hops: 10, Owned: band.Range{LowHz: lowHz + 4200, HighHz: lowHz + 1.9e6 + 4100}})
	}
	for _, c := range []struct {
		name    string
		tunings []Slice
		visited float64
	}{{"2.4M", []Slice{{CenterHz: centerHz, PassbandHz: 2.304e6}}, 1}, {"2.4M-hopping", hops, 0.1}, {"25M", []Slice{{CenterHz: centerHz, PassbandHz: 24e6}}, 1}} {
		b.Run(c.name, func(b *testing.B) {
			dir := b.TempDir()
			writeYear(b, dir, c.tunings, c.visited)
			const day = 24 * time.Hour
			var took []time.Duration
			var slowest string
			for _, period := range []time.Duration{time.Minute, 10 * time.Minute, time.Hour, 3 * time.Hour, 8 * time.Hour, day, 7 * day, 30 * day, 90 * day, 365 * day} {
				for i, age := range []time.Duration{0, 0, 6 * time.Hour, 10 * day, 200 * day} {
					for _, grid := range [][2]int{{600, 1500}, {4096, 512}, {128, 16384}} {
						q := Query{Since: noon.Add(-age - period), Until: noon.Add(-age), Reduce: Reduce(i % 2)}
						if grid[0] == 600 && i == 1 {
							q.Range = Around(toneHz)
						}
						began := time.Now()
						v, err := NewReader(dir, false).View(b.Context(), q, grid[0], grid[1])
						if took = append(took, time.Since(began)); err != nil || !v.Observed || v.Damaged > 0 {
							b.Fatalf("%v, %v ago: %v, %+v", period, age, err, v.Found)
						}
						if took[len(took)-1] == slices.Max(took) {
							slowest = fmt.Sprintf("%v, %v ago, in %d by %d cells", period, age, v.Times, v.Bins)
						}
					}
				}
			}
			slices.Sort(took)
			b.Log("the slowest is", slowest)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(took[len(took)/2].Seconds()*1e3, "median-ms")
			b.ReportMetric(took[len(took)-1].Seconds()*1e3, "slowest-ms")
		})
	}
}
