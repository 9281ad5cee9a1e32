package main

import (
	"slices"
	"strings"
	"testing"

	"sensed/radio/band"
)

func TestIgnoreReachesTheOptionsAndTheStoredSettings(t *testing.T) {
	flags := detectFlags{ignoreFlags: ignoreFlags{[]string{"127.35", "130M-130.2M"}}}
	opts, err := flags.options()
	if want := []band.Range{{LowHz: 127_345_834, HighHz: 127_354_166}, {LowHz: 130e6, HighHz: 130.2e6}}; err != nil || !slices.Equal(opts.Settings().Ignore, want) {
		t.Errorf("got %v: %v", opts.Ignore, err)
	}
	flags.Ignore = []string{"tower"}
	if _, err := flags.options(); err == nil || !strings.HasPrefix(err.Error(), `--ignore: "tower"`) {
		t.Errorf("got %v", err)
	}
}
