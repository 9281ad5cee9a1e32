package clip

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/renameio/v2"

	"sensed/detect/event"
	"sensed/dsp/am"
	"sensed/dsp/iq"
	"sensed/internal/audio/wav"
	"sensed/radio"
	"sensed/radio/band"
	"sensed/radio/iqfile"
)

const (
	// LeastQuotaBytes holds the longest clip.
	LeastQuotaBytes = 40e6
	// indexExt is written last, so a clip that has it is whole.
	indexExt = ".json"
	// overheadBytes allows for the headers, the index and the file system's rounding.
	overheadBytes = 16 << 10
)

// ownFile matches a clip's files, finished or not, and gives its ID and number.
// Clips are ordered by that number, since the clock may have been wrong.
var ownFile = regexp.MustCompile(`^\.?((\d{6,18})_\d{8}T\d{6}Z_[\d.]*\d(?:_simulated)?)\.(?:wav|sigmf|json)\d*$`)

var exts = []string{indexExt, AudioExt, SigMFExt}

// Store is a directory of clips under a quota. It touches no other file there.
type Store struct {
	dir string
	// quotaBytes is 0 in a store that is only read.
	quotaBytes int64
	// lastNumber belongs to the one goroutine that saves.
	lastNumber int64
	// claim, if set, makes room on the disk for a clip.
	claim func(bytes int64) error

	mu sync.Mutex
	// clips is oldest first.
	clips                 []stored
	bytes, saved, evicted int64

	dropped, droppedBlocks atomic.Int64
}

type stored struct {
	Clip
	number, bytes int64
}

// OpenStore makes dir, lists the clips in it, and deletes what a crash left unfinished.
func OpenStore(dir string, quotaBytes int64) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return load(dir, quotaBytes)
}

// ReadStore lists the clips that earlier runs have left in dir. Only GiveUp changes anything there.
func ReadStore(dir string) (*Store, error) { return load(dir, 0) }

// Recording reports whether clips can be added.
func (s *Store) Recording() bool { return s.quotaBytes > 0 }

func (s *Store) Counts() Counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Counts{Bytes: s.bytes, Saved: s.saved, Evicted: s.evicted, Dropped: s.dropped.Load(), DroppedBlocks: s.droppedBlocks.Load()}
}

func load(dir string, quotaBytes int64) (*Store, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, quotaBytes: quotaBytes}
	for _, entry := range entries {
		m := ownFile.FindStringSubmatch(entry.Name())
		if m == nil {
			continue
		}
		c := stored{bytes: s.size(m[1])}
		c.number, _ = strconv.ParseInt(m[2], 10, 64) // The pattern bounds it.
		s.lastNumber = max(s.lastNumber, c.number)
		text, err := os.ReadFile(s.path(m[1], indexExt))
		switch {
		case errors.Is(err, fs.ErrNotExist) || entry.Name()[0] == '.':
			if s.Recording() {
				_ = os.Remove(filepath.Join(dir, entry.Name())) // The next start tries again.
			}
		case entry.Name() == m[1]+indexExt:
			// A clip whose index is damaged is still listed by its name, and evicted in its turn.
			_ = json.Unmarshal(text, &c.Clip)
			c.ID = m[1]
			s.clips, s.bytes = append(s.clips, c), s.bytes+c.bytes
		}
	}
	slices.SortFunc(s.clips, func(a, b stored) int { return cmp.Compare(a.number, b.number) })
	return s, nil
}

func (s *Store) path(id, ext string) string { return filepath.Join(s.dir, id+ext) }

func (s *Store) size(id string) (bytes int64) {
	for _, ext := range exts {
		if stat, err := os.Stat(s.path(id, ext)); err == nil {
			bytes += stat.Size()
		}
	}
	return bytes
}

// Clips returns a copy of the list, newest first.
func (s *Store) Clips() []Clip {
	s.mu.Lock()
	defer s.mu.Unlock()
	list := make([]Clip, len(s.clips))
	for i, c := range s.clips {
		list[len(list)-1-i] = c.Clip
	}
	return list
}

// Open opens a file of a listed clip, and no other.
func (s *Store) Open(id, ext string) (*os.File, error) {
	s.mu.Lock()
	listed := slices.ContainsFunc(s.clips, func(c stored) bool { return c.ID == id })
	s.mu.Unlock()
	if !listed || !slices.Contains(exts, ext) {
		return nil, fs.ErrNotExist
	}
	return os.Open(s.path(id, ext))
}

