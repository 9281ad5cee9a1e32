package main

import (
	"encoding"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"sensed/internal/store/report"
	"sensed/radio/band"
)

// FuzzFlags expects each kind of flag to give one line, or else a finite value.
func FuzzFlags(f *testing.F) {
	for _, text := range []string{"118-128M", "118M to 137 MHz", "1m30s", "28 dB", "max", "7d", "2026-03-01 14:00", "rtltcp:host:1234@127M", "blocked-call", "433.92"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		check := func(value any, err error) {
			if err != nil && strings.ContainsAny(err.Error(), "\r\n") {
				t.Errorf("%T: not one line: %q", value, err)
			} else if _, infinite := json.Marshal(value); err == nil && infinite != nil {
				t.Errorf("%T: accepted %v", value, value)
			}
		}
		var covered hzRange
		for _, flag := range []encoding.TextUnmarshaler{
			&covered, new(speed), new(lengthFlag), new(offsetFlag), new(periodFlag), new(listeningBudget), new(alertKind), new(alertSeconds), new(riseDB), new(clipQuota),
		} {
			check(flag, flag.UnmarshalText([]byte(text)))
		}
		if covered != (hzRange{}) && !(covered.LowHz > 0 && covered.LowHz < covered.HighHz) {
			t.Errorf("accepted %+v", covered)
		}
		var g gain
		err := g.UnmarshalText([]byte(text))
		check(g.db, err)
		spec, err := parseRadio(text)
		check(spec.center, err)
		at, err := report.ParseTime(text, time.Unix(1.8e9, 0))
		check(at.Unix(), err)
		check(report.ParseInterval(text))
		check(band.ParseAnyChannel(text))
	})
}

func TestASpeedIsANumberOrMax(t *testing.T) {
	for text, want := range map[string]speed{" MAX ": 0, "2.5": 2.5, "2max": -1, "max1": -1, "0.max1": -1} {
		got := speed(-1)
		if err := got.UnmarshalText([]byte(text)); got != want || (err != nil) != (want < 0) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}
