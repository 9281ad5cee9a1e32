package history

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"sensed/detect/event"
	"sensed/radio/band"
)

// writeEvery allows 4 s for a slow SD card to write, so that a crash loses no more than 10 s.
const writeEvery = 6 * time.Second

// Config says where and what a Store records.
type Config struct {
	Dir       string
	Simulated bool
	// Origin dates the first sample of a recording or scene. If it is zero the source is live.
	Origin time.Time
	// Fingerprint identifies a recording. Its history replaces any that it had before.
	Fingerprint string
	// Import marks the analysis of a recording. It can run beside a daemon, and its rows stay hidden until Close(true).
	Import bool
	// Fused marks a hub. Its calls and minutes are written only up to an update with a Mark, and together with that.
	Fused bool
	// MaxAge and MaxBytes bound the history, unless they are zero.
	MaxAge   time.Duration
	MaxBytes int64
	// Settings, if set, returns the settings in force, to be stored as JSON whenever they change.
	Settings func() any
	// Health, if set, is told when writing starts to fail, and nil when it works again.
	Health func(error)
	Log    *slog.Logger

	// wall and uptime are the clocks, of which the first may step.
	wall   func() time.Time
	uptime func() time.Duration
}

// Store records one run of the daemon, or one analysis. It is safe for concurrent use.
type Store struct {
	cfg  Config
	path string

	mu      sync.Mutex
	journal journal
	// marked is what a hub had not written at its latest mark.
	marked batch
	// reader is nil while the database cannot be opened. damaged is what it found wrong.
	reader  *Reader
	damaged error

	// writing guards the fields from db to prunedAt.
	writing sync.Mutex
	db      *sql.DB
	// registered says that the source is in the database. named and settings are what was last stored of those.
	registered bool
	named      []band.Channel
	settings   string
	wroteAt    time.Duration
	prunedAt   time.Duration

	failing        atomic.Bool
	lockFile       *os.File
	writeNow, stop chan struct{}
	running        sync.WaitGroup
}

// Start makes a daemon's store write every few seconds. An import writes as its queue fills.
func (s *Store) Start() {
	s.running.Go(func() {
		tick := time.NewTicker(writeEvery)
		defer tick.Stop()
		for {
			// A fault was reported, and the next write tries again.
			_ = s.Flush()
			select {
			case <-tick.C:
			case <-s.writeNow:
			case <-s.stop:
				return
			}
		}
	})
}

// Flush writes what has gathered.
func (s *Store) Flush() error { return s.flush(false) }

// Open prepares to record. A daemon holds LockDir first, and is refused only by
// a newer schema: any other fault goes to Health, and is tried again.
func Open(cfg Config) (*Store, error) {
	if began := time.Now(); cfg.wall == nil {
		cfg.wall, cfg.uptime = time.Now, func() time.Duration { return time.Since(began) }
	}
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	s := &Store{
		cfg: cfg, path: Path(cfg.Dir, cfg.Simulated), prunedAt: -pruneEvery,
		writeNow: make(chan struct{}, 1), stop: make(chan struct{}),
		journal: journal{fused: cfg.Fused, source: rand.Int64N(1 << 47), onAir: map[uint64]*call{}, latest: map[Key]*call{}},
	}
	if s.journal.originMS = float64(cfg.Origin.UnixMilli()); cfg.Origin.IsZero() {
		s.journal.now = cfg.wall
	}
	if !cfg.Import {
		// The rest is left to the writer, so that a slow disk does not delay the start.
		db, version, err := openToRead(s.path)
		if errors.Is(err, errNewer) {
			return nil, explain(s.path, err)
		} else if err == nil && version < schemaVersion {
			db.Close()
		} else if err == nil {
			s.reader = &Reader{db: db, path: s.path, simulated: cfg.Simulated}
		}
		return s, nil
	}
	var err error
	if s.lockFile, err = lock(s.path+"."+cfg.Fingerprint+".lock", os.O_CREATE, syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, fmt.Errorf("%s: the same recording is being analysed into it: wait for that to end", s.path)
	} else if err == nil {
		err = s.connect()
	}
	if err != nil {
		s.release()
		return nil, explain(s.path, err)
	}
	return s, nil
}

// Observe takes updates and alerts. Only an import or a hub can be made to wait for the disk.
func (s *Store) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		s.update(e)
	case event.Alert:
		s.addAlert(e)
	}
}