// save writes an excerpt, after making room for it.
func (s *Store) save(ex *excerpt) error {
	sound, err := ex.audio()
	if err != nil {
		return err
	}
	c := stored{number: s.lastNumber + 1, Clip: Clip{
		Channel: ex.call.Name, FrequencyHz: ex.call.FrequencyHz, Reason: ex.reason, CauseUID: ex.call.UID, Simulated: ex.source.Simulated, GainDB: ex.call.GainDB.Pointer(),
		DurationS: event.Duration(float64(len(ex.iq)) / ex.converter.RateHz).Round(time.Millisecond).Seconds(),
		KeyUpS:    event.Duration(ex.call.StartS - ex.firstS).Round(time.Millisecond).Seconds(),
	}}
	if c.Start = ex.call.Start.Add(-event.Duration(c.KeyUpS)); ex.call.Start.IsZero() {
		c.Start = time.Now().Add(-event.Duration(c.DurationS)).Round(time.Millisecond).UTC()
	}
	c.ID = fmt.Sprintf("%06d_%s_%s", c.number, c.Start.Format("20060102T150405Z"), c.Channel)
	description := fmt.Sprintf("Transmission on %s (%s)", c.Channel, c.Reason)
	if c.Simulated {
		c.ID, description = c.ID+"_simulated", "Simulated. "+description
	}
	audio := wav.File(sound, am.RateHz, description)
	index, err := json.Marshal(c.Clip)
	if err != nil {
		return err
	}
	// Each segment has a capture in the metadata.
	const captureBytes = 200
	bytes := int64(len(ex.iq)*iq.CF32.Size() + len(audio) + len(ex.segments)*captureBytes + overheadBytes)
	if !s.makeRoom(bytes, isEmergency(c.FrequencyHz, c.Reason)) {
		return errors.New("clips of the emergency channel fill the quota: raise --clip-quota, or move them away and restart")
	}
	if s.claim != nil {
		if err := s.claim(bytes); err != nil {
			return err
		}
	}
	s.lastNumber++
	if err = s.writeSigMF(ex, c.Clip, description); err == nil {
		err = s.writeFile(c.ID, AudioExt, audio)
	}
	if err == nil {
		err = s.writeFile(c.ID, indexExt, index)
	}
	if err != nil {
		s.remove(c.ID)
		return err
	}
	c.bytes = s.size(c.ID)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clips, s.bytes, s.saved = append(s.clips, c), s.bytes+c.bytes, s.saved+1
	return nil
}

func (s *Store) writeFile(id, ext string, content []byte) error {
	return renameio.WriteFile(s.path(id, ext), content, 0o666, renameio.WithTempDir(s.dir))
}

func (s *Store) writeSigMF(ex *excerpt, c Clip, description string) error {
	rateHz := ex.converter.RateHz
	info := radio.Info{Name: ex.source.Name, Format: iq.CF32, CenterHz: c.FrequencyHz + ex.shiftHz, RateHz: rateHz, Simulated: c.Simulated}
	if !ex.call.Start.IsZero() {
		info.Start = c.Start
	}
	w, err := iqfile.Create(s.path(c.ID, SigMFExt), info, description)
	if err != nil {
		return err
	}
	defer w.Abort()
	for _, seg := range ex.segments {
		block := iq.Block{First: int64(seg.from), Format: iq.CF32, Data: make([]byte, (seg.to-seg.from)*iq.CF32.Size())}
		iq.CF32.Encode(block.Data, ex.iq[seg.from:seg.to])
		if err := w.Write(block); err != nil {
			return err
		}
	}
	keyUp := max(0, int64(c.KeyUpS*rateHz))
	keyDown := int64(len(ex.iq))
	if ex.ended {
		keyDown = int64((c.KeyUpS + ex.call.DurationS) * rateHz)
	}
	w.Annotate(iqfile.Annotation{
		First: keyUp, Samples: keyDown - keyUp, Label: c.Channel, Comment: c.Reason,
		Extra: map[string]any{"kind": ex.call.Kind, "cn0_dbhz": ex.call.CN0DBHz, "gain_db": c.GainDB},
	})
	return w.Close()
}

// isEmergency goes by the channel, since a clip's reason may be another alert, or that the channel was chosen.
func isEmergency(frequencyHz float64, reason string) bool {
	return band.NearGuard(frequencyHz) && reason != event.AlertInterference
}

// makeRoom evicts the oldest routine clips, and then, but only for an emergency, the oldest emergencies. If that would not do, it evicts none.
func (s *Store) makeRoom(bytes int64, forEmergency bool) bool {
	s.mu.Lock()
	evicted, left := map[string]bool{}, s.bytes
	for _, emergencies := range []bool{false, forEmergency} {
		for _, c := range s.clips {
			if left+bytes > s.quotaBytes && isEmergency(c.FrequencyHz, c.Reason) == emergencies && !evicted[c.ID] {
				evicted[c.ID], left = true, left-c.bytes
			}
		}
	}
	if left > 0 && left+bytes > s.quotaBytes {
		s.mu.Unlock()
		return false
	}
	s.clips = slices.DeleteFunc(s.clips, func(c stored) bool { return evicted[c.ID] })
	s.bytes, s.evicted = left, s.evicted+int64(len(evicted))
	s.mu.Unlock()
	for id := range evicted {
		s.remove(id)
	}
	return true
}

// SetClaim gives the function that makes room on the disk before each write, or says why there is none. It must precede recording.
func (s *Store) SetClaim(claim func(bytes int64) error) { s.claim = claim }

// GiveUp deletes the oldest of the clips that pick accepts, until so many bytes are free or none is left. It returns how many are.
func (s *Store) GiveUp(bytes int64, pick func(c Clip, emergency bool) bool) (freed int64) {
	var evicted []string
	s.mu.Lock()
	s.clips = slices.DeleteFunc(s.clips, func(c stored) bool {
		if freed >= bytes || !pick(c.Clip, isEmergency(c.FrequencyHz, c.Reason)) {
			return false
		}
		evicted, freed = append(evicted, c.ID), freed+c.bytes
		return true
	})
	s.bytes, s.evicted = s.bytes-freed, s.evicted+int64(len(evicted))
	s.mu.Unlock()
	for _, id := range evicted {
		s.remove(id)
	}
	return freed
}

// remove deletes the index first, so that the next start deletes whatever is left.
func (s *Store) remove(id string) {
	for _, ext := range exts {
		_ = os.Remove(s.path(id, ext))
	}
}
