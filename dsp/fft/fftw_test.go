//go:build cgo

package fft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDamagedWisdomIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wisdom")
	if err := os.WriteFile(path, []byte("(junk"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := UseWisdom(path); err != nil {
		t.Fatal(err)
	}
	New(64)
	if text, _ := os.ReadFile(path); !strings.HasPrefix(string(text), "(fftw-3") {
		t.Errorf("wisdom is %q", text)
	}
}
