package spectrogram

import (
	"math"
	"strings"
	"testing"
	"time"

	"sensed/dsp"
	"sensed/radio/band"
)

// spreadDB is by how much a bin of the finest tier thins out what lies in one bin of a slice.
var spreadDB = dsp.DB(fineWidth * widthUnitHz / (rateHz / sliceBins))

func TestMeanAndPeakHoldTheirLevelsAtEveryZoom(t *testing.T) {
	dir := t.TempDir()
	run(t, Config{DataDir: dir}, func(s *Store) {
		air{}.play(s, 0, 600)
		air{toneDB: -50, sliceS: 0.02}.play(s, 600, 600.1)
		air{sliceS: 0.02}.play(s, 600.1, 601)
		air{}.play(s, 601, 3600)
		air{}.play(s, 4*3600, 6*3600)
	})
	r := NewReader(dir, false)
	for _, c := range []struct{ toS, stepS, observedS float64 }{{1000, 1, 1}, {10e3, 10, 10}, {60e3, 60, 60}, {600e3, 600, 600}, {3600e3, 3600, 3600}, {21600e3, 21600, 3 * 3600}} {
		q := between(0, c.toS)
		mean := view(t, r, q, 1000)
		q.Reduce = Peak
		peak := view(t, r, q, 1000)
		if mean.StepS != c.stepS || !mean.Since.Equal(noon) || mean.Damaged != 0 {
			t.Fatalf("%g s have steps of %g s from %v, and %d damaged parts", c.toS, mean.StepS, mean.Since, mean.Damaged)
		}
		mean.expect(t, 600, toneHz, dsp.DB(dsp.FromDB(noiseDB)+dsp.FromDB(-50-spreadDB)*0.1/c.observedS))
		peak.expect(t, 600, toneHz, -50-spreadDB)
		for _, v := range []*View{mean, peak} {
			v.expect(t, 600, toneHz+2e3, noiseDB)
			v.expect(t, 600, toneHz-2e3, noiseDB)
			if c.stepS <= 3600 {
				v.expect(t, 2*3600, centerHz, blank)
			}
		}
	}
	expectObserved(t, r, 3*3600)

	// Merging bins keeps the power in the mean, and the highest density in the peak.
	q := between(600, 601)
	q.Range = Around(toneHz)
	for reduce, wantDB := range map[Reduce]float64{Mean: -60 - spreadDB - dsp.DB(15), Peak: -50 - spreadDB} {
		q.Reduce = reduce
		v, err := r.View(t.Context(), q, 1, 1)
		if err != nil || math.Abs(v.StepHz-band.WideHz) > 1e-6 {
			t.Fatal(v, err)
		}
		v.expect(t, 600, toneHz, wantDB)
	}
}

func TestDefaultsShowTheLastHourThatIsStored(t *testing.T) {
	s := Open(Config{DataDir: t.TempDir()})
	defer closeStore(t, s)
	if v := view(t, s.Reader, Query{}, 100); v.Stored != (Extent{}) || v.Observed || v.Bins != 0 {
		t.Errorf("with nothing stored: %+v", v)
	}
	air{}.play(s, 0, 20)
	if v := view(t, s.Reader, Query{}, 100); !v.Since.Equal(noon) || v.Times != 20 || v.db(19.5, centerHz) != noiseDB {
		t.Errorf("with nothing written yet: %+v", v.Found)
	}
	air{}.play(s, 7000, 7200)
	v := view(t, s.Reader, Query{}, 4000)
	if !v.Since.Equal(at(3600)) || !v.Until.Equal(at(7200)) || !v.Stored.Since.Equal(noon) || !v.Stored.Until.Equal(at(7200)) {
		t.Errorf("%+v", v.Found)
	}
	if halfHz := 0.48 * rateHz; v.LowHz < centerHz-halfHz || v.HighHz > centerHz+halfHz || v.HighHz-v.LowHz < 2*(halfHz-v.StepHz) {
		t.Errorf("the passband gave %v", v.Range)
	}
	// The widest period and range that can be written must still give a grid that can be.
	q := Query{Since: time.Time{}.Add(1), Until: time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC), Range: band.Range{LowHz: 1, HighHz: 1e300}}
	if v := view(t, s.Reader, q, 3); !v.Observed || v.Until.Year() > 9999 || v.Since.Year() < 1 {
		t.Errorf("%+v", v.Found)
	}
}

