package state

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/adrg/xdg"
	"github.com/google/renameio/v2"

	"sensed/dsp/fft"
)

// FFTW makes its plans as the radios open, so its wisdom is saved several times soon after the start.
const wisdomSaves, wisdomSaveEvery = 10, 3 * time.Second

// KeepWisdom gives FFTW the wisdom in dir, and saves what it learns: soon after
// the start, and when stop is called. With no dir it does nothing. Faults are
// ignored, as their only cost is to measure the plans again at the next start.
func KeepWisdom(dir string) (stop func()) {
	if dir == "" {
		return func() {}
	}
	path := filepath.Join(dir, "fftw-wisdom")
	text, _ := os.ReadFile(path)
	saved := string(text)
	fft.UseWisdom(saved)
	save := func() {
		if learnt := fft.Wisdom(); learnt != "" && !sameLines(learnt, saved) && renameio.WriteFile(path, []byte(learnt), 0o600) == nil {
			saved = learnt
		}
	}
	stopped := make(chan struct{})
	var saving sync.WaitGroup
	saving.Go(func() {
		for range wisdomSaves {
			select {
			case <-time.After(wisdomSaveEvery):
				save()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		saving.Wait()
		save()
	}
}

// sameLines ignores their order, which for wisdom is that of a hash table.
func sameLines(a, b string) bool {
	return slices.Equal(slices.Sorted(strings.Lines(a)), slices.Sorted(strings.Lines(b)))
}

// Dir returns the value of --data-dir, or its default.
func Dir(given string) string { return cmp.Or(given, filepath.Join(xdg.StateHome, "sensed")) }

// UseDir makes dir, or the user's state directory. It returns the directory if it can be read.
func UseDir(dir string) (string, error) {
	dir = Dir(dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return "", err
	}
	return dir, nil
}
