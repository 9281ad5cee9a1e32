package uplink

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"sensed/internal/fleet/link"
)

const (
	// A segment is an 8-byte offset of its first unsent record, then records: length, CRC-32, bytes.
	// It is named by the number of its first report, so that one which a power cut has emptied still shows how far the numbers had got.
	segmentBytes, segmentHead, recordHead = 64 << 10, 8, 8
	segmentSuffix                         = ".spool"
	// maxUnsaved bounds the segments that are kept in memory while the disk fails.
	maxUnsaved = 16
)

// spool is a queue of records on disk. Beyond its bound it drops the oldest. It is safe for concurrent use.
type spool struct {
	dir      string
	maxBytes int64
	lock     *os.File

	mu       sync.Mutex
	segments []*segment
	// head takes new records, unless it is nil.
	head           *segment
	last           uint64
	records, bytes int64
	dropped        uint64
	// lastSeq is the number of the last report that had been spooled at opening.
	lastSeq uint64
	// damaged counts the segments that were found with holes then.
	damaged uint64
	// marker is an empty segment whose name is the number of the last report that could not be written, or nil.
	marker *segment
}

type segment struct {
	number uint64
	// data is in memory while the segment is being filled or sent, or is unsaved.
	data             []byte
	file             *os.File
	unsaved, damaged bool
	sent             int
	records, bytes   int64
}

