package reserve

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// disk has 100 MB, and so a reserve of 10. Its figures are in MB, which is also the size of each file.
type disk struct {
	*Keeper
	other int64
	held  [ranks]int64
}

func newDisk(other int64, held [ranks]int64) *disk {
	d := &disk{NewKeeper("/data"), other, held}
	d.space = func() (int64, int64, error) {
		return 1e6 * max(0, 100-d.other-d.held[0]-d.held[1]-d.held[2]-d.held[3]), 100e6, nil
	}
	for rank := range ranks {
		d.Add(rank, func(bytes int64) int64 {
			freed := min(d.held[rank], (bytes+1e6-1)/1e6)
			d.held[rank] -= freed
			return 1e6 * freed
		})
	}
	return d
}

func TestWhatAFullDiskCosts(t *testing.T) {
	for _, c := range []struct {
		other          int64
		historyFailing bool
		want           [ranks]int64
	}{
		{60, false, [ranks]int64{10, 6, 4, 10}},
		{63, false, [ranks]int64{7, 6, 4, 10}},
		{69, true, [ranks]int64{1, 6, 4, 10}},
		{70, false, [ranks]int64{0, 6, 4, 10}},
	} {
		d := newDisk(c.other, [ranks]int64{10, 6, 4, 10})
		d.SetHistoryFailing(c.historyFailing)
		if err := d.restore(); d.held != c.want || (err != nil) != (c.other > 60) {
			t.Errorf("%+v: %v are left, and %v", c, d.held, err)
		}
	}
	d := newDisk(0, [ranks]int64{10, 6, 4, 10})
	fill := func(other int64, historyFailing bool, want [ranks]int64) {
		t.Helper()
		d.SetHistoryFailing(historyFailing)
		if d.other = other; d.restore() == nil || d.held != want {
			t.Errorf("beside %d MB, %v are left, want %v", other, d.held, want)
		}
	}
	fill(70, false, [ranks]int64{0, 6, 4, 10})
	fill(75, false, [ranks]int64{0, 1, 4, 10})
	// With 5 MB free, it is not room that the history lacks.
	fill(85, true, [ranks]int64{0, 0, 0, 10})
	fill(90, false, [ranks]int64{0, 0, 0, 10})
	fill(90, true, [ranks]int64{0, 0, 0, 6})
}

func TestAClaimCostsNothingAboveItsRank(t *testing.T) {
	d := newDisk(60, [ranks]int64{5, 6, 4, 10})
	for _, c := range []struct {
		rank    Rank
		mb      int64
		granted bool
		want    [ranks]int64
	}{
		{Spectrogram, 5, true, [ranks]int64{5, 6, 4, 10}},
		{Spectrogram, 7, true, [ranks]int64{3, 6, 4, 10}},
		{Spectrogram, 11, false, [ranks]int64{0, 6, 4, 10}},
		{RoutineClips, 12, true, [ranks]int64{0, 4, 4, 10}},
		{RoutineClips, 17, false, [ranks]int64{0, 0, 4, 10}},
		{AlertClips, 21, false, [ranks]int64{0, 0, 0, 10}},
	} {
		if err := d.Claim(c.rank, c.mb*1e6); (err == nil) != c.granted || d.held != c.want {
			t.Errorf("%+v: %v are left, and %v", c, d.held, err)
		}
	}
}

func TestAShortageIsToldOnceUntilThereIsAmpleRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(50, [ranks]int64{20})
		var log strings.Builder
		var told []bool
		ctx, stop := context.WithCancel(t.Context())
		go d.Watch(ctx, slog.New(slog.NewTextHandler(&log, nil)), func(err error) { told = append(told, err != nil) })
		for _, other := range []int64{50, 72, 73, 72, 74, 50} {
			d.mu.Lock()
			d.other = other
			d.mu.Unlock()
			time.Sleep(5 * checkEvery)
		}
		stop()
		synctest.Wait()
		if len(told) != 2 || !told[0] || told[1] || strings.Count(log.String(), "bytes=2000000") != 2 {
			t.Errorf("told %v, and logged:\n%s", told, &log)
		}
	})
}
