package reserve

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The reserve is a tenth of the disk, within these bounds. The least holds the history's write-ahead log of 2 MB twice.
	leastBytes, mostBytes = 4e6, 100e6
	// checkEvery is well under the 6 s between the history's writes.
	checkEvery = time.Second
	// A disk that stays full is mentioned in the log every logEvery.
	logEvery = time.Hour
)

// Rank orders what is given up.
type Rank int

const (
	Spectrogram Rank = iota
	RoutineClips
	AlertClips
	// EmergencyClips go only while the history cannot be written.
	EmergencyClips
	ranks
)

func (r Rank) String() string {
	return [...]string{"spectrogram", "routine clips", "alert clips", "emergency clips"}[r]
}

// Donor deletes at least so many bytes of its oldest data, if it has them, and returns how many it deleted.
type Donor func(bytes int64) int64

// Keeper keeps the reserve of one directory's disk. It is safe for concurrent use.
type Keeper struct {
	dir    string
	donors [ranks][]Donor
	// space is replaced in tests.
	space          func() (freeBytes, totalBytes int64, err error)
	historyFailing atomic.Bool

	mu sync.Mutex
	// short says that the reserve has cost something, and that the disk has not had ample room since.
	short bool
	// givenUp counts the bytes of each rank since they were last logged.
	givenUp [ranks]int64
}

func NewKeeper(dir string) *Keeper {
	return &Keeper{dir: dir, space: func() (int64, int64, error) { return space(dir) }}
}

func space(dir string) (freeBytes, totalBytes int64, err error) {
	var s unix.Statfs_t
	if err = unix.Statfs(dir, &s); os.Geteuid() == 0 {
		// The blocks that a file system sets aside are root's to use.
		s.Bavail = s.Bfree
	}
	return int64(s.Bavail) * int64(s.Bsize), int64(s.Blocks) * int64(s.Bsize), err
}

// Add names a store that gives way, after those of its rank that were added before. It must precede all other use.
func (k *Keeper) Add(rank Rank, donor Donor) { k.donors[rank] = append(k.donors[rank], donor) }

// SetHistoryFailing says whether the history's writes fail.
func (k *Keeper) SetHistoryFailing(failing bool) { k.historyFailing.Store(failing) }

// room returns the free bytes and the reserve. Both are 0 for a disk that does not tell its size.
func (k *Keeper) room() (freeBytes, reserveBytes int64) {
	freeBytes, totalBytes, err := k.space()
	if err != nil || totalBytes <= 0 {
		return 0, 0
	}
	return freeBytes, max(leastBytes, min(totalBytes/10, mostBytes))
}

// Claim makes room for so many bytes above the reserve, at the cost of data of up to a rank, or says why it cannot.
func (k *Keeper) Claim(rank Rank, bytes int64) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, reserveBytes := k.room(); reserveBytes > 0 && !k.free(reserveBytes+bytes, rank) {
		k.short = true
		return fmt.Errorf("the last %.0f MB on the disk of %s are kept for the history: make room there", float64(reserveBytes)/1e6, k.dir)
	}
	return nil
}

// free gives up data of up to a rank until the disk has so many bytes free, and reports whether it has. The caller holds k.mu.
func (k *Keeper) free(wantBytes int64, upTo Rank) bool {
	freeBytes, _ := k.room()
	for rank := range upTo + 1 {
		for _, giveUp := range k.donors[rank] {
			if freeBytes < wantBytes {
				// A file system may take a while to show what was deleted, so the donor's count stands in until then.
				freed := giveUp(wantBytes - freeBytes)
				k.short, k.givenUp[rank], freeBytes = k.short || freed > 0, k.givenUp[rank]+freed, freeBytes+freed
			}
		}
	}
	return freeBytes >= wantBytes
}

// restore makes up the reserve. It returns an error for as long as the disk is short of room.
func (k *Keeper) restore() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	freeBytes, reserveBytes := k.room()
	if !k.free(reserveBytes, AlertClips) && k.historyFailing.Load() {
		// The history needs only the least reserve to go on. With that much free, its fault is another.
		k.free(leastBytes, EmergencyClips)
	}
	if !k.short {
		return nil
	}
	// Stores that make their own room keep the disk just above the reserve, which must not look like a recovery.
	k.short = freeBytes < reserveBytes*3/2
	return fmt.Errorf("the disk of %s is nearly full, so their oldest are deleted to keep %.0f MB free for the history: make room there", k.dir, float64(reserveBytes)/1e6)
}

// Watch restores the reserve until ctx is done. It tells health when the disk becomes short of room, and nil when that ends.
// health is called with no lock held, so it may wait for a store that is claiming room.
func (k *Keeper) Watch(ctx context.Context, log *slog.Logger, health func(error)) {
	tick := time.NewTicker(checkEvery)
	defer tick.Stop()
	var short bool
	var loggedAt [ranks]time.Time
	for {
		if err := k.restore(); short != (err != nil) {
			if short = err != nil; short {
				log.Warn("the disk is nearly full, so the oldest spectrogram and clips make room for the history", "dir", k.dir)
			} else {
				log.Info("the disk has room again", "dir", k.dir)
			}
			health(err)
		}
		for rank := range ranks {
			if due := rank == EmergencyClips || !short || time.Since(loggedAt[rank]) >= logEvery; due {
				if bytes := k.takeGivenUp(rank); bytes > 0 {
					loggedAt[rank] = time.Now()
					log.Warn("deleted the oldest "+rank.String()+" to keep room for the history", "bytes", bytes)
				}
			}
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return
		}
	}
}

// Short reports whether the reserve has lately cost any data.
func (k *Keeper) Short() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.short
}

func (k *Keeper) takeGivenUp(rank Rank) (bytes int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	bytes, k.givenUp[rank] = k.givenUp[rank], 0
	return bytes
}
