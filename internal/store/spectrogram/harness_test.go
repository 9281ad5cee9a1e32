package spectrogram

import (
	"cmp"
	"math"
	"os"
	"testing"
	"time"

	"sensed/dsp"
)

const (
	centerHz, rateHz, sliceBins = 127e6, 100e3, 128
	noiseDB                     = -100.0
	// toneHz is a channel's centre, and that of one of a slice's bins.
	toneHz = 127.025e6
)

var noon = time.Date(2026, 3, 3, 12, 0, 0, 0, time.UTC)

func at(s float64) time.Time { return noon.Add(time.Duration(s * float64(time.Second))) }

// air describes slices with a flat floor, which makes every expected level exact.
type air struct {
	// floorDB defaults to noiseDB. toneDB, unless it is zero, is the density of the slice's bin at toneHz.
	floorDB, toneDB float64
	// sliceS defaults to a second.
	sliceS float64
	change func(*Slice)
}

// play offers the slices of some seconds after noon.
func (a air) play(s *Store, fromS, toS float64) {
	power, sliceS := make([]float32, sliceBins), cmp.Or(a.sliceS, 1)
	for k := range power {
		power[k] = float32(dsp.FromDB(cmp.Or(a.floorDB, noiseDB)))
	}
	if a.toneDB != 0 {
		power[sliceBins/2+int((toneHz-centerHz)/rateHz*sliceBins)] += float32(dsp.FromDB(a.toneDB))
	}
	for middleS := fromS + sliceS/2; middleS < toS; middleS += sliceS {
		slice := Slice{Middle: at(middleS), LengthS: sliceS, Power: power, Scale: 1, CenterHz: centerHz, RateHz: rateHz, PassbandHz: 0.96 * rateHz}
		if a.change != nil {
			a.change(&slice)
		}
		s.Offer(slice)
	}
}

func closeStore(t testing.TB, s *Store) {
	t.Helper()
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
}

// run records one run of a daemon.
func run(t testing.TB, cfg Config, do func(*Store)) {
	t.Helper()
	s := Open(cfg)
	do(s)
	closeStore(t, s)
}

func view(t testing.TB, r *Reader, q Query, times int) *View {
	t.Helper()
	v, err := r.View(t.Context(), q, times, 1000)
	if err != nil {
		t.Fatal(err)
	}
	if v.Times > times || len(v.Levels) != v.Times*v.Bins {
		t.Fatalf("%d cells in %d by %d, for at most %d times", len(v.Levels), v.Times, v.Bins, times)
	}
	return v
}

func between(fromS, toS float64) Query { return Query{Since: at(fromS), Until: at(toS)} }

// db returns the density at some seconds after noon, or NaN where it is blank.
func (v *View) db(s, hz float64) float64 {
	row, column := int(at(s).Sub(v.Since).Seconds()/v.StepS), int((hz-v.LowHz)/v.StepHz)
	if at(s).Before(v.Since) || row >= v.Times || hz < v.LowHz || column >= v.Bins || v.Levels[row*v.Bins+column] == 0 {
		return math.NaN()
	}
	return v.BaseDBFSHz + StepDB*float64(v.Levels[row*v.Bins+column])
}

var blank = math.NaN()

// expect allows one step, since a coarser tier rounds again.
func (v *View) expect(t testing.TB, s, hz, wantDB float64) {
	t.Helper()
	if got := v.db(s, hz); math.IsNaN(got) != math.IsNaN(wantDB) || math.Abs(got-wantDB) > StepDB {
		t.Errorf("at %g s and %.0f Hz, in cells of %g s by %.0f Hz: %g dB, want %.2f", s, hz, v.StepS, v.StepHz, got, wantDB)
	}
}

// observedS sums the time in a tier at one frequency. It would show rows that are lost or doubled.
func observedS(t testing.TB, r *Reader, tier int, hz float64) (sum float64) {
	t.Helper()
	q := Query{Since: noon.AddDate(-100, 0, 0), Until: noon.AddDate(100, 0, 0)}
	q.LowHz, q.HighHz = hz, hz+1
	p, err := r.plan(q, func(stepMS, _ int64) bool { return stepMS <= tiers[tier].stepMS }, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	if _, err := p.grid.merge(t.Context(), p.tiles, Mean, func(_ int, _, observedMS []float32) error {
		sum += float64(observedMS[0]) / 1e3
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return math.Round(sum)
}

func expectObserved(t testing.TB, r *Reader, wantS float64) {
	t.Helper()
	for tier := range tiers {
		if got := observedS(t, r, tier, centerHz); got != wantS {
			t.Errorf("tier %d holds %g s, want %g", tier, got, wantS)
		}
	}
}

// filesOf returns the paths of a tier's files, oldest first.
func filesOf(t testing.TB, dataDir string, tier int) (paths []string) {
	t.Helper()
	u, err := In(dataDir, false).usage()
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range u.queues[tier] {
		paths = append(paths, u.dir.path(f))
	}
	return paths
}

func rewrite(t testing.TB, path string, change func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, change(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}
