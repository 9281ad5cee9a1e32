package history

import (
	"cmp"
	"context"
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
	// Fingerprint identifies a recording. Once it is complete, its result replaces any that it had before.
	Fingerprint string
	// Import marks the analysis of a recording. It can run beside a daemon, and its rows stay hidden until Close(true).
	Import bool
	// Fused marks a hub. Its calls and minutes are written only up to an update with a Mark, and together with that.
	Fused bool
	// MaxAge and MaxBytes bound the history, unless they are zero.
	MaxAge   time.Duration
	MaxBytes int64
	// Settings, if set, returns the settings in force, to be stored as JSON whenever they change. Readers call it too.
	Settings func() any
	// Health, if set, is told when writing starts to fail, and nil when it works again.
	Health func(error)
	// Damaged, if set, is told of damage at each write while the damaged file is there, and then "".
	Damaged func(string)
	Log     *slog.Logger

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
	damage Damage

	// Each read holds opening, so that the file is not opened or replaced beneath it. To change the three fields below, hold writing too.
	opening sync.RWMutex
	// reader is nil while the database is not open for writing.
	reader *Reader
	// mends counts the salvages. unmended is set if the last one failed.
	mends    int
	unmended *Damage

	// writing guards the fields from db to lockFile.
	writing sync.Mutex
	db      *sql.DB
	file    os.FileInfo
	// checked says that the file's pages were looked at, and disorder what is wrong with them.
	checked  bool
	disorder error
	// mendedAt is the uptime of the last salvage, and toldDamage what Config.Damaged was last told.
	mendedAt   time.Duration
	toldDamage string
	// replaces says that the recording has an earlier result.
	replaces bool
	// registered says that the source is in the database. named and settings are what was last stored of those.
	registered bool
	named      []band.Channel
	settings   string
	agedAt     time.Duration
	indexedAt  time.Duration
	prunedAt   time.Duration
	lockFile   *os.File

	// complete says that a recording has ended, and replaced that its result is in force.
	failing, complete, replaced atomic.Bool
	writeNow                    chan struct{}
	// open is done from the start of Close.
	open    context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
}

// Start makes a daemon's store write every few seconds, and look for damage now and then. An import writes as its queue fills.
func (s *Store) Start() {
	// Their faults are reported, and the next round tries again.
	s.running.Go(func() {
		_ = s.Flush()
		s.running.Go(func() {
			_ = s.check(s.open)
			s.repeat(checkEvery, nil, func() { _ = s.check(s.open) })
		})
		s.repeat(writeEvery, s.writeNow, func() { _ = s.Flush() })
	})
}

func (s *Store) repeat(every time.Duration, now <-chan struct{}, do func()) {
	tick := time.NewTicker(every)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
		case <-now:
		case <-s.open.Done():
			return
		}
		do()
	}
}

// wake asks the writer not to wait for its timer.
func (s *Store) wake() {
	select {
	case s.writeNow <- struct{}{}:
	default:
	}
}

// Open prepares to record. A daemon holds LockDir first, and is refused only by a newer
// schema, or by an analysis of the same recording: any other fault goes to Health, and is tried again.
func Open(cfg Config) (*Store, error) {
	if began := time.Now(); cfg.wall == nil {
		cfg.wall, cfg.uptime = time.Now, func() time.Duration { return time.Since(began) }
	}
	cfg.Log = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler))
	s := &Store{
		cfg: cfg, path: Path(cfg.Dir, cfg.Simulated), prunedAt: -pruneEvery, indexedAt: -holdFor,
		writeNow: make(chan struct{}, 1),
		journal:  journal{fused: cfg.Fused, source: rand.Int64N(1 << 47), onAir: map[uint64]*call{}, latest: map[Key]*call{}, artefacts: newArtefactQueue()},
	}
	if s.journal.originMS = float64(cfg.Origin.UnixMilli()); cfg.Origin.IsZero() {
		s.journal.now = cfg.wall
	}
	s.open, s.stop = context.WithCancel(context.Background())
	var err error
	if cfg.Import || cfg.Fingerprint != "" {
		if s.lockFile, err = lock(s.path+"."+cfg.Fingerprint+".lock", os.O_CREATE, syscall.LOCK_NB); errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("%s: the same recording is being analysed into it: wait for that to end", s.path)
		}
	}
	if !cfg.Import {
		// The rest is left to the writer, so that a slow disk does not delay the start.
		_ = finishSalvage(s.path) // The writer tries again.
		var probe *Reader
		if probe, err = openToRead(s.path); err == nil {
			probe.Close()
		} else if !errors.Is(err, errNewer) {
			err = nil
		}
	} else if err == nil {
		err = s.mending(s.connect)
	}
	if err != nil {
		s.release()
		return nil, explain(s.path, err)
	}
	return s, nil
}

// Observe takes updates, alerts and interference. Only an import or a hub can be made to wait for the disk.
func (s *Store) Observe(e event.Event) {
	switch e := e.(type) {
	case *event.Update:
		s.update(e)
	case event.Alert:
		s.addAlert(e)
	case event.InterferenceEvent:
		s.addInterference(e)
	case event.OngoingInterference:
		s.addInterference(e...)
	}
}

func (s *Store) addInterference(events ...event.InterferenceEvent) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.journal.addInterference(events...)
}

