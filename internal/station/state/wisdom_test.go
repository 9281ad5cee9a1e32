//go:build cgo

package state

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sensed/dsp/fft"
)

func TestWisdomIsSavedAtTheStopAndOnlyIfChanged(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "fftw-wisdom")
	if err := os.WriteFile(path, []byte("(junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	stop := KeepWisdom(dir)
	fft.New(2048)
	if text, _ := os.ReadFile(path); string(text) != "(junk" {
		t.Errorf("planning wrote %q", text)
	}
	stop()
	if text, _ := os.ReadFile(path); !strings.HasPrefix(string(text), "(fftw-3") {
		t.Errorf("the stop wrote %q", text)
	}
	before, _ := os.Stat(path)
	stop = KeepWisdom(dir)
	fft.New(96)
	stop()
	if after, _ := os.Stat(path); !os.SameFile(before, after) {
		t.Error("wisdom that had not changed was written again")
	}
}
