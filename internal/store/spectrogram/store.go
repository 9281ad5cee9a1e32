package spectrogram

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"sensed/detect/event"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// queuedBatches may wait for the disk. They hold five minutes, in 1.7 MB for a dongle.
	queuedBatches = 6
	// A batch that slices have not filled is written after longestWait, as when the radio is down or a replay is slow.
	longestWait = 53 * time.Second
	// checkEvery is how often the writer looks for such a batch, and tries a failed write again.
	checkEvery = 2 * time.Second
)

// Config says where and what a Store records.
type Config struct {
	DataDir   string
	Simulated bool
	// MaxBytes bounds all series together, unless it is zero.
	MaxBytes int64
	// Live says that the radios cannot wait for the disk. Other sources do, and lose nothing.
	Live bool
	// Origin dates the first sample of a source that has no date.
	Origin time.Time
	// Fingerprint identifies a recording. Once it is complete, its result replaces any that it had before.
	// The caller makes sure that only one Store has it at a time.
	Fingerprint string
	// Import marks the analysis of a recording, which can run beside a daemon, and stays hidden until it is complete.
	Import bool
	// Step replaces the second of the finest tier, for a short recording. It must divide a second.
	Step time.Duration
	// Claim, if set, makes room on the disk before each write, or says why there is none.
	Claim func(bytes int64) error
	// Health, if set, is told when writing starts to fail, and nil when it works again.
	Health func(error)
	Log    *slog.Logger
}

// Counts are a Store's metrics.
type Counts struct {
	SizeBytes, FailedWrites int64
	// DroppedS is the observed time, summed over radios, that was never written.
	DroppedS float64
}

// Store records one run of the daemon, or one analysis. It is safe for concurrent use. Its Reader includes what is not yet written.
type Store struct {
	*Reader
	cfg Config

	mu sync.Mutex
	// gathering is nil until a slice comes, which was at gatheringSince.
	gathering      *batch
	gatheringSince time.Time
	queue          []record
	counts         Counts

	// writing guards series and the fields after it. To change the series' name, hold mu too.
	writing sync.Mutex
	series  series
	// prepared says that the directory is ready, and tidy that it needs no folding or eviction.
	prepared, tidy, published bool
	tidiedAt                  time.Time

	failing, complete atomic.Bool
	writeNow, closing chan struct{}
	running           sync.WaitGroup
}

// Open starts recording, and leaves the disk to its writer, so that a slow one does not delay the start. Close must follow.
func Open(cfg Config) *Store {
	cfg.Log, cfg.Step = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)), cmp.Or(cfg.Step, time.Second)
	s := &Store{Reader: NewReader(cfg.DataDir, cfg.Simulated), cfg: cfg, writeNow: make(chan struct{}, 1), closing: make(chan struct{})}
	s.unwritten, s.series = s.peek, series{dir: s.dir, name: liveSeries, claim: cfg.Claim}
	if cfg.Claim == nil {
		s.series.claim = func(int64) error { return nil }
	}
	if cfg.Fingerprint != "" {
		if _, err := os.Stat(s.dir.seriesPath(s.recording())); err == nil || cfg.Import {
			s.series.name = s.recording() + unfinished
		} else {
			s.series.name = s.recording()
		}
	}
	s.running.Go(s.run)
	return s
}

func (s *Store) recording() string { return "recording-" + s.cfg.Fingerprint }

// Offer adds a slice. Only a source that is not live can be made to wait for the disk.
func (s *Store) Offer(slice Slice) {
	at := slice.Middle
	if at.IsZero() {
		at = s.cfg.Origin.Add(event.Duration(slice.MiddleS))
	}
	s.mu.Lock()
	ended := s.gathering != nil && !s.gathering.add(&slice, at.UnixMilli())
	if ended {
		s.endBatch()
	}
	if s.gathering == nil {
		s.gathering, s.gatheringSince = newBatch(s.cfg.Step.Milliseconds()), time.Now()
		s.gathering.add(&slice, at.UnixMilli())
	}
	filling := len(s.queue) > queuedBatches/2
	s.mu.Unlock()
	switch {
	case !ended:
	case filling && !s.cfg.Live && !s.failing.Load():
		_ = s.flush() // It reports its own failure.
	default:
		s.wake()
	}
}

// endBatch queues what has gathered, and drops the oldest batch if the queue is full. The caller holds s.mu.
func (s *Store) endBatch() {
	if s.gathering != nil && len(s.gathering.lanes) > 0 {
		s.queue = append(s.queue, s.gathering.finish())
	}
	if s.gathering = nil; len(s.queue) > queuedBatches {
		for _, t := range s.queue[0].tiles {
			for _, r := range t.planes[Mean].rows {
				s.counts.DroppedS += float64(r.observedMS) / 1e3
			}
		}
		s.queue = slices.Delete(s.queue, 0, 1)
	}
}

