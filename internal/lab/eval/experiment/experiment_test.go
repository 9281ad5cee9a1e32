package experiment

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"sync"
	"testing"

	"sensed/detect"
	"sensed/detect/event"
	"sensed/internal/cli/rows"
	"sensed/internal/lab/eval"
)

func quick(effort float64, detectors ...string) Config {
	c := Config{Seed: 7, Effort: effort}
	for _, name := range detectors {
		c.Detectors = append(c.Detectors, Detector{name, detect.Options{Detector: name}})
	}
	return c
}

// run also checks that progress adds up to the whole.
func run(t *testing.T, experiment func(context.Context, Config) (Result, error), c Config) Result {
	t.Helper()
	var mu sync.Mutex
	done := 0.0
	c.Progress = func(share float64) {
		mu.Lock()
		defer mu.Unlock()
		done += share
	}
	result, err := experiment(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	if math.Abs(done-1) > 1e-3 {
		t.Errorf("progress ends at %v", done)
	}
	return result
}

// number returns a numeric cell.
func (t *Table) number(row []any, column string) float64 {
	i := slices.IndexFunc(t.Columns, func(c rows.Column) bool { return c.Name == column })
	return reflect.ValueOf(row[i]).Convert(reflect.TypeFor[float64]()).Float()
}

func TestDetectionRisesWithStrengthAndIsPaired(t *testing.T) {
	t.Parallel()
	c := quick(0.07, "asa-nn", "asa-nn")
	curves := run(t, detection, c).Tables[1]
	for part := range slices.Chunk(curves.Rows, len(curves.Rows)/len(receivers)) {
		first, second := part[:len(part)/2], part[len(part)/2:]
		if !reflect.DeepEqual(first, second) {
			t.Errorf("one detector scores %v, and then %v", first, second)
		}
		if weakest, strongest := first[0], first[len(first)-1]; !(curves.number(weakest, "share") < 0.5 && curves.number(strongest, "share") > 0.6) {
			t.Errorf("the curve runs from %v to %v", weakest, strongest)
		}
	}
}

func TestFalseAlarmsCoverTheHoursAsked(t *testing.T) {
	t.Parallel()
	c := quick(1, "asa-nn")
	c.Hours = 0.001
	table := run(t, falseAlarms, c).Tables[0]
	for _, row := range table.Rows {
		if math.Abs(table.number(row, "hours")-c.Hours) > 1e-9 || table.number(row, "high_per_hour") < 3/c.Hours {
			t.Errorf("got %v", row)
		}
	}
}

func TestROCTradesFalseAlarmsForCalls(t *testing.T) {
	if testing.Short() {
		t.Skip("needs enough noise to count false alarms")
	}
	t.Parallel()
	c := quick(0.15, "asa-nn")
	c.Hours = 0.0031
	result := run(t, roc, c)
	curves, equal := result.Tables[0], result.Tables[1]
	strict, loose := curves.Rows[0], curves.Rows[len(curves.Rows)/2-1]
	for _, column := range []string{"false_alarms", "share"} {
		if !(curves.number(strict, column) < curves.number(loose, column)) {
			t.Errorf("%s does not rise from %v to %v", column, strict, loose)
		}
	}
	for _, row := range equal.Rows {
		if equal.number(row, "measured_per_hour") != 1000 {
			t.Errorf("%v claims a rate too low to measure so quickly", row)
		}
	}
	if len(equal.Rows) != len(receivers) {
		t.Errorf("the comparison is %v", equal.Rows)
	}
}

func TestAtMeasured(t *testing.T) {
	sweep := []operatingPoint{{1, 2, 0.2, 26}, {100, 200, 0.6, 22}}
	got := atMeasured(sweep, 20)
	if math.Abs(got.configuredPerHour-10)+math.Abs(got.share-0.4)+math.Abs(got.sensitivityDBHz-24) > 1e-9 {
		t.Errorf("half way gives %+v", got)
	}
	if low, high := atMeasured(sweep, 1), atMeasured(sweep, 1000); !math.IsNaN(low.share) || high != sweep[1] {
		t.Errorf("beyond the sweep lie %+v and %+v", low, high)
	}
}

func TestThroughputNeedsTimeToSense(t *testing.T) {
	t.Parallel()
	result := run(t, throughput, quick(0.1, "asa-nn"))
	best, curves := result.Tables[0], result.Tables[1]
	if hasty := curves.Rows[0]; curves.number(hasty, "throughput_bit_s_hz") != 0 {
		t.Errorf("a glance gives %v", hasty)
	}
	if row := best.Rows[0]; !(best.number(row, "throughput_bit_s_hz") > 0) || best.number(row, "pd") < 0.9 {
		t.Errorf("the best is %v", row)
	}
}

func TestSensingCountsWindows(t *testing.T) {
	at := func(frequencyHz, declaredS float64) report {
		return report{Event: eval.Event{FrequencyHz: frequencyHz}, declaredS: declaredS}
	}
	var s sensing
	s.count(trial{durationS: 10.5}, sceneOutcome{channels: 3, phantoms: []report{at(1, 0.1), at(1, 0.9), at(2, 0.9), at(1, 4), at(1, 10.2)}}, 1)
	s.count(trial{levelsDBHz: []float64{30}}, sceneOutcome{delaysS: []float64{0.5, 1.5, math.Inf(1)}, phantoms: []report{at(1, 1)}}, 1)
	if want := (sensing{pd: eval.Share{Hits: 1, Trials: 3}, pf: eval.Share{Hits: 3, Trials: 30}}); s != want {
		t.Errorf("got %+v, want %+v", s, want)
	}
}

func TestCancellingStopsEveryExperiment(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range All() {
		if _, err := e.Run(ctx, quick(100, "cfar")); !errors.Is(err, context.Canceled) {
			t.Errorf("%s returns %v", e.Name, err)
		}
	}
}

func TestScenesHoldTheLevelsTheyClaim(t *testing.T) {
	for _, seed := range []uint64{0, 1, math.MaxUint64} {
		for _, trial := range (Config{Seed: seed, Effort: 1}).callTrials("test", []float64{20, 30}, 20, faulty) {
			s := trial.build()
			if s.Seed >= seedLimit || len(s.calls) < 100 {
				t.Fatalf("seed %d has %d calls", s.Seed, len(s.calls))
			}
			for i, call := range s.calls {
				heardDBHz := s.Signals[i].CN0DBHz
				for _, step := range s.Receiver.NoiseSteps {
					if step.AtS < call.StartS {
						heardDBHz -= step.DB
					} else if step.AtS < call.EndS() {
						t.Fatalf("the noise steps during %+v", call)
					}
				}
				if hump := s.Receiver.Humps[0]; math.Abs(heardDBHz-call.CN0DBHz) > 1e-9 || math.Abs(call.FrequencyHz-hump.CenterHz) < hump.WidthHz/2 {
					t.Fatalf("%+v is heard at %v dB-Hz, beside %+v", call, heardDBHz, hump)
				}
			}
		}
	}
}

// BenchmarkFalseAlarms counts each network's false transmissions at the default
// setting in five simulated hours at 2.4 MS/s, and gives their 95% interval.
func BenchmarkFalseAlarms(b *testing.B) {
	const hours = 5
	networks := []detect.Options{{Detector: "asa-nn"}, {Detector: "ann-fa"}}
	for _, r := range receivers {
		b.Run(r.String(), func(b *testing.B) {
			c := Config{Seed: 1}
			tallies, err := c.count(b.Context(), c.watchedTrials("benchmark", event.ReferenceSpanHz, hours, r), networks)
			if err != nil {
				b.Fatal(err)
			}
			for i, sum := range tallies[r] {
				name, rate := networks[i].Detector, sum.perHour()
				b.ReportMetric(sum.hours, "hours")
				b.ReportMetric(float64(sum.falseAlarms), name+"-alarms")
				b.ReportMetric(rate.Low, name+"-low/h")
				b.ReportMetric(rate.High, name+"-high/h")
			}
		})
	}
}
