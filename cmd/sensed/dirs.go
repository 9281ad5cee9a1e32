package main

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// checkWritable makes a file in dir, and removes it again.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	return cmp.Or(probe.Close(), os.Remove(probe.Name()))
}

// dataDir returns the value of --data-dir, or its default.
func dataDir(given string) string { return cmp.Or(given, filepath.Join(xdg.StateHome, "sensed")) }
