package spectrogram

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Dir is the directory of a stored spectrogram, which need not exist.
type Dir string

// In returns the spectrogram of a data directory. Simulated signals have one of their own.
func In(dataDir string, simulated bool) Dir {
	if simulated {
		return Dir(filepath.Join(dataDir, "spectrogram-simulated"))
	}
	return Dir(filepath.Join(dataDir, "spectrogram"))
}

const (
	liveSeries = "live"
	// unfinished ends the name of a recording's series while it is hidden.
	unfinished = ".unfinished"
	extension  = ".sg" + version
)

// file is one file of records. Its name is TIER_NUMBER, and once it is sealed also _SINCE_UNTIL_LOW_HIGH.
type file struct {
	series string
	tier   int
	number uint64
	// sealed is empty while the file is open.
	sealed bounds
}

// fileID is what a record knows of the file that was folded into it.
type fileID struct {
	series string
	number uint64
}

func (f file) id() fileID { return fileID{f.series, f.number} }
func (f file) open() bool { return f.sealed.empty() }

func (d Dir) seriesPath(series string) string { return filepath.Join(string(d), series) }

func (d Dir) path(f file) string {
	name := fmt.Sprintf("%d_%d", f.tier, f.number)
	if b := f.sealed; !f.open() {
		name += fmt.Sprintf("_%d_%d_%d_%d", b.sinceMS, b.untilMS, int64(b.LowHz), int64(b.HighHz))
	}
	return filepath.Join(string(d), f.series, name+extension)
}

func parseName(series, name string) (f file, ours bool) {
	name, ours = strings.CutSuffix(name, extension)
	var n [6]int64
	count := 0
	for field := range strings.SplitSeq(name, "_") {
		v, err := strconv.ParseInt(field, 10, 64)
		if err != nil || count == len(n) || field[0] == '+' || len(field) > 1 && field[0] == '0' {
			return f, false
		}
		n[count], count = v, count+1
	}
	f = file{series: series, tier: int(n[0]), number: uint64(n[1])}
	f.sealed.sinceMS, f.sealed.untilMS, f.sealed.LowHz, f.sealed.HighHz = n[2], n[3], float64(n[4]), float64(n[5])
	return f, ours && (count == 2 || count == len(n) && !f.open()) && n[0] >= 0 && n[0] <= int64(coarsest) && n[1] >= 0
}

// list returns the files of every series. Whatever has another name, such as a later version's, is left alone.
// A series that cannot be read, as after an analysis by another user, is only counted.
func (d Dir) list() (files []file, unreadable int, err error) {
	all, err := os.ReadDir(string(d))
	if err != nil {
		return nil, 0, unlessGone(err)
	}
	for _, series := range all {
		if !series.IsDir() {
			continue
		}
		entries, err := os.ReadDir(d.seriesPath(series.Name()))
		if unlessGone(err) != nil {
			unreadable++
		}
		for _, entry := range entries {
			if f, ours := parseName(series.Name(), entry.Name()); ours && entry.Type().IsRegular() {
				files = append(files, f)
			}
		}
	}
	return files, unreadable, nil
}

// unlessGone drops the error of a file that another writer or an eviction has just removed.
func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// opened is a file whose tiles can be loaded, until it is closed.
type opened struct {
	*os.File
	contents
	size int64
}

func (d Dir) open(f file, flag int) (*opened, error) {
	handle, err := os.OpenFile(d.path(f), flag, 0o666)
	if err != nil {
		return nil, err
	}
	stat, err := handle.Stat()
	if err != nil {
		handle.Close()
		return nil, err
	}
	return &opened{handle, scan(handle, stat.Size()), stat.Size()}, nil
}
