package state

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	if err := s.SavePPM(file, 7); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		store       Store
		info        radio.Info
		ppm, survey bool
	}{
		{s, dongle, true, true}, {s, retuned, true, false}, {s, other, false, false}, {s, file, false, false},
		{Store{s.Dir, 41}, dongle, false, false}, {Store{}, dongle, false, false},
	} {
		if ppm, found, err := c.store.PPM(c.info); err != nil || found != c.ppm || found && ppm != 41 {
			t.Errorf("%+v: ppm %v, %v, %v", c, ppm, found, err)
		}
		if got, err := c.store.Survey(c.info); err != nil || slices.Equal(got, linesHz) != c.survey {
			t.Errorf("%+v: survey %v, %v", c, got, err)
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
		got, err := s.Survey(dongle)
		if valid && len(got) != 1 || !valid && (err == nil || !strings.Contains(err.Error(), path)) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}
