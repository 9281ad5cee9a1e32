package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"sensed/radio/band"
)

type settings struct {
	Center   band.Hz
	BiasTee  bool
	Listen   string `default:"here"`
	Channels []string
	Alarms   *float64
}

func load(t *testing.T, text string, args ...string) (settings, *File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var cli struct {
		Run settings `cmd:""`
	}
	command, err := kong.Must(&cli).Parse(append([]string{"run"}, args...))
	if err != nil {
		t.Fatal(err)
	}
	file, err := Load(path, command)
	return cli.Run, file, err
}

func TestSpellingsAgree(t *testing.T) {
	want := settings{127e6, true, "there", []string{"118.100", "121.5"}, new(0.5)}
	for _, text := range []string{
		"center = '127M'\nbias_tee = true\nlisten = 'there'\nchannels = ['118.100', '121.5']\nalarms = 0.5",
		"\ufeff# note\r\ncenter = 127_000_000\r\nbias-tee = true\r\nlisten = \"there\"\r\nchannels = [\r\n118.100, # tower\r\n121.5]\r\nalarms = 5e-1\r\n",
		"center = 1.27e8\nbias_tee = true\nlisten = 'there'\nchannels = '118.100,121.5'\nalarms = +0.5",
	} {
		if got, _, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestFlagsWinAndAreBlamed(t *testing.T) {
	got, file, err := load(t, "bias_tee = true\nchannels = ['a']\ncenter = '1M'", "--bias-tee=false", "--channels=b")
	if want := (settings{1e6, false, "here", []string{"b"}, nil}); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for flag, want := range map[string]string{"center": "s.toml, line 3: center: bad", "channels": "--channels: bad"} {
		if err := file.Locate(&SettingError{flag, errors.New("bad")}); !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

func TestErrorsNameKeyAndLine(t *testing.T) {
	for line, want := range map[string]string{
		"centre = 1":       "centre: no such setting",
		"center = 'high'":  `center: "high" is not a frequency`,
		"center = 127M":    "center: ",
		"center = [1, 2]":  "center: wrong kind",
		"center =":         "center: ",
		"bias_tee = 'wha'": "bias_tee: ",
		"listen = 'again'": "listen: already set on line 1",
		"listen" + strings.Repeat(".a", 1e5) + " = 1": `"listen.a.a`,
		"center = '" + strings.Repeat("9", 1e5) + "'": "center: the value is over 32 KiB",
		"[radio]":    "[radio]: the file has no tables",
		`"a\nb" = 1`: `"a\nb": no such setting`,
	} {
		_, _, err := load(t, "listen = 'x'\n\n"+line+"\n")
		if err == nil || !strings.Contains(err.Error(), "s.toml, line 3: "+want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q gave %v", line, err)
		}
	}
	if _, _, err := load(t, strings.Repeat("#\n", maxFileBytes)); err == nil {
		t.Error("an oversized file was read")
	}
}
