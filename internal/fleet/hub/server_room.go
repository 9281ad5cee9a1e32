package hub

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"

	"sensed/internal/fleet/link"
)

const (
	// leastStreamBytes holds a quarter of an hour from one busy station, at the 34 kbit/s that BenchmarkHub measures.
	leastStreamBytes = 4e6
	// The stream is closed with under closeBelowBytes free, which 200 busy stations take a second to fill.
	// It is opened with twice that, so that it is not opened and closed by turns.
	closeBelowBytes, openFromBytes = 1e6, 2e6
	// JetStream frees space only in whole blocks, so the smallest stream may take a block more than its bound.
	leastRoomBytes = leastStreamBytes + server.FileStoreMaxBlkSize + openFromBytes
	unlimitedBytes = 1 << 60
)

// checkRoomToOpen also tries a write, because free space does not show a quota or a disk that is read-only.
func (s *Server) checkRoomToOpen() error {
	if free := s.cfg.freeBytes(s.cfg.Dir); free < s.roomToOpenBytes() {
		return s.diskFull(free)
	}
	path := filepath.Join(s.cfg.Dir, ".probe")
	if err := cmp.Or(os.WriteFile(path, make([]byte, closeBelowBytes), 0o600), os.Remove(path)); err != nil {
		return unwritable(err)
	}
	return nil
}

func (s *Server) roomToOpenBytes() int64 {
	blocks := filepath.Join(s.cfg.Dir, server.JetStreamStoreDir, server.DEFAULT_GLOBAL_ACCOUNT, "streams", link.Stream, "msgs")
	return max(openFromBytes, leastRoomBytes-bytesIn(blocks))
}

func (s *Server) diskFull(freeBytes int64) error {
	return fmt.Errorf("the disk of %s has %d MB free, and %d MB are needed: make room there", s.cfg.Dir, freeBytes/1e6, (s.roomToOpenBytes()+1e6-1)/1e6)
}

func unwritable(err error) error {
	return fmt.Errorf("%w: check that the disk has room, and that this user can write there", err)
}

// freeBytes takes a disk that gives no size to have room.
func freeBytes(dir string) int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return unlimitedBytes
	}
	return int64(min(float64(disk.Bavail)*float64(disk.Bsize), unlimitedBytes))
}

// bytesIn adds up the files in dir, but not those in its folders.
func bytesIn(dir string) (sum int64) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			sum += info.Size()
		}
	}
	return sum
}
