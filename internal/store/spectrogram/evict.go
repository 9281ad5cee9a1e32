package spectrogram

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"
)

const (
	// DefaultMaxBytes bounds a spectrogram that no daemon has set a limit for.
	DefaultMaxBytes = 500e6
	// blockBytes is what file systems commonly round a file's size up to.
	blockBytes = 4096
	limitName  = "max-bytes"
)

// MaxBytes returns the limit of the latest daemon here, which an analysis must keep to, and not undercut.
func (d Dir) MaxBytes() int64 {
	text, _ := os.ReadFile(filepath.Join(string(d), limitName))
	if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 {
		return limit
	}
	return DefaultMaxBytes
}

func (d Dir) setMaxBytes(limit int64) error {
	if limit == d.MaxBytes() {
		return nil
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(string(d), limitName), []byte(strconv.FormatInt(limit, 10)+"\n"), 0o666, renameio.WithTempDir(string(d)))
}

// GiveUp deletes at least so many bytes, if it has them, in the order in which the size limit would. It returns how many it deleted.
func (d Dir) GiveUp(bytes int64) int64 {
	// What cannot be listed or deleted frees nothing, which is all that the caller can act on.
	u, _ := d.usage()
	before := u.bytes()
	for u.bytes() > max(0, before-bytes) && u.remove(u.victim(before-bytes)) == nil {
	}
	return before - u.bytes()
}

// shrink deletes files until all series fit in limit, and returns their size.
func (s *series) shrink(limit int64) (sizeBytes int64, err error) {
	u, err := s.dir.usage()
	for err == nil && u.bytes() > limit {
		if f := u.victim(limit); f.series != s.name || !f.open() {
			err = u.remove(f)
		} else if _, err = s.fold(f.tier, 0); err == nil {
			// Under a small limit a file never fills. Folding it early keeps what it holds in the coarser tiers.
			u, err = s.dir.usage()
		}
	}
	return u.bytes(), err
}

// usage is the disk space that each file takes.
type usage struct {
	dir   Dir
	files map[fileID]sizedFile
	// queues has each tier's files, oldest first. Some may have been removed.
	queues    [len(tiers)][]file
	tierBytes [len(tiers)]int64
}

type sizedFile struct {
	file
	bytes int64
}

func (d Dir) usage() (*usage, error) {
	u := &usage{dir: d, files: map[fileID]sizedFile{}}
	files, _, err := d.list()
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(a.number, b.number) })
	for _, f := range files {
		if stat, err := os.Lstat(d.path(f)); err == nil && u.files[f.id()].bytes == 0 {
			bytes := max(1, ceilDiv(stat.Size(), blockBytes)) * blockBytes
			u.files[f.id()], u.queues[f.tier] = sizedFile{f, bytes}, append(u.queues[f.tier], f)
			u.tierBytes[f.tier] += bytes
		}
	}
	return u, err
}

func (u *usage) bytes() (sum int64) {
	for _, bytes := range u.tierBytes {
		sum += bytes
	}
	return sum
}

// victim returns the oldest file of the finest tier that is over its share of a limit, which the whole must be over.
func (u *usage) victim(limit int64) file {
	tier := 0
	for tier < coarsest && u.tierBytes[tier] <= int64(tiers[tier].share*float64(max(0, limit))) {
		tier++
	}
	for u.files[u.queues[tier][0].id()].bytes == 0 {
		u.queues[tier] = u.queues[tier][1:]
	}
	return u.queues[tier][0]
}

// remove first removes the finer files that were folded into f, since a view finds those only through f.
func (u *usage) remove(f file) error {
	if held, err := u.dir.open(f, os.O_RDONLY); err == nil {
		held.Close()
		for _, r := range held.records {
			if finer, found := u.files[fileID{f.series, r.id}]; found && finer.tier < f.tier {
				if err := u.remove(finer.file); err != nil {
					return err
				}
			}
		}
	}
	if err := unlessGone(os.Remove(u.dir.path(f))); err != nil {
		return err
	}
	u.tierBytes[f.tier] -= u.files[f.id()].bytes
	delete(u.files, f.id())
	_ = os.Remove(u.dir.seriesPath(f.series)) // It goes only with its last file.
	return nil
}
