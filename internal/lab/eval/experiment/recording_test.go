package experiment

import (
	"math"
	"reflect"
	"testing"

	"sensed/detect/event"
	"sensed/internal/lab/eval"
	"sensed/internal/lab/truth"
)

func box(role truth.Role, startS, durationS, middleHz, widthHz float64) mark {
	return mark{Mark: truth.Mark{Role: role, StartS: startS, DurationS: durationS, LowHz: middleHz - widthHz/2, HighHz: middleHz + widthHz/2}}
}

func TestReportsGoToCallsBeforeOtherMarks(t *testing.T) {
	marks := []mark{
		box(truth.Interference, 0, 60, 127.1e6, 100), box(truth.Call, 1, 2, 127.1e6, 8e3), box(truth.Call, 1, 1, 126.8e6, 200),
		box(truth.Call, 5, 1, 0, 0), box(truth.Call, 7, 1, 127.1e6, 8e3), box(truth.Doubtful, 10, 1, 127.1e6, 8e3),
	}
	reports := []eval.Event{
		{FrequencyHz: 127.1e6, StartS: 1.25, DurationS: 0.25, Kind: "unknown"}, {FrequencyHz: 127.1e6, StartS: 2, DurationS: 1.5, Kind: "voice"},
		{FrequencyHz: 126.801e6, StartS: 1, DurationS: 1, Kind: "voice"}, {FrequencyHz: 127.3e6, StartS: 5, DurationS: 1, Kind: "acars"},
		{FrequencyHz: 127.1083e6, StartS: 7, DurationS: 1, Kind: "voice"}, {FrequencyHz: 127.1e6, StartS: 10, DurationS: 1, Kind: "voice"},
		{FrequencyHz: 127.1e6, StartS: 20, DurationS: 1, Kind: "carrier"},
	}
	want := playScore{
		marks: []markScore{
			{1, "carrier", 20, -39, ""}, {2, "voice", 0.25, 0.5, ""}, {reports: 1, kind: "voice"}, {reports: 1, kind: "acars"}, {}, {reports: 1, kind: "voice"},
		},
		phantoms: []phantom{{Event: reports[4]}, {reports[6], &marks[0]}},
	}
	if got := scoreMarks(marks, hearing{reports: reports}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestHoursLeaveOutWhatCallsCover(t *testing.T) {
	h := hearing{channels: map[float64]watchedChannel{100e3: {10e3, 100, 0}, 110e3: {10e3, 100, 0}, 120e3: {10e3, 40, 0}}}
	calls := []eval.Event{
		{FrequencyHz: 100e3, ToleranceHz: 5e3, StartS: 0, DurationS: 10}, {FrequencyHz: 100e3, ToleranceHz: 5e3, StartS: 5, DurationS: 10},
		{FrequencyHz: 115e3, ToleranceHz: 5e3, StartS: 20, DurationS: 4}, {ToleranceHz: math.Inf(1), StartS: 30, DurationS: 2},
	}
	if got := h.idleHours(calls) * 3600 * event.ReferenceSpanHz / 10e3; math.Abs(got-(240-15-4-3*2)) > 1e-9 {
		t.Errorf("%v channel-seconds were idle", got)
	}
}

func TestInjectedCallsAreNotCreditedWithTheRecordingsOwn(t *testing.T) {
	calls := []eval.Event{{FrequencyHz: 127e6, StartS: 1, DurationS: 2, CN0DBHz: 16}, {FrequencyHz: 127.1e6, StartS: 1, DurationS: 2, CN0DBHz: 16}}
	own := hearing{reports: []eval.Event{{FrequencyHz: 127e6, StartS: 0, DurationS: 2}}}
	p := scoreInjected(nil, 0, calls, []hearing{own, own}, []hearing{own, {}})
	got := tallyPlayings([]playing{p}, 2)
	if got[0].found != (eval.Share{Trials: 1}) || got[1].found != (eval.Share{Hits: 1, Trials: 2}) || got[0].phantoms != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestFewCallsGetWideBins(t *testing.T) {
	levels := []float64{19.9, 20.1, 20, 20, 20, 21, 21, 21, 21, 21}
	if means, binOf := binLevels(levels); !reflect.DeepEqual(means, []float64{20, 21}) || binOf[19.9] != 0 || binOf[21] != 1 {
		t.Errorf("got %v, %v", means, binOf)
	}
	if means, _ := binLevels([]float64{19, 21, 40}); !reflect.DeepEqual(means, []float64{20, 40}) {
		t.Errorf("got %v", means)
	}
}
