package config

import (
	"strings"
	"testing"
)

func FuzzLoad(f *testing.F) {
	for _, text := range []string{
		"center = '127M'\nbias_tee = true\nlisten = \"there\"\nchannels = [118.100, '121.5']\nalarms = 5e-1",
		"\ufeff# note\r\n[table]\r\na.b = {c = 1979-05-27}", "listen = '''a\nb'''\n\"\" = 1", "alarms = \"a\\nb\"", "bias_tee = \"a\\nb\"",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, _, err := load(t, text); err != nil && (strings.ContainsAny(err.Error(), "\r\n") || !strings.Contains(err.Error(), "s.toml") || strings.Contains(err.Error(), "%!")) {
			t.Fatalf("not one line that names the file: %q", err)
		}
	})
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, open := range []string{"[", "{a=", "[{a="} {
		if _, _, err := load(t, "channels = "+strings.Repeat(open, maxFileBytes/len(open)-20)); err == nil || len(err.Error()) > 400 {
			t.Errorf("%s: %.500v", open, err)
		}
	}
}
