package state

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sensed/radio"
)

var dongle = radio.Info{Name: "soapy:driver=rtlsdr,serial=../../1", Live: true, CenterHz: 127e6, RateHz: 2.4e6}

func TestStateAppliesOnlyWhereItWasLearnt(t *testing.T) {
	s, linesHz := Store{Dir: t.TempDir()}, []float64{126.6e6}
	path, err := s.SaveSurvey(dongle, linesHz)
	if err != nil || s.SavePPM(dongle, 41) != nil || filepath.Dir(filepath.Dir(path)) != filepath.Join(s.Dir, "radios") {
		t.Fatalf("saved at %s: %v", path, err)
	}
	other, retuned, file := dongle, dongle, dongle
	other.Name, retuned.CenterHz, file.Live = "rtltcp:pi:1234", 128e6, false
	// A survey from before the centre and the rate were moved off the raster still applies.
	nudged := dongle
	nudged.CenterHz, nudged.RateHz = dongle.CenterHz-4167, dongle.RateHz-4166
	if err := s.SavePPM(file, 7); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		store       Store
		info        radio.Info
		ppm, survey bool
	}{
		{s, dongle, true, true}, {s, nudged, true, true}, {s, retuned, true, false}, {s, other, false, false}, {s, file, false, false},
		{Store{s.Dir, 41}, dongle, false, false}, {Store{}, dongle, false, false},
	} {
		if ppm, found := c.store.PPM(c.info); found != c.ppm || found && ppm != 41 {
			t.Errorf("%+v: ppm %v, %v", c, ppm, found)
		}
		if got := c.store.Survey(c.info); slices.Equal(got, linesHz) != c.survey {
			t.Errorf("%+v: survey %v", c, got)
		}
	}
}

func TestEditedSurvey(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	path, _ := s.SaveSurvey(dongle, nil)
	for text, valid := range map[string]bool{"\ufeff{\"lines_hz\": [1]}\r\n": true, `{"lines_hz": [1`: false, `{"lines": [1]}`: false, "": false} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		got := s.Survey(dongle)
		aside, _ := filepath.Glob(path + ".damaged-*")
		if (len(got) == 1) != valid || (len(aside) == 0) != valid {
			t.Fatalf("%q gave %v, and set aside %v", text, got, aside)
		}
		for _, path := range aside {
			if kept, err := os.ReadFile(path); string(kept) != text || os.Remove(path) != nil {
				t.Errorf("%q was kept as %q: %v", text, kept, err)
			}
		}
	}
}
