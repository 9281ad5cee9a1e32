package sim

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"sensed/dsp/iq"
)

func loadText(t *testing.T, text string) (Scene, error) {
	path := filepath.Join(t.TempDir(), "scene.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	scene, err := Load(path)
	scene.Name = ""
	return scene, err
}

func TestManualsSceneLoadsAsSaved(t *testing.T) {
	manual, err := os.ReadFile("../../docs/recordings.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(manual), "```toml\n")
	text, _, _ = strings.Cut(text, "```")
	want := Scene{
		Seed: 1, CenterHz: 127e6, RateHz: 2.4e6, DurationS: 20, Format: iq.CS8,
		Signals: []Signal{{
			Kind: Voice, FrequencyHz: 127.35e6, StartS: 2, DurationS: 8, CN0DBHz: 55,
			Fading: Fading{DipDB: 15, DipS: 0.2, DipPeriodS: 1},
		}},
		Traffic:  []Traffic{{Kind: ACARS, ChannelsHz: []float64{127.725e6}, GapS: 3, MinCN0DBHz: 50, MaxCN0DBHz: 65}},
		Receiver: Receiver{DroopDB: 2, GainSteps: []Step{{6, -12}}, Spurs: []Spur{{126.6e6, 50}}},
	}
	for _, saved := range []string{
		text,
		"\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		strings.Replace(text, `"127M"`, "127000000", 1),
		strings.Replace(text, `"127M"`, "127_000_000", 1),
		strings.Replace(text, `"127M"`, "127e6", 1),
		strings.NewReplacer("acars", "ACARS", "voice", "Voice ", "cs8", "CS8").Replace(text),
	} {
		if got, err := loadText(t, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%.40q: got %+v, %v", saved, got, err)
		}
	}
}

func TestErrorsNameKeyAndLine(t *testing.T) {
	const top, call = "center = '127M'\n", "[[signal]]\nfrequency = '127.1M'\ncn0_dbhz = 50\n"
	for text, want := range map[string]string{
		"":                                      "center is missing",
		"center = 127.1":                        "line 1: center is only 127.1 Hz",
		"\ncenter = 'tower'":                    "line 2: `center = 'tower'`: \"tower\" is not a frequency",
		"\ncenter = -5":                         "line 2: ",
		"center = 127M":                         "line 1: `center = 127M`",
		top + "rate = '1k'":                     "line 2: rate is 1000",
		top + "format = 'wav'":                  "line 2: format is unknown",
		top + "seed = 'x'":                      "line 2: `seed = 'x'`: the value has the wrong type",
		top + call + "colour = 1":               `line 5: "signal.colour" is not a setting`,
		top + call + "kind = 'fm'":              "line 5: ",
		top + call + call + "depth = nan":       "line 8: signal[2].depth is NaN",
		top + call + "[[signal]]\nstart_s = 1":  "line 5: signal[2].frequency is missing",
		top + call + "fading = {dip_db = 3}":    "line 5: signal[1].fading.dip_s is missing",
		top + "[[receiver.loss]]\nsamples = -1": "line 3: receiver.loss[1].samples is -1",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), "scene.toml: "+want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load("airprot"); err == nil || !strings.Contains(err.Error(), "airport, band, calls") {
		t.Errorf("got %v, want the built-in names", err)
	}
}