func (s *Store) peek() (series string, batches []record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if batches = slices.Clone(s.queue); s.gathering != nil {
		batches = append(batches, s.gathering.peek())
	}
	return s.series.name, batches
}

func (s *Store) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.counts
}

// Complete says that a recording has been played to its end. The next write makes its result replace any earlier one.
func (s *Store) Complete() {
	s.endBatchOlderThan(0)
	s.complete.Store(true)
	s.wake()
}

// Close writes what is left. If a recording that is hidden was not complete, any earlier result stays in force.
func (s *Store) Close() error {
	close(s.closing)
	s.running.Wait()
	s.endBatchOlderThan(0)
	hidden := func() bool { return s.series.name == s.recording()+unfinished }
	var err error
	if !hidden() || s.complete.Load() {
		err = s.flush()
	}
	if hidden() {
		err = cmp.Or(err, os.RemoveAll(s.dir.seriesPath(s.series.name)))
	}
	return err
}

func (s *Store) endBatchOlderThan(age time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.gatheringSince) >= age {
		s.endBatch()
	}
}

func (s *Store) wake() {
	select {
	case s.writeNow <- struct{}{}:
	default:
	}
}

func (s *Store) run() {
	tick := time.NewTicker(checkEvery)
	defer tick.Stop()
	for {
		_ = s.flush() // It reports its own failure, and the next round tries again.
		select {
		case <-tick.C:
			s.endBatchOlderThan(longestWait)
		case <-s.writeNow:
		case <-s.closing:
			return
		}
	}
}

func (s *Store) flush() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	err := s.write()
	if err != nil {
		if _, fromDisk := errors.AsType[*os.PathError](err); fromDisk {
			err = fmt.Errorf("%w: check that the disk has room, and that this user can write there", err)
		}
		s.mu.Lock()
		s.counts.FailedWrites++
		s.mu.Unlock()
	}
	if s.failing.Swap(err != nil) != (err != nil) {
		if err != nil {
			s.cfg.Log.Error("the spectrogram cannot be written, and sensing goes on", "error", err)
		} else {
			s.cfg.Log.Info("the spectrogram is written again")
		}
		if s.cfg.Health != nil {
			s.cfg.Health(err)
		}
	}
	return err
}

func (s *Store) write() error {
	if err := s.prepare(); err != nil {
		return err
	}
	complete := s.complete.Load()
	// The disk's reserve or an analysis may have changed the size, even while nothing is written here.
	s.tidy = s.tidy && time.Since(s.tidiedAt) < longestWait
	for {
		if err := s.tidyUp(); err != nil {
			return err
		}
		r, found := s.oldest()
		if !found {
			break
		}
		var b recordBuilder
		for _, t := range r.tiles {
			b.add(t)
		}
		if err := s.series.append(0, r.id, &b); err != nil {
			return err
		}
		s.mu.Lock()
		s.queue, s.tidy = slices.DeleteFunc(s.queue, func(other record) bool { return other.id == r.id }), false
		s.mu.Unlock()
	}
	if complete && !s.published {
		return s.publish()
	}
	return nil
}

func (s *Store) oldest() (_ record, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return record{}, false
	}
	return s.queue[0], true
}

// prepare removes what a killed analysis of the same recording has left, and tells analyses a daemon's limit.
func (s *Store) prepare() (err error) {
	if s.prepared {
		return nil
	}
	if s.cfg.Fingerprint != "" {
		err = os.RemoveAll(s.dir.seriesPath(s.recording() + unfinished))
	}
	if err == nil && !s.cfg.Import && s.cfg.MaxBytes > 0 {
		err = s.dir.setMaxBytes(s.cfg.MaxBytes)
	}
	s.prepared = err == nil
	return err
}

// tidyUp folds the files that are full, and keeps to the limit.
func (s *Store) tidyUp() error {
	if s.tidy {
		return nil
	}
	foldErr := s.series.foldFull(false)
	sizeBytes, err := s.series.shrink(cmp.Or(s.cfg.MaxBytes, math.MaxInt64))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts.SizeBytes, s.tidy, s.tidiedAt = sizeBytes, foldErr == nil && err == nil, time.Now()
	return cmp.Or(foldErr, err)
}

// publish folds a whole recording into every tier, and puts it in the place of its earlier result.
func (s *Store) publish() error {
	if err := s.series.foldFull(true); err != nil {
		return err
	}
	// A result with holes replaces none that is whole.
	from, to := s.dir.seriesPath(s.series.name), s.dir.seriesPath(s.recording())
	if _, err := os.Stat(to); from != to && (err != nil || s.Counts().DroppedS == 0) {
		if err := os.RemoveAll(to); err != nil {
			return err
		}
		if err := unlessGone(os.Rename(from, to)); err != nil {
			return err
		}
		s.mu.Lock()
		s.series.name = s.recording()
		s.mu.Unlock()
	}
	s.published, s.tidy = true, false
	return s.tidyUp()
}
