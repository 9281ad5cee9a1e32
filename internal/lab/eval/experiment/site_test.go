package experiment

import (
	"cmp"
	"math"
	"os"
	"reflect"
	"slices"
	"testing"

	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
	"sensed/radio/band"
	"sensed/radio/sim"
)

func TestEveryClassOfMistakeIsTold(t *testing.T) {
	calls := eval.Truth([]sim.Signal{
		{FrequencyHz: 1e3, StartS: 1, DurationS: 2, CN0DBHz: 50},
		{FrequencyHz: 2e3, StartS: 1, DurationS: 2, CN0DBHz: 50},
		{FrequencyHz: 3e3, StartS: 1, DurationS: 2, CN0DBHz: 40},
		{FrequencyHz: 4e3, StartS: 1, DurationS: 2, CN0DBHz: 50},
		{FrequencyHz: 5e3, StartS: 1, DurationS: 4, CN0DBHz: 50}, {FrequencyHz: 5e3, StartS: 2, DurationS: 1, CN0DBHz: 50},
		{FrequencyHz: 6e3, StartS: 1, DurationS: 2, CN0DBHz: 50}, {FrequencyHz: 6e3, StartS: 3.1, DurationS: 1, CN0DBHz: 50},
	}, 10)
	l := &recorder{}
	hear := func(frequencyHz, startS, durationS float64, rest event.Transmission) {
		rest.Channel, rest.StartS, rest.DurationS = band.Channel{FrequencyHz: frequencyHz}, startS, durationS
		rest.Kind = cmp.Or(rest.Kind, event.KindVoice)
		l.Observe(event.Call{Transmission: rest, Ended: true})
	}
	hear(1e3, 1, 2, event.Transmission{})
	hear(2e3, 1, 2, event.Transmission{Withdrawn: true})
	hear(3e3, 1, 0.5, event.Transmission{Kind: event.KindUnknown})
	hear(3e3, 2, 1, event.Transmission{Kind: event.KindUnknown})
	hear(4e3, 1, 2, event.Transmission{Kind: event.KindELT, Blocked: true})
	hear(5e3, 1, 4, event.Transmission{Blocked: true})
	hear(6e3, 1, 3.1, event.Transmission{})
	hear(7e3, 1, 2, event.Transmission{Kind: event.KindELT})
	var s siteScore
	s.scoreCalls(calls, l)
	got := map[mistakeClass][]float64{}
	for _, m := range s.mistakes {
		got[m.class] = append(got[m.class], m.FrequencyHz)
	}
	want := map[mistakeClass][]float64{
		missedCall: {2e3, 6e3}, withdrawnStart: {2e3}, splitCall: {3e3}, wrongKind: {4e3}, wronglyBlocked: {4e3},
		falseBeacon: {4e3, 7e3}, phantomCall: {7e3},
	}
	if !reflect.DeepEqual(got, want) || s.once != (eval.Share{Hits: 5, Trials: 8}) || s.kinds != (eval.Share{Hits: 3, Trials: 4}) {
		t.Errorf("got %v with %v found once and %v kinds right, want %v", got, s.once, s.kinds, want)
	}
}

func TestTruthCountsOnlyObservedTime(t *testing.T) {
	var c channelTime
	// The channel is jammed from 2 to 4 s, and a provisional call holds back its time from 5 s until 8 s.
	for i, observedS := range []float64{1, 1, 0, 0, 1, 0, 0, 3, 1, 1} {
		c.add(event.Tally{ObservedS: observedS}, float64(i+1))
	}
	calls := []eval.Event{{StartS: 1.5, DurationS: 2}, {StartS: 5, DurationS: 3}, {StartS: 6, DurationS: 1}, {StartS: 7, DurationS: 1.25}}
	if got := c.trueBusyS(calls); got != 0.5+3.25 || c.observedS != 8 || !slices.Equal(c.unobserved, []timeSpan{{2, 4}}) {
		t.Errorf("%v s are busy, of %+v", got, c)
	}
}

