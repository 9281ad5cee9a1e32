package spectrogram

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAKillLosesUnderAMinuteInEveryTier(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s, disk := Open(Config{DataDir: dir, Live: true}), NewReader(dir, false)
		defer closeStore(t, s)
		const lengthS = 1349
		for second := 0.0; second < lengthS; second++ {
			air{}.play(s, second, second+1)
			time.Sleep(time.Second)
		}
		expectObserved(t, s.Reader, lengthS)
		expectObserved(t, disk, lengthS-49)
		// The radio is down, so no slice ends the batch.
		time.Sleep(10 * time.Second)
		expectObserved(t, disk, lengthS)
	})
}

func TestAFoldThatAKillCutShortIsNotDoubled(t *testing.T) {
	for _, torn := range []bool{false, true} {
		dir := t.TempDir()
		run(t, Config{DataDir: dir}, func(s *Store) { air{}.play(s, 0, 1200) })
		sealed := filesOf(t, dir, 0)[0]
		f, _ := parseName(liveSeries, filepath.Base(sealed))
		f.sealed = bounds{}
		if err := os.Rename(sealed, In(dir, false).path(f)); err != nil {
			t.Fatal(err)
		}
		if torn {
			rewrite(t, filesOf(t, dir, 1)[0], func(b []byte) []byte { return b[:len(b)-5] })
		}
		expectObserved(t, NewReader(dir, false), 1200)
		run(t, Config{DataDir: dir}, func(s *Store) { air{}.play(s, 1200, 2400) })
		expectObserved(t, NewReader(dir, false), 2400)
	}
}

func TestDamageCostsOnlyItself(t *testing.T) {
	dir := t.TempDir()
	run(t, Config{DataDir: dir}, func(s *Store) { air{toneDB: -60}.play(s, 0, 250) })
	path, r := filesOf(t, dir, 0)[0], NewReader(dir, false)
	whole, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	third, step := len(whole)/5*2, 1
	if testing.Short() {
		step = 17
	}
	for name, damage := range map[string]func(b []byte, i int) []byte{
		"a bit flipped": func(b []byte, i int) []byte { b[i] ^= 0x10; return b },
		"a byte lost":   func(b []byte, i int) []byte { return slices.Delete(b, i, i+1) },
	} {
		for i := third; i < third+len(whole)/5; i += step {
			rewrite(t, path, func([]byte) []byte { return damage(slices.Clone(whole), i) })
			damaged := 0
			for reduce := range Peak + 1 {
				v := view(t, r, Query{Since: noon, Until: at(250), Reduce: reduce}, 250)
				for second := 0.0; second < 250; second++ {
					if db := v.db(second, toneHz); math.Abs(db+60+spreadDB) > StepDB || math.IsNaN(db) && (second < 100 || second >= 150) {
						t.Fatalf("%s at %d: %g dB at %g s", name, i-third, db, second)
					}
				}
				damaged += v.Damaged
			}
			if damaged == 0 {
				t.Fatalf("%s at %d went unnoticed", name, i-third)
			}
		}
	}
	// The next run writes on after a torn record.
	rewrite(t, path, func([]byte) []byte { return whole[:len(whole)-3] })
	run(t, Config{DataDir: dir}, func(s *Store) { air{}.play(s, 250, 2000) })
	expectObserved(t, r, 1950)
}

// noisy makes slices that do not compress to nothing.
func noisy(seed uint64) air {
	random := rand.New(rand.NewPCG(seed, 1))
	return air{change: func(s *Slice) {
		for k := range s.Power {
			s.Power[k] = 1e-10 * float32(random.ExpFloat64())
		}
	}}
}

func TestTheFineTierGivesWayAndNoDateDecides(t *testing.T) {
	const limit, hourS, yearS = 600e3, 3600, 365 * 86400
	cfg := Config{DataDir: t.TempDir(), MaxBytes: limit}
	run(t, cfg, func(s *Store) {
		// The clock is far ahead, then right, and then far behind.
		noisy(1).play(s, 10*yearS, 10*yearS+hourS)
		noisy(2).play(s, 0, 2*hourS)
		noisy(3).play(s, -60*yearS, -60*yearS+hourS/2)
	})
	r := NewReader(cfg.DataDir, false)
	if u, _ := r.dir.usage(); u.bytes() > limit || u.bytes() < limit/2 {
		t.Errorf("%d bytes are kept, of %g", u.bytes(), limit)
	}
	for fromS, stepS := range map[float64]float64{10 * yearS: 10, 0: 10, 2*hourS - 60: 1, -60 * yearS: 1} {
		if v := view(t, r, between(fromS, fromS+60), 100); v.StepS != stepS || slices.Contains(v.Levels, 0) {
			t.Errorf("the minute from %v has steps of %g s, want %g and no blank", at(fromS), v.StepS, stepS)
		}
	}
	if got := observedS(t, r, coarsest, centerHz); got != 3.5*hourS {
		t.Errorf("%g s are left", got)
	}

	// A limit that is smaller than one full file still keeps the coarse past.
	cfg.MaxBytes = 60e3
	run(t, cfg, func(s *Store) { noisy(4).play(s, 2*hourS, 2.5*hourS) })
	if u, _ := r.dir.usage(); u.bytes() > cfg.MaxBytes || r.dir.MaxBytes() != cfg.MaxBytes || observedS(t, r, coarsest, centerHz) != 4*hourS {
		t.Errorf("%d bytes hold %g s", u.bytes(), observedS(t, r, coarsest, centerHz))
	}
	if freed := r.dir.GiveUp(1); freed < 1 || observedS(t, r, coarsest, centerHz) == 0 {
		t.Errorf("it gave up %d bytes for one", freed)
	}
	if r.dir.GiveUp(1e9); view(t, r, Query{}, 10).Stored != (Extent{}) {
		t.Error("it did not give up all")
	}
}

