package hub

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/internal/store/history"
)

var (
	schedules     = flag.Uint64("schedules", 12, "how many schedules TestFaultsChangeNothing runs")
	firstSchedule = flag.Uint64("first-schedule", 1, "the seed of the first")
)

// A clock that is placed by a message, and not by its wall clock, is out by as long as the hub takes to read one.
const toleranceS = stepS + 0.05

func TestFaultsChangeNothing(t *testing.T) {
	// A full disk is imitated for the whole process, so this needs one of its own.
	if os.Getenv("SENSED_TEST_FAULTS") == "" {
		if testing.Short() {
			*schedules = 2
		}
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$", fmt.Sprint("-schedules=", *schedules), fmt.Sprint("-first-schedule=", *firstSchedule))
		child.Env = append(os.Environ(), "SENSED_TEST_FAULTS=1")
		out, err := child.CombinedOutput()
		if t.Logf("%s", out); err != nil {
			t.Error(err)
		}
		return
	}
	var calls, faults, lost, missed int
	for seed := *firstSchedule; seed < *firstSchedule+*schedules; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s := newSchedule(seed)
			got := s.run(t, nil)
			want := s.run(t, got.made)
			compareRecords(t, got, want)
			lost += checkLosses(t, s, got, want)
			if calls, faults, missed = calls+len(want.calls), faults+len(s.faults), missed+int(got.missed); t.Failed() {
				t.Logf("%d stations, outside %v, spool %d, faults %v: %s against %s", s.stations, s.outside, s.spoolBytes, s.faults, got.health, want.health)
			}
		})
	}
	fmt.Printf("%d schedules, %d faults, %d calls; %d reports were destroyed, and the hubs counted %d\n", *schedules, faults, calls, lost, missed)
}

func compareRecords(t *testing.T, got, want outcome) {
	same := func(a, b event.Transmission) bool {
		withinS := toleranceS
		if a.CN0DBHz == hintsOnly {
			withinS = 1 // Its times are those of its windows.
		}
		return a.FrequencyHz == b.FrequencyHz && math.Abs(a.Start.Sub(b.Start).Seconds()) < withinS && math.Abs(a.DurationS-b.DurationS) < withinS &&
			slices.Equal(a.Hearers, b.Hearers) && a.CN0DBHz == b.CN0DBHz && a.Kind == b.Kind && a.Cut == b.Cut && a.Partial == b.Partial && a.Evidence == b.Evidence
	}
	lacking, extra := []event.Transmission{}, slices.Clone(got.calls)
	for _, c := range want.calls {
		if i := slices.IndexFunc(extra, func(other event.Transmission) bool { return same(c, other) }); i < 0 {
			lacking = append(lacking, c)
		} else {
			extra = slices.Delete(extra, i, i+1)
		}
	}
	for what, calls := range map[string][]event.Transmission{"lacks": lacking, "has": extra} {
		for _, c := range calls[max(0, len(calls)-2):] {
			t.Errorf("%s %d, such as %s at %.3f s for %.3f s, %s, %v, cut %v, partial %v", what, len(calls), c.Name, unixS(c.Start)-dateS, c.DurationS, c.Kind, c.Hearers, c.Cut, c.Partial)
		}
	}
	if len(want.calls) < 5 {
		t.Errorf("only %d calls were compared", len(want.calls))
	}
	keys := maps.Clone(want.minutes)
	maps.Copy(keys, got.minutes)
	for key := range keys {
		g, w := got.minutes[key], want.minutes[key]
		// A hundredth of a minute, or more where calls have only the times of their windows.
		withinMS := int64(600)
		if key.channel == history.KeyOf(124_966_667) {
			withinMS = 1500
		}
		if max(g[0]-w[0], w[0]-g[0], g[1]-w[1], w[1]-g[1]) > withinMS || g[2] != w[2] {
			t.Errorf("%.0f Hz from %.0f s: observed ms, busy ms and calls are %v, want %v", key.channel.FrequencyHz(), float64(key.startMS)/1e3-dateS, g, w)
			break
		}
	}
}

// checkLosses demands that only a damaged or a full spool loses reports, and that the hub counts them.
func checkLosses(t *testing.T, s schedule, got, want outcome) (lost int) {
	diskFilled := slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind == disksFull })
	// A spool whose last segment has been emptied cannot tell how many reports were in it.
	exact := !slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind == spoolEmptied })
	for key := range want.made {
		atS := float64(key.step) * stepS
		cause := slices.IndexFunc(s.faults, func(f fault) bool {
			return key.station == fmt.Sprint("station-", f.station) && atS <= f.atS && f.downsStation() && (f.kind >= spoolEmptied || diskFilled)
		})
		if got.made[key] || atS > runS-1 {
			continue
		}
		if lost++; cause < 0 && (got.dropped == 0 || s.spoolBytes > 1e6) {
			t.Errorf("%s's report of %v s never came", key.station, atS)
			break
		}
	}
	if missed := int(got.missed); exact && missed != lost || missed > lost || lost > 0 && got.missed+got.dropped == 0 {
		t.Errorf("%d reports were lost, the hub counts %d and the stations %d", lost, missed, got.dropped)
	}
	for reason, n := range got.refused {
		if n += want.refused[reason]; n > 0 && reason != errReplayed.Error() {
			t.Errorf("%d messages were refused as %s", n, reason)
		}
	}
	return lost
}
