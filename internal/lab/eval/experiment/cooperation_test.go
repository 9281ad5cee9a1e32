package experiment

import (
	"testing"

	"sensed/fusion"
)

func TestFourStationsFindWhatOneCannot(t *testing.T) {
	t.Parallel()
	s := trial{seed: 3, rateHz: 150e3, durationS: 80, levelsDBHz: []float64{20}}.buildForCooperation()
	reports, err := s.stationReports(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range stationSets {
		h, stations, err := s.fuse(l, 0, reports)
		if err != nil {
			t.Fatal(err)
		}
		found := 0
		for k := range h.calls {
			if h.found(k) {
				found++
			}
		}
		share, pooled := float64(found)/float64(len(h.calls)), len(l.stations) >= honestStations && (l.rule == "soft" || l.rule == "asa-nn" || l.rule == "ann-fa")
		// A share of 43 calls deviates by 0.06.
		if pooled && share < 0.7 || len(l.stations) == 1 && share > 0.5 || len(l.stations) <= honestStations && len(h.phantoms) > 0 {
			t.Errorf("%s by %s: %d of %d found, %d phantoms", l.name, l.rule, found, len(h.calls), len(h.phantoms))
		}
		for _, station := range stations {
			// These calls are too faint for a liar to declare, so inverted and inventing look alike.
			if want := expectedHealth(station.Name); station.Health != want && !(want.Lying() && station.Health.Lying()) {
				t.Errorf("%s by %s: %+v", l.name, l.rule, station)
			}
		}
	}
}

func TestAnAircraftBelowTheHorizonNeverSaysIdle(t *testing.T) {
	t.Parallel()
	table, wrongS := run(t, descent, quick(1)).Tables[0], map[any]float64{}
	for _, row := range table.Rows {
		if row[2] == fusion.B3 {
			wrongS[row[0]] += table.number(row, "idle_s")
		}
	}
	if wrongS[true] > 0 || wrongS[false] == 0 {
		t.Errorf("seconds idle under a call, by whether position is used: %v", wrongS)
	}
}