func TestHopsRadiosAndTuningsShareOneGrid(t *testing.T) {
	dir := t.TempDir()
	hop := func(hz float64) func(*Slice) {
		return func(s *Slice) {
			s.CenterHz, s.Hops, s.Owned = hz, 50, band.Range{LowHz: hz - 37.5e3, HighHz: hz + 37.5e3}
		}
	}
	run(t, Config{DataDir: dir}, func(s *Store) {
		for turn := 0.0; turn < 1500; turn += 2 {
			air{sliceS: 0.2, change: hop(127e6)}.play(s, turn, turn+0.2)
			air{sliceS: 0.2, floorDB: -90, change: hop(127.075e6)}.play(s, turn+1, turn+1.2)
			air{floorDB: -80, change: func(s *Slice) { s.Radio, s.CenterHz = "second", 127.3e6 }}.play(s, turn, turn+2)
		}
	})
	run(t, Config{DataDir: dir}, func(s *Store) { air{floorDB: -70}.play(s, 1500, 1600) })
	r, q := NewReader(dir, false), between(0, 100)
	q.HighHz = 127.2e6
	v := view(t, r, q, 100)
	if math.Abs(v.StepHz-middleWidth*widthUnitHz) > 1e-6 {
		t.Errorf("the hops have bins of %g Hz", v.StepHz)
	}
	for _, c := range [][3]float64{{0, 127.037e6, noiseDB}, {0, 127.038e6, blank}, {1, 127.037e6, blank}, {1, 127.038e6, -90}, {1, 127.115e6, blank}} {
		v.expect(t, c[0], c[1], c[2])
	}
	v = view(t, r, between(0, 2000), 200)
	for _, c := range [][3]float64{{0, 127.037e6, noiseDB}, {0, 127.038e6, -90}, {0, 127.2e6, blank}, {0, 127.3e6, -80}, {1550, 127e6, -70}, {1550, 127.3e6, blank}} {
		v.expect(t, c[0], c[1], c[2])
	}
	if got := observedS(t, r, coarsest, 127.075e6); got != 150 {
		t.Errorf("a hop was observed for %g s, want 150", got)
	}

	var csv strings.Builder
	q.Interval = 2 * time.Second
	if _, err := r.WriteCSV(t.Context(), &csv, q); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(csv.String(), "\n")
	for i, want := range []string{
		"2026-03-03, 12:00:00, 126963889, 127038889, 2777.78, 556" + strings.Repeat(", -100.00", 27),
		"2026-03-03, 12:00:00, 127038889, 127113889, 2777.78, 556" + strings.Repeat(", -90.00", 27),
	} {
		if len(lines) != 101 || lines[i] != want {
			t.Fatalf("of %d lines:\n%s\nwant\n%s", len(lines), lines[i], want)
		}
	}
}

func TestAWideRadioIsCoarser(t *testing.T) {
	for _, c := range []struct{ rateHz, binHz, stepS float64 }{{2.4e6, 1667, 1}, {3.2e6, 1667, 1}, {6e6, 2778, 1}, {10e6, 8333, 1}, {25e6, 8333, 2}, {64e6, 8333, 5}} {
		l := layoutFor(&Slice{CenterHz: centerHz, PassbandHz: 0.96 * c.rateHz}, 1000)
		if h := (header{Layout: l, UntilMS: 1}); math.Round(l.binHz()) != c.binHz || float64(l.StepMS) != 1e3*c.stepS || !h.plausible() {
			t.Errorf("%g S/s: %+v", c.rateHz, l)
		}
	}
}

func TestOneOffsetGivesEveryCellsDBm(t *testing.T) {
	s := Open(Config{DataDir: t.TempDir()})
	defer closeStore(t, s)
	calibrated := func(offsetDB float64) func(*Slice) {
		return func(s *Slice) { s.Calibrated, s.DBmOffsetDB = true, offsetDB }
	}
	air{}.play(s, 0, 10)
	// The same air is heard at two reference gains.
	air{floorDB: -100, change: calibrated(-50)}.play(s, 10, 20)
	air{floorDB: -90, change: calibrated(-60)}.play(s, 20, 30)
	v := view(t, s.Reader, between(10, 30), 100)
	if v.DBmOffsetDB == nil || v.db(15, centerHz)+*v.DBmOffsetDB != -150 || v.db(25, centerHz)+*v.DBmOffsetDB != -150 {
		t.Errorf("%v, with %g and %g dBFS/Hz", v.DBmOffsetDB, v.db(15, centerHz), v.db(25, centerHz))
	}
	if v = view(t, s.Reader, between(0, 30), 100); v.DBmOffsetDB != nil || v.db(15, centerHz) != -100 {
		t.Errorf("partly uncalibrated: %v, with %g dBFS/Hz", v.DBmOffsetDB, v.db(15, centerHz))
	}
}
