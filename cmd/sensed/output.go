package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"sensed/internal/cli/config"
)

// outputFile takes its name only when it is finished. Its errors name the flag that gave the name.
type outputFile struct {
	*renameio.PendingFile
	flag, path string
}

// refuseToReplace is for what could not be made again, as it rests on the air or on a history that expires.
func refuseToReplace(path string, force bool) error {
	if _, err := os.Lstat(path); err == nil && !force {
		return fmt.Errorf("%s: is there already: choose another name, or add --force to replace it", path)
	}
	return nil
}

// createOutput is best called before the work, which spares a long wait for a path that cannot be written. Cleanup must follow.
func createOutput(flag, path string) (f outputFile, err error) {
	f = outputFile{flag: flag, path: path}
	f.PendingFile, err = renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	return f, f.explain(err)
}

func (f outputFile) Write(p []byte) (int, error) {
	n, err := f.PendingFile.Write(p)
	return n, f.explain(err)
}

func (f outputFile) finish() error { return f.explain(f.CloseAtomicallyReplace()) }

func (f outputFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return config.Bad(f.flag, fmt.Errorf("%s: %w: name a file that can be written", f.path, cmp.Or(errors.Unwrap(err), err)))
}
