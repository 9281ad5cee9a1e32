package model

import (
	"fmt"
	"slices"
)

const (
	// FormatVersion is the newest version of the format, and that of every File that has been read.
	FormatVersion = 3
	// firstVersion is the format without a verdict network, and verdictVersion that without a site or a veto.
	firstVersion, verdictVersion = 1, 2
)

func checkVersion(version int) error {
	switch version {
	case firstVersion, verdictVersion, FormatVersion:
		return nil
	case 0:
		return fmt.Errorf("not a model file, as it has no format_version: %s", remedy)
	}
	return fmt.Errorf("format_version is %d, and this sensed reads %d to %d: upgrade sensed, or %s", version, firstVersion, FormatVersion, remedy)
}

// migrate brings a file that was just read to FormatVersion. Version 2 only added the verdict
// network and version 3 the site and the veto, so every older key keeps its meaning.
func (f *File) migrate() error {
	switch {
	case f.FormatVersion < FormatVersion && f.leastVersion() == FormatVersion:
		return damaged("format_version %d has no site or veto", f.FormatVersion)
	case f.FormatVersion < f.leastVersion():
		return damaged("format_version %d has no verdict", f.FormatVersion)
	}
	f.FormatVersion = FormatVersion
	return nil
}

// leastVersion is the oldest version of the format that can hold the file.
func (f *File) leastVersion() int {
	switch {
	case f.Site != nil, f.Veto != nil:
		return FormatVersion
	case f.Verdict != nil:
		return verdictVersion
	}
	return firstVersion
}

// Widen returns a copy of the file whose Network takes these features. Those at the end that the
// file lacks get no weight, so its output is the same for any finite values of them. Any other
// difference is refused as by Check. The copy shares the Verdict.
func (f *File) Widen(features []string) (*File, error) {
	if err := f.validate(); err != nil {
		return nil, err
	}
	known := len(f.Features)
	if known > len(features) || !slices.Equal(f.Features, features[:known]) {
		return nil, f.Check(features)
	}
	wide := *f
	wide.Features = slices.Clone(features)
	wide.Network.Hidden = slices.Clone(f.Network.Hidden)
	for i, u := range f.Network.Hidden {
		wide.Network.Hidden[i].Weights = slices.Concat(u.Weights, make([]float64, len(features)-known))
	}
	return &wide, nil
}