// Origin returns the date that is given to the first sample of a source that has none.
func (s *Store) Origin() time.Time { return s.cfg.Origin }

func (s *Store) update(u *event.Update) {
	s.mu.Lock()
	if s.journal.observe(u); u.Mark != nil {
		s.marked = s.journal.batch()
		s.marked.mark = u.Mark
	}
	filling := len(s.journal.ended) > maxEnded/5 || len(s.journal.artefacts.waiting) > maxArtefacts/5 || s.journal.parts-s.journal.partsWritten > maxMinutes/5
	s.mu.Unlock()
	// Only a source that outruns the clock can fill the queue between two writes.
	// After a failure, the next try is left to the timer.
	switch {
	case !filling || s.cfg.Origin.IsZero() || s.failing.Load() || s.cfg.Fused && u.Mark == nil:
	case s.cfg.Import || s.cfg.Fused:
		_ = s.Flush() // Close reports a fault that lasts.
	default:
		s.wake()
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
	SizeBytes                                                             int64
	DroppedTransmissions, DroppedMinutes, DroppedAlerts, DroppedArtefacts uint64
	DroppedHealth, FailedWrites                                           uint64
	// Damage is zero where there was none.
	Damage Damage
}

func (s *Store) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.journal.status
	status.Damage = s.damage
	return status
}

// Close writes what is left. If an import is not whole, its rows stay hidden and any earlier analysis of its recording stays in force.
func (s *Store) Close(whole bool) error {
	s.stop()
	s.running.Wait()
	defer s.release()
	if (s.cfg.Import || s.cfg.Fused) && !whole {
		return nil
	}
	if lost := s.Status(); s.cfg.Import && lost.DroppedMinutes+lost.DroppedTransmissions > 0 {
		return explain(s.path, errors.New("it could not be written in time"))
	}
	if s.cfg.Import {
		s.Complete()
	}
	err := s.Flush()
	if s.replaces && !s.replaced.Load() {
		s.cfg.Log.Info("the replay was not complete, so the history keeps the recording's earlier result")
	}
	return err
}

func (s *Store) release() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.opening.Lock()
	defer s.opening.Unlock()
	s.disconnect()
	s.unlock()
}

// unlock lets others analyse the recording.
func (s *Store) unlock() {
	if s.lockFile != nil {
		os.Remove(s.lockFile.Name())
		s.lockFile.Close()
		s.lockFile = nil
	}
}

// connect opens the database for writing, unless it is open. The caller holds s.writing.
func (s *Store) connect() (err error) {
	if s.db != nil {
		return nil
	}
	// Writing to a file whose pages are in disorder can destroy sound ones.
	if !s.checked {
		if err := s.view(func(r *Reader) error { return r.ask(s.open, `quick_check(1)`) }); damaged(err) {
			s.disorder = err
		} else if err != nil && s.open.Err() == nil {
			return err
		}
		s.checked = true
	}
	if s.disorder != nil {
		return s.disorder
	}
	s.opening.Lock()
	defer s.opening.Unlock()
	if s.db, err = openToWrite(s.path); err == nil {
		s.reader, err = openToRead(s.path)
	}
	if err == nil {
		s.file, err = os.Stat(s.path)
	}
	if err != nil {
		s.disconnect()
	}
	return err
}

func (s *Store) disconnect() {
	// The writer closes last, since only it can fold the log into the file.
	if s.reader != nil {
		s.reader.Close()
	}
	if s.db != nil {
		s.db.Close()
	}
	s.db, s.reader, s.registered, s.named, s.settings = nil, nil, false, nil, ""
}

// mending calls do. If that meets damage, it salvages the history and calls it again.
func (s *Store) mending(do func() error) error {
	err := do()
	if damaged(err) {
		s.mend(err)
		err = do()
	}
	return err
}

// Flush writes what has gathered.
func (s *Store) Flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.mending(s.write)
	s.tellDamage()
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
// If that meets damage, it waits for the history to be salvaged, and calls it again.
func (s *Store) Read(read func(*Reader) error) error {
	s.opening.RLock()
	mends := s.mends
	s.opening.RUnlock()
	err := s.view(read)
	if !damaged(err) {
		return err
	}
	s.writing.Lock()
	if s.mends == mends {
		s.mend(err)
	}
	s.writing.Unlock()
	s.wake()
	return s.view(read)
}

func (s *Store) view(read func(*Reader) error) error {
	s.opening.RLock()
	defer s.opening.RUnlock()
	view := Reader{path: s.path, version: schemaVersion}
	if s.reader != nil {
		view = *s.reader
	} else if r, err := openToRead(s.path); err == nil {
		defer r.Close()
		view = *r
	} else if !errors.Is(err, ErrEmpty) {
		return explain(s.path, err)
	}
	if view.simulated, view.unmended, view.settings = s.cfg.Simulated, s.unmended, s.cfg.Settings; !s.replaced.Load() {
		view.playing = s.cfg.Fingerprint
	}
	s.mu.Lock()
	view.unwritten = s.journal.batch()
	view.unwritten.onAir, view.unwritten.health = s.journal.callsOnAir(), s.journal.health.unwritten()
	s.mu.Unlock()
	return read(&view)
}
