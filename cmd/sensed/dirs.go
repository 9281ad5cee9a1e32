package main

import (
	"cmp"
	"fmt"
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

// useDataDir makes dir, or the user's state directory. It returns the directory if it can be read.
func useDataDir(dir string) (string, error) {
	dir = dataDir(dir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return "", err
	}
	return dir, nil
}

func badDataDir(err error) error {
	return badSetting("data-dir", fmt.Errorf("%w: give a directory that this user can write to", err))
}
