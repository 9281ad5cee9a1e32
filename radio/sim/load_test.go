package sim

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"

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

func TestManualsInterferersLoad(t *testing.T) {
	manual, err := os.ReadFile("../../docs/recordings.md")
	if err != nil {
		t.Fatal(err)
	}
	text, _, _ := strings.Cut(strings.Split(string(manual), "```toml\n")[2], "```")
	want := Scene{
		Seed: 1, CenterHz: 127e6, RateHz: 600e3, DurationS: 10,
		Signals: []Signal{{
			FrequencyHz: 127.1e6, StartS: 2, DurationS: 6, CN0DBHz: 52, Talker: Talker{PitchHz: 210, Hiss: 0.2},
			Pauses: []Pause{{0, 1.5}}, Motion: Motion{SettleHz: 40}, Fading: Fading{Echo: 0.8, EchoHz: 2},
		}},
		Interferers: []Interferer{
			{Kind: SwitchingSupply, FrequencyHz: 126.78e6, CN0DBHz: 48, Count: 7, SpacingHz: 67_000, WanderHz: 1500, WanderS: 2},
			{Kind: Pager, FrequencyHz: 126.95e6, CN0DBHz: 58, StartS: 1, BurstS: 1.5, PeriodS: 4},
		},
		Receiver: Receiver{WobbleDB: 0.8, AGC: AGC{TargetDBFS: -27, RangeDB: 13}, Bumps: []FloorBump{{-120_000, 80_000, 2.5}}},
	}
	for _, saved := range []string{text, strings.Replace(text, `"pager"`, `" Pager"`, 1)} {
		if got, err := loadText(t, saved); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestManualNamesEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/recordings.md")
	if err != nil {
		t.Fatal(err)
	}
	words := strings.FieldsFunc(string(manual), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var check func(reflect.Type)
	check = func(of reflect.Type) {
		if of.Kind() == reflect.Slice {
			check(of.Elem())
		} else if of.Kind() == reflect.Struct {
			for field := range of.Fields() {
				if key := field.Tag.Get("toml"); key != "" && key != "-" && !slices.Contains(words, key) {
					t.Errorf("the manual lacks the key %s", key)
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[sceneFile]())
	for _, kind := range interfererKinds {
		if !strings.Contains(string(manual), "`"+string(kind)+"`") {
			t.Errorf("the manual lacks the kind %s", kind)
		}
	}
}

func TestErrorsNameKeyAndLine(t *testing.T) {
	const top, call = "center = '127M'\n", "[[signal]]\nfrequency = '127.1M'\ncn0_dbhz = 50\n"
	const other = "[[interferer]]\nfrequency = '127.1M'\ncn0_dbhz = 50\n"
	for text, want := range map[string]string{
		"":                                                      "center is missing",
		"center = 127.1":                                        "line 1: center is only 127.1 Hz",
		"\ncenter = 'tower'":                                    "line 2: `center = 'tower'`: \"tower\" is not a frequency",
		"\ncenter = -5":                                         "line 2: ",
		"center = 127M":                                         "line 1: `center = 127M`",
		top + "rate = '1k'":                                     "line 2: rate is 1000",
		top + "format = 'wav'":                                  "line 2: format is unknown",
		top + "seed = 'x'":                                      "line 2: `seed = 'x'`: the value has the wrong type",
		top + call + "colour = 1":                               `line 5: "signal.colour" is not a setting`,
		top + call + "kind = 'fm'":                              "line 5: ",
		top + call + call + "depth = nan":                       "line 8: signal[2].depth is NaN",
		top + call + "[[signal]]\nstart_s = 1":                  "line 5: signal[2].frequency is missing",
		top + call + "fading = {dip_db = 3}":                    "line 5: signal[1].fading.dip_s is missing",
		top + call + "talker = {hiss = 2}":                      "line 5: signal[1].talker.hiss is 2",
		top + call + "beacon = {duty = 0.4}":                    "line 5: signal[1].beacon is only for elt",
		top + call + "pauses = [{at_s = 1}]":                    "line 5: signal[1].pauses[1].length_s is missing",
		top + call + "motion.swing_s = 9":                       "line 5: signal[1].motion.swing_s does nothing alone",
		top + call + "fading.propeller = 0.1":                   "line 2: signal[1].fading.propeller_hz is missing",
		top + other:                                             "line 2: interferer[1].kind is missing",
		top + other + "kind = 'spur'":                           `line 5: interferer[1].kind is "spur"`,
		top + other + "kind = 'comb'":                           "line 2: interferer[1].count is missing",
		top + other + "kind = 'line'\nstereo = true":            "line 6: interferer[1].stereo does nothing to the kind",
		top + other + "kind = 'ook'\nburst_s = 2\nperiod_s = 1": "line 7: interferer[1].period_s is 1",
		top + strings.Repeat(other+"kind = 'hum'\ncount = 2000\nspacing_hz = 9\n", 3): "line 18: interferer[3].count puts over",
		top + "[receiver]\nagc = {range_db = 9}":                                      "line 3: receiver.agc.target_dbfs is missing",
		top + "[[receiver.bump]]\ndb = 3":                                             "line 2: receiver.bump[1].width_hz is missing",
		top + "[[receiver.loss]]\nsamples = -1":                                       "line 3: receiver.loss[1].samples is -1",
	} {
		if _, err := loadText(t, text); err == nil || !strings.Contains(err.Error(), "scene.toml: "+want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := Load("airprot"); err == nil || !strings.Contains(err.Error(), "airport, band, calls") {
		t.Errorf("got %v, want the built-in names", err)
	}
}
