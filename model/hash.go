package model

import (
	"crypto/sha256"
	"fmt"
)

// SHA256 identifies the model in hexadecimal. It is the hash of the file that Save writes, so an editor's line ends do not change it.
func (f *File) SHA256() string {
	data, err := f.encode()
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(append(data, '\n')))
}