func (s *Store) update(u *event.Update) {
	s.mu.Lock()
	if s.journal.observe(u); u.Mark != nil {
		s.marked = s.journal.batch()
		s.marked.mark = u.Mark
	}
	filling := len(s.journal.ended) > maxEnded/5 || s.journal.parts-s.journal.partsWritten > maxMinutes/5
	s.mu.Unlock()
	// Only a source that outruns the clock can fill the queue between two writes.
	// After a failure, the next try is left to the timer.
	switch {
	case !filling || s.cfg.Origin.IsZero() || s.failing.Load() || s.cfg.Fused && u.Mark == nil:
	case s.cfg.Import || s.cfg.Fused:
		_ = s.flush(false) // Close reports a fault that lasts.
	default:
		select {
		case s.writeNow <- struct{}{}:
		default:
		}
	}
}

// addAlert records an alert, or a change in the one with its ID.
func (s *Store) addAlert(a event.Alert) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := &s.journal
	if len(j.alerts) == maxAlerts {
		j.alerts = j.alerts[1:]
		j.status.DroppedAlerts++
	}
	j.alerts = append(j.alerts, a)
}

// Status holds the history's metrics.
type Status struct {
	SizeBytes                                           int64
	DroppedTransmissions, DroppedMinutes, DroppedAlerts uint64
	FailedWrites                                        uint64
}

func (s *Store) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.journal.status
}

// Close writes what is left. If an import is not whole, its rows stay hidden and any earlier analysis of its recording stays in force.
func (s *Store) Close(whole bool) error {
	close(s.stop)
	s.running.Wait()
	defer s.release()
	if (s.cfg.Import || s.cfg.Fused) && !whole {
		return nil
	}
	if lost := s.Status(); s.cfg.Import && lost.DroppedMinutes+lost.DroppedTransmissions > 0 {
		return explain(s.path, errors.New("it could not be written in time"))
	}
	return s.flush(true)
}

func (s *Store) release() {
	s.disconnect()
	if s.lockFile != nil {
		os.Remove(s.lockFile.Name())
		s.lockFile.Close()
	}
}

func (s *Store) connect() (err error) {
	if s.db == nil {
		if s.db, err = openToWrite(s.path); err != nil {
			return err
		}
	}
	s.mu.Lock()
	readable := s.reader != nil
	s.mu.Unlock()
	if readable {
		return nil
	}
	db, _, err := openToRead(s.path)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reader = &Reader{db: db, path: s.path, simulated: s.cfg.Simulated}
	return nil
}

func (s *Store) disconnect() {
	s.mu.Lock()
	reader := s.reader
	s.reader, s.damaged = nil, nil
	s.mu.Unlock()
	// The writer closes last, since only it can fold the log into the file.
	if reader != nil {
		reader.Close()
	}
	if s.db != nil {
		s.db.Close()
	}
	s.db, s.registered, s.named, s.settings = nil, false, nil, ""
}

// flush writes what has gathered, to a new database if the old one is corrupt.
func (s *Store) flush(last bool) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	err := s.damaged
	s.mu.Unlock()
	if err == nil {
		err = s.write(last)
	}
	if corrupt(err) && !s.cfg.Import {
		s.disconnect()
		if aside, moveErr := setAside(s.path); moveErr == nil {
			s.cfg.Log.Warn("the history is corrupt, so a new one is begun", "error", err, "kept_as", aside)
			err = s.write(last)
		}
	}
	if err = explain(s.path, err); err != nil {
		s.mu.Lock()
		s.journal.status.FailedWrites++
		s.mu.Unlock()
	}
	if s.failing.Swap(err != nil) != (err != nil) {
		if err != nil {
			s.cfg.Log.Error("history cannot be written, and sensing goes on", "error", err)
		} else {
			s.cfg.Log.Info("history is written again")
		}
		if s.cfg.Health != nil {
			s.cfg.Health(err)
		}
	}
	return err
}

// Read calls read with a view of the history that includes what is not yet written.
func (s *Store) Read(read func(*Reader) error) error {
	s.mu.Lock()
	view := Reader{path: s.path, simulated: s.cfg.Simulated}
	if s.reader != nil {
		view.db = s.reader.db
	}
	view.unwritten = s.journal.batch()
	s.mu.Unlock()
	err := read(&view)
	if corrupt(err) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.reader != nil && s.reader.db == view.db {
			s.damaged = err
		}
	}
	return err
}

// readStored is like Read, but first opens and migrates the database if the writer has not yet done so.
func (s *Store) readStored(read func(*Reader) error) error {
	s.writing.Lock()
	err := s.connect()
	s.writing.Unlock()
	if err != nil {
		return explain(s.path, err)
	}
	return s.Read(read)
}
