package iqfile

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
)

// SHA256 returns what sha256sum gives for the file that holds the samples.
func (f *File) SHA256() (string, error) {
	hash := sha256.New()
	if _, err := io.Copy(hash, io.NewSectionReader(f.data, 0, math.MaxInt64)); err != nil {
		return "", fmt.Errorf("%s: %w", f.info.Name, err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