func TestTimeThatIsHeardTwiceIsAveraged(t *testing.T) {
	dir := t.TempDir()
	run(t, Config{DataDir: dir}, func(s *Store) {
		air{floorDB: -100}.play(s, 0, 30)
		air{floorDB: -80}.play(s, 20, 40)
	})
	v := view(t, NewReader(dir, false), Query{}, 100)
	for second, wantDB := range map[float64]float64{19: -100, 20: -83, 29: -83, 30: -80} {
		v.expect(t, second, centerHz, wantDB)
	}
}

func TestARecordingHasOneResult(t *testing.T) {
	cfg := Config{DataDir: t.TempDir(), Fingerprint: "f00d", Import: true}
	disk := NewReader(cfg.DataDir, false)
	expect := func(r *Reader, wantDB float64) {
		t.Helper()
		view(t, r, between(0, 10), 10).expect(t, 5, centerHz, wantDB)
	}
	play := func(floorDB, beforeDB float64, whole bool) {
		t.Helper()
		run(t, cfg, func(s *Store) {
			air{floorDB: floorDB}.play(s, 0, 400)
			expect(s.Reader, floorDB)
			if expect(disk, beforeDB); whole {
				s.Complete()
			}
		})
	}
	play(-110, blank, false)
	play(-100, blank, true)
	play(-90, -100, true)
	cfg.Import = false
	play(-80, -90, false)
	play(-70, -90, true)
	expect(disk, -70)
	expectObserved(t, disk, 400)
	if left, _ := filepath.Glob(filepath.Join(string(disk.dir), "*")); len(left) != 1 {
		t.Errorf("left: %q", left)
	}
	if stored, err := NewReader(cfg.DataDir, true).Stored(); err != nil || stored != (Extent{}) {
		t.Errorf("the simulated spectrogram has %v, %v", stored, err)
	}
}

func TestAnOldRecordingOutlastsWhatWasWrittenBeforeIt(t *testing.T) {
	const longAgoS = -3e8
	cfg := Config{DataDir: t.TempDir(), MaxBytes: 600e3}
	run(t, cfg, func(daemon *Store) {
		noisy(1).play(daemon, 0, 7200)
		run(t, Config{DataDir: cfg.DataDir, MaxBytes: daemon.dir.MaxBytes(), Fingerprint: "01d", Import: true}, func(s *Store) {
			noisy(2).play(s, longAgoS, longAgoS+600)
			s.Complete()
		})
		noisy(3).play(daemon, 7200, 8400)
		old, first := view(t, daemon.Reader, between(longAgoS, longAgoS+60), 60), view(t, daemon.Reader, between(0, 60), 60)
		if !old.Observed || old.StepS != 1 || first.StepS == 1 {
			t.Errorf("the recording has steps of %g s, and the daemon's first minute of %g s", old.StepS, first.StepS)
		}
	})
}

func TestAFullDiskDropsTheOldestAndRecovers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var full atomic.Bool
		var told []error
		refusal := errors.New("no room")
		full.Store(true)
		cfg := Config{DataDir: t.TempDir(), Live: true, Health: func(err error) { told = append(told, err) }, Claim: func(int64) error {
			if full.Load() {
				return refusal
			}
			return nil
		}}
		s := Open(cfg)
		air{}.play(s, 0, 501)
		synctest.Wait()
		expectObserved(t, s.Reader, 301)
		full.Store(false)
		time.Sleep(2 * checkEvery)
		expectObserved(t, NewReader(cfg.DataDir, false), 300)
		closeStore(t, s)
		if n := s.Counts(); n.DroppedS != 200 || n.FailedWrites == 0 || n.SizeBytes == 0 || !slices.Equal(told, []error{refusal, nil}) {
			t.Errorf("%+v, and told %v", n, told)
		}
	})
}

func TestReadersSeeNoHoleWhileFilesAreFoldedAndEvicted(t *testing.T) {
	dir := t.TempDir()
	s := Open(Config{DataDir: dir, MaxBytes: 200e3})
	noisy(1).play(s, 0, 400)
	var reading sync.WaitGroup
	var done atomic.Bool
	for _, r := range []*Reader{s.Reader, NewReader(dir, false)} {
		reading.Go(func() {
			for !done.Load() {
				v, err := r.View(t.Context(), Query{Since: noon}, 4000, 1)
				if err != nil || !v.Observed || slices.Contains(v.Levels, 0) {
					t.Errorf("%v: %v", err, v)
					return
				}
				time.Sleep(time.Millisecond)
			}
		})
	}
	noisy(2).play(s, 400, 5000)
	closeStore(t, s)
	done.Store(true)
	reading.Wait()
}
