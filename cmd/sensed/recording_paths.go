package main

import (
	"path/filepath"
	"strings"
)

// distinctRecordings keeps the first path of each recording. A pattern such as site/* matches both files of a SigMF
// pair, which must not count twice.
func distinctRecordings(paths []string) (distinct []string) {
	seen := map[string]bool{}
	for _, path := range paths {
		stem := strings.TrimSuffix(strings.TrimSuffix(path, ".sigmf-meta"), ".sigmf-data")
		if absolute, err := filepath.Abs(stem); err == nil {
			stem = absolute
		}
		if !seen[stem] {
			distinct, seen[stem] = append(distinct, path), true
		}
	}
	return distinct
}