func TestOccupancyErrorsNeitherCancelNorHide(t *testing.T) {
	var first, second siteScore
	first.scoreOccupancy([]channelBusyTime{{120.1e6, 60, 9, 6}, {120.2e6, 60, 0, 0}, {120.3e6, 2, 1, 0}}, 120e6, 60)
	second.scoreOccupancy([]channelBusyTime{{130.1e6, 40, 5, 6}, {130.2e6, 50, 10.25, 10}}, 130e6, 60)
	first.add(&second)
	if !slices.Equal(first.occupancyErrors, []float64{0.05, 0.025, 0.005}) || first.count(wrongOccupancy) != 2 || first.worstPooledError(120) != 0.04 {
		t.Errorf("got %+v", first)
	}
}

func TestAPlainSiteHasNoMistakes(t *testing.T) {
	t.Parallel()
	scene := sim.Scene{Seed: 1, CenterHz: 127e6, RateHz: 300e3, DurationS: 12, Signals: []sim.Signal{
		{FrequencyHz: 127.05e6, StartS: 2, DurationS: 3, CN0DBHz: 60},
		{FrequencyHz: 126.925e6, StartS: 4, DurationS: 2, CN0DBHz: 55},
	}}
	c := quick(1, "asa-nn", "cfar")
	outcomes, err := c.hearSite(t.Context(), 1, scene, func(int) {})
	if err != nil {
		t.Fatal(err)
	}
	for i, outcome := range outcomes {
		if s := outcome.score; len(s.mistakes) > 0 || s.once.Hits != 2 || len(s.occupancyErrors) != 2 || math.Abs(s.observedCallS-5) > 0.1 {
			t.Errorf("%s got %+v", c.Detectors[i].Name, s)
		}
	}
}

func TestSitesArePairedAndListEveryMistake(t *testing.T) {
	t.Parallel()
	c := quick(1, "energy", "energy")
	c.Hours = 0.003
	tables := run(t, sites, c).Tables
	verdicts, mistakes := tables[0], tables[2]
	row := verdicts.Rows[0]
	if !reflect.DeepEqual(row, verdicts.Rows[1]) || math.Abs(verdicts.number(row, "hours")-c.Hours) > 1e-9 || verdicts.number(row, "calls") == 0 {
		t.Errorf("one detector scores %v, and then %v", row, verdicts.Rows[1])
	}
	listed := 0.0
	for _, m := range mistakes.Rows {
		if len(m) != len(mistakes.Columns) || mistakes.number(m, "site_seed") >= seedLimit {
			t.Fatalf("got %v", m)
		}
		if slices.Contains(m, any(string(missedCall))) || slices.Contains(m, any(string(phantomCall))) {
			listed++
		}
	}
	if wrong := verdicts.number(row, "wrong_verdicts"); wrong == 0 || listed != 2*wrong {
		t.Errorf("each of two detectors has %v wrong verdicts, and %v are listed", wrong, listed)
	}
}

// BenchmarkSites scores the networks and cfar, at default settings, on five simulated hours of sites.
// It prints the tables of `sensed eval site --hours 5`, which also saves the list of mistakes.
func BenchmarkSites(b *testing.B) {
	c := quick(1, "asa-nn", "ann-fa", "cfar")
	c.Seed, c.Hours = 1, 5
	result, err := sites(b.Context(), c)
	if err == nil {
		err = (&Printer{Out: os.Stdout, Rows: rows.Flags{Format: "table"}}).Print(result)
	}
	if err != nil {
		b.Fatal(err)
	}
	verdicts := result.Tables[0]
	for i, row := range verdicts.Rows {
		for _, column := range []string{"found_once", "phantoms_per_hour", "wrong_verdicts"} {
			b.ReportMetric(verdicts.number(row, column), c.Detectors[i].Name+"-"+column)
		}
	}
}
