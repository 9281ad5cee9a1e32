package main

import (
	"cmp"
	"os"
)

// checkWritable makes a file in dir, and removes it again.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	return cmp.Or(probe.Close(), os.Remove(probe.Name()))
}