func openSpool(dir string, maxBytes int64) (*spool, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	s := &spool{dir: dir, maxBytes: maxBytes}
	if s.lock, err = os.Open(dir); err != nil {
		return nil, err
	}
	if syscall.Flock(int(s.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		s.lock.Close()
		return nil, fmt.Errorf("another station uses %s", dir)
	}
	for _, entry := range entries {
		digits, ours := strings.CutSuffix(entry.Name(), segmentSuffix)
		number, err := strconv.ParseUint(digits, 16, 64)
		if !ours || err != nil {
			continue
		}
		g := &segment{number: number}
		s.last, s.segments = number, append(s.segments, g)
		if s.load(g); g.damaged {
			s.damaged++
		}
		g.unload()
	}
	if s.last > 0 {
		s.lastSeq = s.lastNumber()
	}
	return s, nil
}

// lastNumber returns that of the last report in the last segment. A torn one after it counts too.
func (s *spool) lastNumber() uint64 {
	data, _ := os.ReadFile(s.path(s.segments[len(s.segments)-1])) // If it cannot be read, its name serves.
	g, number, whole := segment{data: data}, s.last, 0
	for record, end := g.next(segmentHead); record != nil; record, end = g.next(end) {
		if m, err := link.Decode(record); err == nil && len(m.Reports) > 0 {
			number, whole = max(number, m.Reports[0].Seq), end
		}
	}
	if whole > 0 && whole < len(data) {
		number++
	}
	return number
}

func (s *spool) path(g *segment) string {
	return filepath.Join(s.dir, fmt.Sprintf("%016x%s", g.number, segmentSuffix))
}

// load reads a segment, and counts its sound records anew.
func (s *spool) load(g *segment) {
	g.data, _ = os.ReadFile(s.path(g)) // What cannot be read is counted as dropped.
	g.file, _ = os.OpenFile(s.path(g), os.O_WRONLY, 0)
	if len(g.data) < segmentHead {
		g.damaged = true
		g.data = make([]byte, segmentHead)
	}
	// After an offset that is damaged, all is sent again, and the hub drops what it has had.
	if g.sent = int(binary.LittleEndian.Uint64(g.data) & math.MaxInt32); g.sent < segmentHead || g.sent > len(g.data) {
		g.sent = segmentHead
	}
	end, records := g.sent, int64(0)
	for record, after := g.next(end); record != nil; record, after = g.next(end) {
		end, records, g.damaged = after, records+1, g.damaged || after != end+recordHead+len(record)
	}
	g.damaged = g.damaged || end < len(g.data)
	s.dropped += uint64(max(0, g.records-records))
	g.data = g.data[:end]
	s.count(g, records-g.records, int64(end-g.sent)-g.bytes)
}

func (s *spool) count(g *segment, records, bytes int64) {
	g.records, g.bytes, s.records, s.bytes = g.records+records, g.bytes+bytes, s.records+records, s.bytes+bytes
}

// next returns the first sound record from an offset on, and where it ends.
func (g *segment) next(offset int) (record []byte, end int) {
	for ; offset < len(g.data); offset++ {
		if record = g.at(offset); record != nil {
			return record, offset + recordHead + len(record)
		}
	}
	return nil, 0
}

// at returns the record at an offset, or nil if none is whole there.
func (g *segment) at(offset int) []byte {
	rest := g.data[offset:]
	if len(rest) < recordHead {
		return nil
	}
	length := int64(binary.LittleEndian.Uint32(rest))
	if length == 0 || length > int64(len(rest)-recordHead) {
		return nil
	}
	record := rest[recordHead:][:length]
	if crc32.ChecksumIEEE(record) != binary.LittleEndian.Uint32(rest[4:]) {
		return nil
	}
	return record
}

// unload closes a segment's file, and frees its data if that is safe on disk.
func (g *segment) unload() {
	g.file.Close()
	if g.file = nil; !g.unsaved {
		g.data = nil
	}
}

// add queues a record. An error says that it is only in memory.
func (s *spool) add(seq uint64, record []byte) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.head; g != nil && len(g.data) >= segmentBytes {
		if s.head = nil; g != s.segments[0] {
			g.unsaved = g.unsaved || g.file.Sync() != nil
			g.unload()
		}
	}
	if s.head == nil {
		s.last = max(s.last+1, seq)
		s.head = &segment{number: s.last, data: make([]byte, segmentHead), sent: segmentHead}
		s.head.file, err = os.OpenFile(s.path(s.head), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		s.segments = append(s.segments, s.head)
	}
	g, from := s.head, len(s.head.data)
	g.data = binary.LittleEndian.AppendUint32(g.data, uint32(len(record)))
	g.data = append(binary.LittleEndian.AppendUint32(g.data, crc32.ChecksumIEEE(record)), record...)
	s.count(g, 1, int64(len(g.data)-from))
	if err == nil && !g.unsaved {
		_, err = g.file.WriteAt(g.data[from:], int64(from))
	}
	if err != nil {
		g.unsaved = true
	} else if g.unsaved {
		err = errors.New("an earlier write failed")
	}
	s.mark(seq, err != nil)
	for len(s.segments) > 1 && (s.bytes > s.maxBytes || g.unsaved && s.unsaved() > maxUnsaved) {
		s.dropped += uint64(s.segments[0].records)
		s.removeFirst()
	}
	return err
}

// mark keeps the marker, so that the hub can count what a kill loses while the disk is full. A name needs no room.
func (s *spool) mark(seq uint64, failing bool) {
	if s.marker != nil {
		os.Remove(s.path(s.marker))
		s.marker = nil
	}
	if failing && seq > s.last {
		s.marker = &segment{number: seq}
		_ = os.WriteFile(s.path(s.marker), nil, 0o600) // Without it, the loss goes uncounted.
	}
}

func (s *spool) unsaved() (n int) {
	for _, g := range s.segments {
		if g.unsaved {
			n++
		}
	}
	return n
}

func (s *spool) removeFirst() {
	g := s.segments[0]
	s.count(g, -g.records, -g.bytes)
	g.file.Close()
	os.Remove(s.path(g))
	s.segments = slices.Delete(s.segments, 0, 1)
}

// peek returns the oldest records, up to maxBytes but at least one, and a function that removes the first n of them.
func (s *spool) peek(maxBytes int) (records [][]byte, remove func(n int)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.segments) > 0 {
		if g := s.segments[0]; g.data == nil {
			s.load(g)
		} else if g.records == 0 && len(s.segments) > 1 {
			s.removeFirst()
		} else {
			break
		}
	}
	if s.records == 0 {
		return nil, nil
	}
	g := s.segments[0]
	ends := []int{g.sent}
	for record, end := g.next(g.sent); record != nil && (end-g.sent <= maxBytes || len(records) == 0); record, end = g.next(end) {
		records, ends = append(records, record), append(ends, end)
	}
	return records, func(n int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if g != s.segments[0] {
			return // It was dropped meanwhile.
		}
		s.count(g, -int64(n), int64(g.sent-ends[n]))
		g.sent = ends[n]
		// If this fails they are sent again after a restart, and the hub refuses them.
		_, _ = g.file.WriteAt(binary.LittleEndian.AppendUint64(nil, uint64(g.sent)), 0)
	}
}

func (s *spool) status() (records, bytes int64, dropped uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.records, s.bytes, s.dropped + s.damaged
}

func (s *spool) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range s.segments {
		if g.file != nil {
			_ = g.file.Sync() // Nothing more can be done.
			g.file.Close()
		}
	}
	s.lock.Close()
}
